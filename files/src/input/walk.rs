//! Lists a directory tree from its directory entries alone: only a link costs a system call of its own.

use std::{
    ffi::OsString,
    fs::{self, FileType},
    io,
    path::{Path, PathBuf},
};

use super::{Links, Source, links::Entry};
use crate::{Result, cannot_read};

/// A few links to directories that hold such links can stand for any number of files.
const MAX_LINKED_DIRECTORIES: usize = 10_000;

struct Walk<'a> {
    links: &'a Links,
    found: Vec<Source>,
    /// The real directories that hold the links being followed.
    trail: Vec<PathBuf>,
    linked_directories: usize,
}

pub(super) fn files_below(root: &Path, links: &Links) -> Result<Vec<Source>> {
    let mut walk = Walk { links, found: Vec::new(), trail: Vec::new(), linked_directories: 0 };
    walk.visit(root, "")?;
    walk.found.sort_unstable_by(|a, b| a.name.cmp(&b.name).then_with(|| a.path.cmp(&b.path)));
    Ok(walk.found)
}

impl Walk<'_> {
    fn visit(&mut self, directory: &Path, prefix: &str) -> Result<()> {
        for (file_name, kind) in entries(directory).map_err(|error| cannot_read(directory, error))? {
            let path = directory.join(&file_name);
            let name = [prefix, &file_name.to_string_lossy()].concat();
            match self.links.classify(&path, kind)? {
                Entry::Directory if kind.is_symlink() => self.follow(directory, &path, &(name + "/"))?,
                Entry::Directory => self.visit(&path, &(name + "/"))?,
                entry => self.found.push(Source { name, path, named: false, is_pipe: entry == Entry::Pipe }),
            }
        }
        Ok(())
    }

    fn follow(&mut self, directory: &Path, link: &Path, prefix: &str) -> Result<()> {
        let real = |path| -> Result<PathBuf> { Ok(fs::canonicalize(path).map_err(|error| cannot_read(path, error))?) };
        let target = real(link)?;
        self.trail.push(real(directory)?);
        if self.trail.iter().any(|holder| holder.starts_with(&target)) {
            let cause = format!("it is a symbolic link to '{}', which leads back to it", target.display());
            return Err(cannot_read(link, cause).into());
        }
        self.linked_directories += 1;
        if self.linked_directories > MAX_LINKED_DIRECTORIES {
            let cause = format!("more than {MAX_LINKED_DIRECTORIES} symbolic links lead to directories");
            return Err(cannot_read(link, cause).into());
        }
        self.visit(link, prefix)?;
        self.trail.pop();
        Ok(())
    }
}

fn entries(directory: &Path) -> io::Result<Vec<(OsString, FileType)>> {
    let describe =
        |entry: io::Result<fs::DirEntry>| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?)));
    let mut entries = fs::read_dir(directory)?.map(describe).collect::<io::Result<Vec<_>>>()?;
    // Kubernetes keeps a mounted volume's files in `..TIMESTAMP`, and links to each from the top through `..data`.
    if entries.iter().any(|(name, kind)| name == "..data" && kind.is_symlink()) {
        entries.retain(|(name, _)| !name.as_encoded_bytes().starts_with(b".."));
    }
    Ok(entries)
}

//! Changes to a directory that are undone unless all of them succeed.

use std::{
    collections::HashSet,
    fs::{self, Permissions},
    io::{self, Write},
    path::{Path, PathBuf},
};

use tempfile::{Builder, TempDir, TempPath};

use super::{
    paths::collision,
    platform::{create_private_directory, identity},
};
use crate::{Result, cannot_write};

/// Dropping it before [`Transaction::commit`] succeeds puts everything back.
#[derive(Default)]
pub(super) struct Transaction {
    /// Complete files under temporary names, each beside its target.
    staged: Vec<(TempPath, PathBuf)>,
    done: Vec<Change>,
    /// Holds what is deleted, until the end.
    trash: Option<TempDir>,
}

enum Change {
    CreatedDirectory(PathBuf),
    CreatedFile(PathBuf),
    Replaced { path: PathBuf, backup: TempPath },
    Moved { from: PathBuf, to: PathBuf },
}

impl Transaction {
    /// Deletes files and directories that are below `root`.
    pub fn delete(&mut self, root: &Path, paths: Vec<PathBuf>) -> Result<()> {
        let trash = self.trash.insert(temporary().tempdir_in(root).map_err(|error| cannot_write(root, error))?);
        for (index, from) in paths.into_iter().enumerate() {
            let to = trash.path().join(index.to_string());
            fs::rename(&from, &to).map_err(|error| cannot_write(&from, error))?;
            self.done.push(Change::Moved { from, to });
        }
        Ok(())
    }

    pub fn create_directory(&mut self, path: &Path) -> Result<()> {
        let missing: Vec<&Path> = path.ancestors().take_while(|directory| !directory.is_dir()).collect();
        for directory in missing.into_iter().rev() {
            match create_private_directory(directory) {
                Ok(()) => self.done.push(Change::CreatedDirectory(directory.to_owned())),
                // Another job of a batch made it first.
                Err(_) if directory.is_dir() => {}
                Err(error) => return Err(cannot_write(directory, error).into()),
            }
        }
        Ok(())
    }

    /// Writes the content under a temporary name, so that a full disk shows before any file is replaced.
    pub fn stage(&mut self, target: PathBuf, content: &[u8], permissions: Option<Permissions>) -> Result<()> {
        let directory = directory_of(&target);
        self.create_directory(directory)?;
        let write = || -> io::Result<TempPath> {
            let mut file = temporary().tempfile_in(directory)?;
            file.as_file_mut().write_all(content)?;
            permissions.map_or(Ok(()), |permissions| file.as_file().set_permissions(permissions))?;
            Ok(file.into_temp_path())
        };
        let file = write().map_err(|error| cannot_write(&target, error))?;
        self.staged.push((file, target));
        Ok(())
    }

    pub fn commit(mut self) -> Result<()> {
        let staged = std::mem::take(&mut self.staged);
        let (count, mut placed) = (staged.len(), HashSet::new());
        for (index, (file, path)) in staged.into_iter().enumerate() {
            let old = identity(&path);
            // A file system that ignores letter case can take two different paths for one.
            if old.as_ref().is_some_and(|old| placed.contains(old)) {
                return Err(collision(&path));
            }
            // Nothing can fail after the last file. Where hard links are not supported, a replacement is final.
            let link = || temporary().make_in(directory_of(&path), |backup| fs::hard_link(&path, backup)).ok();
            let backup = (old.is_some() && index + 1 < count).then(link).flatten();
            file.persist(&path).map_err(|failure| cannot_write(&path, failure.error))?;
            placed.extend(identity(&path));
            match backup {
                Some(backup) => self.done.push(Change::Replaced { path, backup: backup.into_temp_path() }),
                None if old.is_none() => self.done.push(Change::CreatedFile(path)),
                None => {}
            }
        }
        self.done.clear();
        let Some(trash) = self.trash.take() else { return Ok(()) };
        let path = trash.path().to_owned();
        Ok(trash.close().map_err(|error| cannot_write(&path, format!("old files are left in it: {error}")))?)
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        self.staged.clear();
        // The error that led here is the one to report, so these are dropped.
        for change in self.done.drain(..).rev() {
            match change {
                Change::CreatedDirectory(path) => _ = fs::remove_dir(path),
                Change::CreatedFile(path) => _ = fs::remove_file(path),
                Change::Replaced { path, backup } => _ = backup.persist(path),
                Change::Moved { from, to } => {
                    // What cannot be put back must not go out with the trash.
                    if fs::rename(to, from).is_err() {
                        _ = self.trash.take().map(TempDir::keep);
                    }
                }
            }
        }
    }
}

fn temporary() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(".ytt-");
    builder
}

fn directory_of(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

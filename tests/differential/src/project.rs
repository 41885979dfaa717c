//! A generated program: files and flags, held as one text so that it is simple to generate, shrink and show.
//!
//! ```text
//! --data-value=name=x
//! -- template.yml
//! …
//! ```

use std::{fs, io, path::Path};

const FILE_HEADING: &str = "\n-- ";

#[derive(Clone, PartialEq, Eq)]
pub struct Project(String);

impl Project {
    pub fn new(text: &str) -> Self {
        Self(format!("\n{}", text.trim_start_matches('\n')))
    }

    pub fn text(&self) -> &str {
        &self.0[1..]
    }

    pub fn flags(&self) -> impl Iterator<Item = &str> {
        self.0.split(FILE_HEADING).take(1).flat_map(str::lines).filter(|line| !line.is_empty())
    }

    /// Paths and contents, in the order that `-f DIRECTORY` takes them.
    pub fn files(&self) -> Vec<(&str, &str)> {
        let sections = self.0.split(FILE_HEADING).skip(1);
        let mut files: Vec<_> = sections.map(|section| section.split_once('\n').unwrap_or((section, ""))).collect();
        files.retain(|(path, _)| is_plain_path(path));
        files.sort_by_key(|&(path, _)| path);
        files.dedup_by_key(|&mut (path, _)| path);
        files
    }

    pub fn write_to(&self, directory: &Path) -> io::Result<()> {
        fs::create_dir_all(directory)?;
        self.files().into_iter().try_for_each(|(path, content)| {
            let path = directory.join(path);
            fs::create_dir_all(path.parent().unwrap_or(directory))?;
            fs::write(path, content)
        })
    }
}

/// Random text can look like a heading, and must not name a file outside the project.
fn is_plain_path(path: &str) -> bool {
    path.contains('.')
        && path.split('/').all(|part| {
            part.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')
                && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
        })
}

//! Writing a file for each template.

use std::path::{Component, Path, PathBuf};

use ytt_engine::{Output, OutputFile};
use ytt_files::{NewFile, OutputDirectory};

use crate::{
    console::{self, Result, printable},
    inputs::Reader,
    interrupt,
};

/// The files of an output, each with the input that it came from.
pub fn new_files<'a>(output: &'a Output, reader: &'a Reader) -> Vec<NewFile<'a>> {
    let describe =
        |file: OutputFile<'a>| NewFile { path: file.path, content: file.content, source: reader.source(file.source) };
    output.files().map(describe).collect()
}

pub fn write_directory(output: &Output, path: &Path, emptied: bool, reader: &Reader) -> Result {
    let (inputs, files) = (reader.protected(), new_files(output, reader));
    let directory = OutputDirectory::new(path, &inputs)?;
    interrupt::held_during(|| Ok(if emptied { directory.write_only(&files) } else { directory.write(&files) }?))?;
    let mut listing = String::new();
    for file in files {
        let shown = tidy(&path.join(ytt_files::relative_path(file.path)?));
        listing += &format!("creating: {}\n", printable(&shown.to_string_lossy()));
    }
    console::print(listing.as_bytes())
}

/// The path without `.`, and without any `..` that undoes the name before it.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            _ => tidy.push(part),
        }
    }
    tidy
}

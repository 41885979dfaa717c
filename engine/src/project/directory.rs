//! The tree that the files' paths make. Any directory under a `_ytt_lib` can be the root of a private library.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use smallvec::SmallVec;
use ytt_diagnostics::Result;

use super::{Plan, Project, SourceFile};
use crate::{
    api::TESTS_DIRECTORY,
    contents::{Dialect, OnceMap},
};

pub(crate) const PRIVATE: &str = "_ytt_lib";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DirectoryId(pub usize);

impl DirectoryId {
    pub const ROOT: Self = Self(0);
}

/// What one layer of a project has of a directory.
#[derive(Default)]
pub(super) struct Directory {
    /// The path of some file below it. The first `path_length` bytes are its own path, with the final `/`.
    path_below: Arc<str>,
    path_length: usize,
    /// Each in the order in which it first appears.
    files: Vec<usize>,
    children: Vec<DirectoryId>,
    file_by_name: HashMap<Box<str>, Namesakes>,
    child_by_name: HashMap<Box<str>, DirectoryId>,
    pub plans: OnceMap<Dialect, OnceLock<Result<Plan>>>,
}

/// The files that have one path.
#[derive(Clone, Copy)]
pub(crate) struct Namesakes {
    pub first: usize,
    pub is_repeated: bool,
}

impl Project {
    /// Puts a file into this layer's tree, and returns its directory.
    pub(super) fn enter_file(&mut self, path: &Arc<str>, index: usize) -> DirectoryId {
        let id = self.enter_directories(path);
        let name = path.rsplit('/').next().unwrap_or_default();
        let namesakes = match self.file_named(id, name) {
            Some(earlier) => Namesakes { is_repeated: true, ..earlier },
            None => Namesakes { first: index, is_repeated: false },
        };
        let directory = self.directories.entry(id).or_default();
        directory.files.push(index);
        directory.file_by_name.insert(name.into(), namesakes);
        id
    }

    /// Gives this layer a part of each directory above the file at `path`, and returns the innermost. The plans of those
    /// directories are then made anew, and all others are the base's.
    pub(super) fn enter_directories(&mut self, path: &Arc<str>) -> DirectoryId {
        let (mut at, mut start) = (DirectoryId::ROOT, 0);
        self.directories.entry(at).or_default();
        for (end, _) in path.match_indices('/') {
            let name = &path[start..end];
            at = self.child_named(at, name).unwrap_or_else(|| self.add_child(at, name));
            start = end + 1;
            let part = || Directory { path_below: Arc::clone(path), path_length: start, ..Directory::default() };
            self.directories.entry(at).or_insert_with(part);
        }
        at
    }

    fn add_child(&mut self, parent: DirectoryId, name: &str) -> DirectoryId {
        let child = DirectoryId(self.directory_count);
        self.directory_count += 1;
        let parent = self.directories.entry(parent).or_default();
        parent.children.push(child);
        parent.child_by_name.insert(name.into(), child);
        child
    }

    /// What each layer has of a directory, newest first.
    fn parts(&self, id: DirectoryId) -> impl Iterator<Item = &Directory> {
        self.layers().filter_map(move |layer| layer.directories.get(&id))
    }

    pub(super) fn newest_part(&self, id: DirectoryId) -> &Directory {
        self.parts(id).next().expect("the layer that made a directory has a part of it")
    }

    fn child_named(&self, parent: DirectoryId, name: &str) -> Option<DirectoryId> {
        self.parts(parent).find_map(|part| part.child_by_name.get(name)).copied()
    }

    fn file_named(&self, parent: DirectoryId, name: &str) -> Option<Namesakes> {
        self.parts(parent).find_map(|part| part.file_by_name.get(name)).copied()
    }

    /// The path of a file, from a directory above it.
    pub fn path_within<'a>(&self, directory: DirectoryId, source: &'a SourceFile) -> &'a str {
        &source.path[self.newest_part(directory).path_length..]
    }

    pub fn private_directory(&self, beside: DirectoryId) -> Option<DirectoryId> {
        self.child_named(beside, PRIVATE)
    }

    /// The directory at `path` below `from`. No path leads into a `_ytt_lib`.
    pub fn find_directory(&self, from: DirectoryId, path: &str) -> Option<DirectoryId> {
        let child = |at, name| self.child_named(at, name).filter(|_| name != PRIVATE);
        if path.is_empty() { Some(from) } else { path.split('/').try_fold(from, child) }
    }

    pub fn find_file(&self, from: DirectoryId, path: &str) -> Option<Namesakes> {
        let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
        self.file_named(self.find_directory(from, parent)?, name)
    }

    /// The file at `path` among those of the tests.
    pub fn test_file(&self, path: &str) -> Option<&SourceFile> {
        self.index_of_path(&[TESTS_DIRECTORY, path].concat()).map(|index| self.source(index))
    }

    /// The first file at `path` from the project's root, even if it is in a private library.
    pub(super) fn index_of_path(&self, path: &str) -> Option<usize> {
        let mut names = path.split('/');
        let name = names.next_back()?;
        let parent = names.try_fold(DirectoryId::ROOT, |at, name| self.child_named(at, name))?;
        Some(self.file_named(parent, name)?.first)
    }

    /// The files below `root` but outside its private libraries: a directory's own, then those of its children.
    pub fn files_below(&self, root: DirectoryId) -> Vec<&SourceFile> {
        let mut sources = Vec::new();
        for directory in self.directories_below(root) {
            let parts: SmallVec<[&Directory; 2]> = self.parts(directory).collect();
            sources.extend(parts.iter().rev().flat_map(|part| &part.files).map(|&index| self.source(index)));
        }
        sources
    }

    /// The paths from `root` of the directories below it, outside its private libraries.
    pub fn directory_names_below(&self, root: DirectoryId) -> impl Iterator<Item = &str> {
        let start = self.newest_part(root).path_length;
        let below = self.directories_below(root).skip(1).map(|id| self.newest_part(id));
        below.map(move |directory| &directory.path_below[start..directory.path_length - 1])
    }

    /// `root` and the directories below it, in preorder.
    fn directories_below(&self, root: DirectoryId) -> impl Iterator<Item = DirectoryId> {
        let mut pending: SmallVec<[DirectoryId; 8]> = SmallVec::from_slice(&[root]);
        std::iter::from_fn(move || {
            let id = pending.pop()?;
            let private = self.private_directory(id);
            let last_child_first = self.parts(id).flat_map(|part| part.children.iter().rev());
            pending.extend(last_child_first.copied().filter(|&child| Some(child) != private));
            Some(id)
        })
    }
}

//! The reader: bytes in, documents out, with scalars borrowed from the source wherever they can be.

use std::borrow::Cow;

use bumpalo::Bump;

use crate::{Error, FileId, Item};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub file: FileId,
    /// Refuse plain scalars that are ambiguous.
    pub strict: bool,
}

/// A file that may hold code. Repeated keys and `<<` stay in place, marked with [`crate::Syntax`].
pub struct Template<'a> {
    pub documents: &'a [Item<'a>],
    /// In source order.
    pub comments: Vec<Comment<'a>>,
    /// The first document has no `---`, so it cannot own a comment.
    pub starts_bare: bool,
    pub anchor_count: u32,
    /// The lines on which a map is used as a key, as in `{{ placeholder }}`.
    pub map_key_lines: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Comment<'a> {
    /// What follows the `#`, without the line break.
    pub text: &'a str,
    pub line: u32,
    /// Of the `#`, counted in bytes from 1.
    pub column: u32,
}

/// A file with no code in it.
pub struct Plain<'a> {
    pub documents: &'a [Item<'a>],
    /// The lines on which a map is used as a key, as in `{{ placeholder }}`.
    pub map_key_lines: Vec<u32>,
}

/// A YAML or Starlark file as UTF-8 with `\n` line ends and no byte order mark. A clean file is borrowed.
pub fn decode(_bytes: &[u8], _file: FileId) -> Result<Cow<'_, str>, Error> {
    todo!()
}

/// Reads decoded text as data: aliases and `<<` are resolved, and a repeated key takes the last value.
pub fn plain<'a>(_text: &'a str, _arena: &'a Bump, _options: Options) -> Result<Plain<'a>, Error> {
    todo!()
}

/// Reads decoded text for the template compiler.
pub fn template<'a>(_text: &'a str, _arena: &'a Bump, _options: Options) -> Result<Template<'a>, Error> {
    todo!()
}

/// Replaces each `<<` item with the entries that it brings: explicit keys win, then earlier maps.
pub fn resolve_merges<'a>(_items: &[Item<'a>]) -> Result<Vec<Item<'a>>, Error> {
    todo!()
}

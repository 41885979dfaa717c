//! The writers. Each appends one document to a buffer, and stops with a limit error rather than nest past
//! [`crate::MAX_DEPTH`] or outgrow its [`Guard`]. An unknown node is an error.

use crate::{Error, Item, Pos};

/// Shared subtrees let a small tree stand for a huge text, so a writer asks before it goes on.
/// It is called with the size of the buffer at least every 64 KiB, and before any larger scalar.
pub type Guard<'g> = &'g mut dyn FnMut(usize) -> bool;

/// Writes a document as YAML, ending in a line break, with no `---`.
pub fn yaml(_out: &mut Vec<u8>, _document: &Item<'_>, _guard: Guard<'_>) -> Result<(), Error> {
    todo!()
}

#[derive(Clone, Copy, Debug, Default)]
pub struct JsonStyle {
    /// Spaces for each level; 0 writes one compact line.
    pub indent: usize,
    /// Keep keys in source order instead of sorting them.
    pub keep_order: bool,
}

/// Writes a document as JSON, with no final line break.
pub fn json(_out: &mut Vec<u8>, _document: &Item<'_>, _style: JsonStyle, _guard: Guard<'_>) -> Result<(), Error> {
    todo!()
}

/// Writes a document in the `-o pos` layout.
pub fn positions(
    _out: &mut Vec<u8>,
    _document: &Item<'_>,
    _describe: &dyn Fn(Pos) -> String,
    _guard: Guard<'_>,
) -> Result<(), Error> {
    todo!()
}

/// Appends a float as Go's `strconv.FormatFloat` does with verb `e`, `f` or `g`. No precision means the shortest digits.
pub fn float(_out: &mut Vec<u8>, _value: f64, _verb: u8, _precision: Option<usize>) {
    todo!()
}

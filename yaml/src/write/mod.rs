//! The writers. Each appends one document to a buffer, and stops with a limit error rather than nest past
//! [`crate::MAX_DEPTH`] or outgrow its [`Guard`]. An unknown node is an error.

mod json;
mod memo;
mod number;
mod positions;
mod sink;
mod string;
mod yaml;

pub use memo::{Memo, Reuse};
pub use number::float;
use positions::Gutter;
use sink::Sink;

use crate::{Ambiguity, Error, Item, Pos};

/// Shared subtrees let a small tree stand for a huge text, so a writer asks before it goes on.
/// It is called with the size of the buffer at least every 64 KiB, and before any larger scalar. During long work that
/// writes nothing, it is called again and again with the same size.
pub type Guard<'g> = &'g mut dyn FnMut(usize) -> bool;

/// Where a writer printed only one reading of a value that has two. A run of them in one file counts once.
pub type Losses = Vec<(Ambiguity, Pos)>;

/// Writes a document as YAML, ending in a line break, with no `---`.
pub fn yaml(out: &mut Vec<u8>, document: &Item<'_>, guard: Guard<'_>) -> Result<Losses, Error> {
    Sink::new(out, guard).run(|sink| sink.yaml_document(document))
}

/// As [`yaml`], but for a reader that must get the very same values: `2.0` stays a float, and `no` keeps both its readings.
pub fn exact_yaml(out: &mut Vec<u8>, document: &Item<'_>, guard: Guard<'_>) -> Result<Losses, Error> {
    let mut sink = Sink::new(out, guard);
    sink.is_exact = true;
    sink.run(|sink| sink.yaml_document(document))
}

/// As [`exact_yaml`], in one line of JSON.
pub fn exact_json(out: &mut Vec<u8>, document: &Item<'_>, guard: Guard<'_>) -> Result<Losses, Error> {
    let mut sink = Sink::new(out, guard);
    sink.is_exact = true;
    sink.run(|sink| sink.json(document, JsonStyle { keep_order: true, ..JsonStyle::default() }, 0))
}

/// As [`yaml`], but it fills a memo or copies from one.
pub fn yaml_reusing(
    out: &mut Vec<u8>,
    document: &Item<'_>,
    reuse: Reuse<'_>,
    guard: Guard<'_>,
) -> Result<Losses, Error> {
    Sink::new(out, guard).reusing(reuse).run(|sink| sink.yaml_document(document))
}

#[derive(Clone, Copy, Debug, Default)]
pub struct JsonStyle {
    /// Spaces for each level; 0 writes one compact line.
    pub indent: usize,
    /// Keep keys in source order instead of sorting them.
    pub keep_order: bool,
    /// Write `<`, `>` and `&` as they are instead of escaping them.
    pub keep_html: bool,
}

/// Writes a document as JSON, with no final line break.
pub fn json(out: &mut Vec<u8>, document: &Item<'_>, style: JsonStyle, guard: Guard<'_>) -> Result<Losses, Error> {
    Sink::new(out, guard).run(|sink| sink.json(document, style, 0))
}

/// Writes text as a JSON string. A byte that is not UTF-8 becomes U+FFFD.
pub fn json_string(out: &mut Vec<u8>, text: &[u8]) {
    let style = JsonStyle { keep_html: true, ..JsonStyle::default() };
    // Only the guard could make it fail.
    let _ = Sink::new(out, &mut |_| true).json_string(text, style, Pos::NONE);
}

/// As [`json`], but it fills a memo or copies from one.
pub fn json_reusing(
    out: &mut Vec<u8>,
    document: &Item<'_>,
    style: JsonStyle,
    reuse: Reuse<'_>,
    guard: Guard<'_>,
) -> Result<Losses, Error> {
    Sink::new(out, guard).reusing(reuse).run(|sink| sink.json(document, style, 0))
}

/// Writes a document in the `-o pos` layout. `width` is that of the column of positions: it starts at 0, grows when a
/// position does not fit, and carries over to the next document.
pub fn positions(
    out: &mut Vec<u8>,
    document: &Item<'_>,
    describe: &dyn Fn(Pos) -> String,
    width: &mut usize,
    guard: Guard<'_>,
) -> Result<Losses, Error> {
    Sink::new(out, guard).run(|sink| sink.positions_document(document, &mut Gutter { describe, width }))
}

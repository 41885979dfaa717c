//! Turning the problems of a render into diagnostics that stand on their own, and laying those out.

mod json;
mod locate;
mod secrets;
mod text;

use bstr::ByteSlice;
use ytt_yaml::Node;

pub(crate) use json::to_json;
pub(crate) use locate::Locator;
pub(crate) use secrets::QUOTED_ERROR;
pub(crate) use text::{gutter_width, place, printable, to_text};

/// A key or another scalar, as a message shows it.
pub(crate) fn key_name(key: Node<'_>) -> String {
    const LONGEST: usize = 80;
    match key {
        Node::Str(text) if text.len() > LONGEST => format!("\"{}…\"", text[..LONGEST].to_str_lossy()),
        Node::Str(text) => format!("\"{}\"", text.to_str_lossy()),
        Node::BigInt(digits) => digits.to_str_lossy().into_owned(),
        Node::Int(int) => int.to_string(),
        Node::Float(float) => format!("{float:?}"),
        Node::Bool(bool) => bool.to_string(),
        other => other.type_name().to_owned(),
    }
}

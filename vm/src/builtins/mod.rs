//! The builtin functions, and the methods of strings, lists, dicts and sets. Each is one row of a static table.

mod args;

use std::cell::Cell;

use ytt_compiler::Vocabulary;

pub use args::{Args, Builtin, FromValue};

use crate::{Result, Value, Vm};

/// The builtin functions. An id is an index into this.
pub(crate) static FUNCTIONS: &[Builtin] = &[];

/// What the compiler needs to know of builtins, with the annotations that the caller acts on.
pub fn vocabulary(annotations: &'static [&'static str]) -> Vocabulary {
    Vocabulary { builtins: &["range"], method_id, annotations }
}

pub(crate) fn methods_of(_receiver: Value<'_>) -> &'static [Builtin] {
    &[]
}

/// Packs where the method of that name is in each type's table, a byte for each type.
fn method_id(_name: &str) -> u32 {
    u32::MAX
}

/// The method of a string, list, dict or set that [`method_id`] found.
#[inline]
pub(crate) fn method_by_id(_receiver: Value<'_>, _id: u32) -> Option<&'static Builtin> {
    None
}

/// `template % values`, where a right side that is not a tuple comes as the only value.
pub(crate) fn interpolate<'v>(_vm: &Vm<'v>, _template: &'v [u8], _values: &[Cell<Value<'v>>]) -> Result<Value<'v>> {
    todo!()
}

/// Appends `repr()` of a string.
pub(crate) fn quote(_out: &mut Vec<u8>, _bytes: &[u8]) {
    todo!()
}

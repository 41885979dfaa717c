//! Overlays: edits to a tree, written as an annotated tree. They rebuild the paths that they change, and share the rest.

use ytt_vm::{Module, Result, Vm};
use ytt_yaml::Item;

pub(crate) const MODULE: Module = Module { name: "overlay", functions: &[] };

/// Merges one document into another, whatever it says to match. This is how schemas and data values combine.
/// A `plain` right side may add keys, and replaces arrays, as a values file or a flag does.
pub(crate) fn merge_document<'v>(_vm: &Vm<'v>, _left: Item<'v>, _right: Item<'v>, _plain: bool) -> Result<Item<'v>> {
    todo!()
}

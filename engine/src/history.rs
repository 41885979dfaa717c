//! The record of what overlays did to an item, for `explain`.
//!
//! It is kept as annotations on the item itself, so it goes wherever the item goes: through functions, splices and
//! libraries. A plain render keeps none.

use ytt_vm::{Result, Vm};
use ytt_yaml::{Annotation, Argument, ArgumentValue, Item, Node, Pos};

/// What an overlay did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Added,
    Merged,
    Replaced,
    Removed,
    /// Items were removed from the item's own map or array.
    LostChildren,
}

/// Annotation names that no template can write, in the order of [`Change`].
const NAMES: [(&str, Change); 5] = [
    (" added", Change::Added),
    (" merged", Change::Merged),
    (" replaced", Change::Replaced),
    (" removed", Change::Removed),
    (" lost", Change::LostChildren),
];

/// One change to an item.
#[derive(Clone, Copy)]
pub(crate) struct Record<'v> {
    pub change: Change,
    /// Of the overlay's item.
    pub pos: Pos,
    /// The item as it was, with its own history; or the children that were lost.
    pub items: &'v [Item<'v>],
}

/// The changes to an item since it was last replaced, oldest first.
pub(crate) fn records<'v>(item: &Item<'v>) -> impl DoubleEndedIterator<Item = Record<'v>> + use<'v> {
    item.annotations().iter().filter_map(|annotation| {
        let (_, change) = NAMES.into_iter().find(|(name, _)| *name == annotation.name)?;
        let ArgumentValue::Scalar(items) = annotation.arguments.first()?.value else { return None };
        Some(Record { change, pos: annotation.pos, items: items.items()? })
    })
}

pub(crate) fn is_record(annotation: &Annotation<'_>) -> bool {
    annotation.name.starts_with(' ')
}

/// `new`, which the overlay item at `pos` put in place of `old`.
pub(crate) fn changed<'v>(
    vm: &Vm<'v>,
    change: Change,
    old: Option<Item<'v>>,
    new: Item<'v>,
    pos: Pos,
) -> Result<Item<'v>> {
    let new = crate::tree::item_without(vm, &new, is_record)?.unwrap_or(new);
    with_record(vm, new, Record { change, pos, items: vm.slice(old.as_slice())? })
}

pub(crate) fn removed<'v>(vm: &Vm<'v>, item: Item<'v>, pos: Pos) -> Result<Item<'v>> {
    changed(vm, Change::Removed, Some(item), item, pos)
}

/// `parent`, remembering the children that were [`removed`] from it.
pub(crate) fn with_removed<'v>(vm: &Vm<'v>, parent: Item<'v>, children: &[Item<'v>]) -> Result<Item<'v>> {
    with_record(vm, parent, Record { change: Change::LostChildren, pos: Pos::NONE, items: vm.slice(children)? })
}

fn with_record<'v>(vm: &Vm<'v>, item: Item<'v>, record: Record<'v>) -> Result<Item<'v>> {
    let arguments = vm.slice(&[Argument { keyword: None, value: ArgumentValue::Scalar(Node::array(record.items)) }])?;
    let annotation = Annotation { name: NAMES[record.change as usize].0, pos: record.pos, arguments };
    Ok(vm.with_annotations(item, vm.slice(&[item.annotations(), &[annotation]].concat())?))
}

//! The record of what overlays did to an item.
//!
//! It is an annotation on the item itself, so it goes wherever the item goes: through functions, splices and libraries.
//! It holds the item as it was before, which has a record of its own. A plain render keeps none.

use ytt_vm::{Result, Vm};
use ytt_yaml::{Annotation, Argument, ArgumentValue, Item, Node, Pos};

use crate::tree::item_without;

/// How an item came to be as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    /// A template wrote it. Such an item has no record.
    Set,
    Added,
    /// An overlay's scalar took the place of its value.
    Merged,
    /// An overlay changed the items of its map or array.
    Edited,
    Replaced,
    Removed,
}

/// The annotations' names, which no template can write.
const NAMES: [(&str, Change); 6] = [
    (" set", Change::Set),
    (" added", Change::Added),
    (" merged", Change::Merged),
    (" edited", Change::Edited),
    (" replaced", Change::Replaced),
    (" removed", Change::Removed),
];

#[derive(Clone, Copy)]
pub(crate) struct Record<'a, 'v> {
    pub change: Change,
    /// Of the overlay's item.
    pub pos: Pos,
    pub before: Option<Item<'v>>,
    /// The children that an edit removed.
    pub lost: &'a [Item<'v>],
}

impl Change {
    pub fn name(self) -> &'static str {
        &NAMES[self as usize].0[1..]
    }
}

impl<'v> Record<'v, 'v> {
    pub(super) fn of(item: &Item<'v>) -> Self {
        let read = |annotation: &Annotation<'v>| {
            let (_, change) = NAMES.into_iter().find(|(name, _)| *name == annotation.name)?;
            let ArgumentValue::Scalar(items) = annotation.arguments.first()?.value else { return None };
            let (before, lost) =
                items.items()?.split_first().map_or((None, &[][..]), |(before, lost)| (Some(*before), lost));
            Some(Self { change, pos: annotation.pos, before, lost })
        };
        item.annotations().iter().find_map(read).unwrap_or(Self {
            change: Change::Set,
            pos: item.pos,
            before: None,
            lost: &[],
        })
    }
}

impl<'v> Record<'_, 'v> {
    /// The item, with this as its record.
    pub fn attach(self, vm: &Vm<'v>, item: Item<'v>) -> Result<Item<'v>> {
        let items = Node::array(vm.slice(&[self.before.as_slice(), self.lost].concat())?);
        let arguments = vm.slice(&[Argument { keyword: None, value: ArgumentValue::Scalar(items) }])?;
        let record = Annotation { name: NAMES[self.change as usize].0, pos: self.pos, arguments };
        let item = item_without(vm, &item, is_record)?.unwrap_or(item);
        vm.with_another_annotation(item, record)
    }
}

pub(crate) fn is_record(annotation: &Annotation<'_>) -> bool {
    annotation.name.starts_with(' ')
}

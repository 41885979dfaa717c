//! Checking values documents before they are merged.
//!
//! Values are normally checked after each document, which copies every collection that the document changed. Most
//! documents only set scalars, add keys and append to arrays. Their defaults can be filled in beforehand, and then
//! thousands of them are merged in one go.
//!
//! A map takes defaults only where it is new, or they would undo what an earlier document set. So [`Expected`] follows
//! which maps the documents that were checked so far will have made.

use ytt_vm::Vm;
use ytt_yaml::{Item, KeyIndex, Node};

use super::{Shape, Type, check::complete};
use crate::{
    overlay::{self, Style},
    tree::with_items,
};

/// What one place in the values will hold when the next document is merged.
pub(crate) struct Expected<'v> {
    /// The first value that it has, which is null if it has none yet. Later documents only add to a map.
    value: Node<'v>,
    /// The items of the documents that have merged a collection into this map, each key once.
    entered: Vec<Item<'v>>,
    index: KeyIndex,
    /// One for each of `entered`.
    children: Vec<Self>,
}

impl<'v> Expected<'v> {
    /// `value` has been checked.
    pub fn new(value: Node<'v>) -> Self {
        Self { value, entered: Vec::new(), index: KeyIndex::default(), children: Vec::new() }
    }

    /// `edit` with the defaults of what it adds. `None` unless merging that is sure to leave nothing to check.
    pub(super) fn completed(
        &mut self,
        vm: &Vm<'v>,
        declared: &Type<'v>,
        edit: &Item<'v>,
        style: Style,
    ) -> Option<Item<'v>> {
        let Some(items) = edit.value.items() else { return scalar(vm, declared, edit) };
        if !overlay::only_merges(edit) {
            return None;
        }
        vm.charge(items.len()).ok()?;
        let items: Option<Vec<_>> = match (declared.shape, self.value, edit.value) {
            (Shape::Any, ..) => return Some(*edit),
            (_, Node::Null, _) => return added(vm, declared, edit, style).inspect(|new| self.value = new.value),
            (Shape::Map(_) | Shape::MapOf(_), Node::Map(_), Node::Map(_)) => {
                let entry =
                    |(at, item): (usize, &Item<'v>)| self.entry(vm, declared.child(vm, at, item.key)?, item, style);
                items.iter().enumerate().map(entry).collect()
            }
            (Shape::Array(element), Node::Array(_), Node::Array(_)) => {
                let appended = |item| overlay::only_appends(item).then(|| added(vm, element, item, style))?;
                items.iter().map(appended).collect()
            }
            _ => None,
        };
        Some(Item { value: with_items(edit.value, vm.slice(&items?).ok()?), ..*edit })
    }

    /// As [`Expected::completed`], for an item of this map.
    fn entry(&mut self, vm: &Vm<'v>, declared: &Type<'v>, edit: &Item<'v>, style: Style) -> Option<Item<'v>> {
        if edit.value.items().is_none() {
            return scalar(vm, declared, edit);
        }
        let at = self.index.find(&self.entered, edit.key).unwrap_or_else(|| {
            let items = self.value.items().unwrap_or_default();
            self.entered.push(*edit);
            self.children.push(Self::new(vm.find_key(items, edit.key).map_or(Node::Null, |at| items[at].value)));
            self.children.len() - 1
        });
        self.children[at].completed(vm, declared, edit, style)
    }
}

fn scalar<'v>(vm: &Vm<'v>, declared: &Type<'v>, edit: &Item<'v>) -> Option<Item<'v>> {
    // A null could take a map away.
    let is_set = overlay::only_sets(edit) && !(matches!(edit.value, Node::Null) && is_collection(declared));
    let is_right = || complete(vm, declared, edit, Node::Null).is_ok_and(|checked| checked.same(edit.value));
    (is_set && is_right()).then_some(*edit)
}

fn is_collection(declared: &Type<'_>) -> bool {
    matches!(declared.shape, Shape::Map(_) | Shape::MapOf(_) | Shape::Array(_))
}

/// An item whose value is not merged into another, and so takes all its defaults.
fn added<'v>(vm: &Vm<'v>, declared: &Type<'v>, item: &Item<'v>, style: Style) -> Option<Item<'v>> {
    let value = if style == Style::Plain { item.value } else { overlay::without_removed_items(vm, item.value).ok()? };
    Some(Item { value: complete(vm, declared, &Item { value, ..*item }, Node::Null).ok()?, ..*item })
}

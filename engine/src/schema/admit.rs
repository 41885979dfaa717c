//! Letting a `@data/values` document add keys to a `@schema/map-of`.
//!
//! Such a document is an overlay, so a new key needs `missing_ok`. This writes that in for the author, which keeps
//! overlays free of schemas.

use ytt_vm::{Result, Vm};
use ytt_yaml::{Item, Node};

use super::{Shape, Type};
use crate::{overlay::allow_missing, tree::with_items};

pub(super) fn new_keys<'v>(vm: &Vm<'v>, declared: &Type<'v>, parent: Item<'v>) -> Result<Item<'v>> {
    let Some(items) = parent.value.items().filter(|_| declared.uses.map_of) else { return Ok(parent) };
    vm.charge(items.len())?;
    let is_map = matches!(parent.value, Node::Map(_));
    let items = vm.slice_with(items.len(), |at| items[at])?;
    for (at, item) in items.iter_mut().enumerate() {
        if let Some(child) = declared.child(vm, at, item.key) {
            *item = new_keys(vm, child, *item)?;
        }
        if is_map && matches!(declared.shape, Shape::MapOf(_)) {
            *item = allow_missing(vm, *item)?;
        }
    }
    Ok(Item { value: with_items(parent.value, items), ..parent })
}

//! Giving an unknown map the keys that its schema declares, so that what is merged into it can be judged now.

use ytt_vm::{Result, Vm};
use ytt_yaml::{Item, Node};

use super::{Shape, Type, types::Fields};
use crate::overlay::has_action;

/// `value`, where each unknown map that `layer` merges into has become a map of unknowns.
pub(super) fn unknown_maps<'v>(
    vm: &Vm<'v>,
    declared: &Type<'v>,
    value: Node<'v>,
    layer: &Item<'v>,
) -> Result<Node<'v>> {
    let (Shape::Map(Fields { defaults, .. }), Node::Map(edits)) = (declared.shape, layer.value) else {
        return Ok(value);
    };
    if has_action(layer) {
        return Ok(value);
    }
    let items = match value {
        Node::Unknown(_) => {
            vm.slice_with(defaults.len(), |at| Item::entry(defaults[at].key, value, defaults[at].pos))?
        }
        Node::Map(items) => vm.slice_with(items.len(), |at| items[at])?,
        _ => return Ok(value),
    };
    vm.charge(items.len())?;
    for (at, item) in items.iter_mut().enumerate() {
        if let (Some(child), Some(edit)) = (declared.child(vm, at, item.key), vm.find_key(edits.get(), item.key)) {
            item.value = unknown_maps(vm, child, item.value, &edits[edit])?;
        }
    }
    Ok(Node::map(items))
}

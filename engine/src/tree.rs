//! Visiting the items of a whole tree, and rewriting them while sharing every part that stays as it is.

use ytt_vm::{Result, Value, Vm, steps, too_deep};
use ytt_yaml::{Annotation, Argument, ArgumentValue, Item, Kind, MAX_DEPTH, Node, Outline, ReadsAs, Unknown};

/// Visits each item within `node`, which is `depth` levels down. Parents come first.
pub(crate) fn each_item<'v>(
    vm: &Vm<'v>,
    node: Node<'v>,
    depth: usize,
    visit: &mut impl FnMut(&Item<'v>) -> Result<()>,
) -> Result<()> {
    let Some(items) = node.items() else { return Ok(()) };
    descend(vm, items, depth)?;
    for item in items {
        visit(item)?;
        if item.value.items().is_some() {
            each_item(vm, item.value, depth + 1, visit).map_err(|error| error.or_at(item.pos))?;
        }
    }
    Ok(())
}

/// `node` with each item that `change` returns in place of the one that it was given. Children come first.
pub(crate) fn rewrite<'v>(
    vm: &Vm<'v>,
    node: Node<'v>,
    change: &mut impl FnMut(&Item<'v>, Node<'v>) -> Result<Option<Item<'v>>>,
) -> Result<Node<'v>> {
    Ok(rewrite_within(vm, node, change, 0)?.unwrap_or(node))
}

fn rewrite_within<'v>(
    vm: &Vm<'v>,
    node: Node<'v>,
    change: &mut impl FnMut(&Item<'v>, Node<'v>) -> Result<Option<Item<'v>>>,
    depth: usize,
) -> Result<Option<Node<'v>>> {
    let Some(items) = node.items() else {
        return within_outline(vm, node, |items| rewrite_within(vm, items, change, depth));
    };
    descend(vm, items, depth)?;
    let mut copy: Option<&mut [Item<'v>]> = None;
    for (at, item) in items.iter().enumerate() {
        let inner =
            if item.value.outline().is_some() { rewrite_within(vm, item.value, change, depth + 1)? } else { None };
        let changed = match inner.map(|value| Item { value, ..*item }) {
            Some(item) => Some(change(&item, node)?.unwrap_or(item)),
            None => change(item, node)?,
        };
        if let Some(changed) = changed {
            match &mut copy {
                Some(copy) => copy[at] = changed,
                None => copy.insert(vm.slice_with(items.len(), |at| items[at])?)[at] = changed,
            }
        }
    }
    Ok(copy.map(|items| with_items(node, items)))
}

/// Changes the outline of an unknown collection, as `change` does a map or an array. `None` stands for no change.
#[cold]
pub(crate) fn within_outline<'v>(
    vm: &Vm<'v>,
    node: Node<'v>,
    change: impl FnOnce(Node<'v>) -> Result<Option<Node<'v>>>,
) -> Result<Option<Node<'v>>> {
    let Node::Unknown(unknown @ &Unknown { outline: Some(Outline { kind, items }), .. }) = node else {
        return Ok(None);
    };
    let changed = change(if kind == Kind::Map { Node::map(items) } else { Node::array(items) })?;
    let with_outline = |items| Node::Unknown(vm.alloc(Unknown { outline: Some(Outline { kind, items }), ..*unknown }));
    Ok(changed.and_then(Node::items).map(with_outline))
}

/// A set of documents as a value. It is unknown if any of them may not be there.
pub(crate) fn documents_value<'v>(vm: &Vm<'v>, documents: &'v [Item<'v>]) -> Result<Value<'v>> {
    let outlined = if vm.expects_unknowns() { vm.outlined(Kind::Documents, documents)? } else { None };
    Ok(outlined.map_or(Value::documents(documents), Value::Unknown))
}

/// The documents that a value is, or may be, if it is surely a set of documents.
pub(crate) fn documents_of<'v>(vm: &Vm<'v>, value: Value<'v>) -> Option<&'v [Item<'v>]> {
    match value {
        Value::Fragment(Some(Kind::Documents), documents) => Some(documents.get()),
        Value::Unknown(unknown) => {
            vm.current_outline(unknown).filter(|it| it.kind == Kind::Documents).map(|it| it.items)
        }
        _ => None,
    }
}

#[inline]
fn descend(vm: &Vm<'_>, items: &[Item<'_>], depth: usize) -> Result<()> {
    if depth > MAX_DEPTH { Err(too_deep()) } else { vm.charge(1 + steps::to_glance_at(items.len())) }
}

/// A map if `collection` is one, or else an array.
#[inline]
pub(crate) fn with_items<'v>(collection: Node<'_>, items: &'v [Item<'v>]) -> Node<'v> {
    if matches!(collection, Node::Map(_)) { Node::map(items) } else { Node::array(items) }
}

/// Whether the item's annotations point into the side table, and so mean nothing to another render.
pub(crate) fn holds_values(item: &Item<'_>) -> bool {
    item.annotations().iter().flat_map(|annotation| annotation.arguments).any(is_held)
}

pub(crate) fn is_held(argument: &Argument<'_>) -> bool {
    matches!(argument.value, ArgumentValue::Held(_))
}

/// `node` in a form that other renders can use, if the only values that it holds are in the annotations that `may_hold`
/// picks, and those have no state.
pub(crate) fn with_portable_arguments<'v>(
    vm: &Vm<'v>,
    node: Node<'v>,
    may_hold: fn(&Annotation<'_>) -> bool,
) -> Result<Option<Node<'v>>> {
    let mut is_portable = true;
    let node = rewrite(vm, node, &mut |item, _| {
        if !is_portable || !holds_values(item) {
            return Ok(None);
        }
        let annotations = vm.slice_with(item.annotations().len(), |at| item.annotations()[at])?;
        for annotation in annotations.iter_mut() {
            let arguments = vm.slice_with(annotation.arguments.len(), |at| annotation.arguments[at])?;
            for argument in arguments.iter_mut().filter(|argument| is_held(argument)) {
                match vm.portable_argument(vm.argument(argument))?.filter(|_| may_hold(annotation)) {
                    Some(portable) => argument.value = portable,
                    None => is_portable = false,
                }
            }
            annotation.arguments = arguments;
        }
        Ok(Some(vm.with_annotations(*item, annotations)))
    })?;
    Ok(is_portable.then_some(node))
}

/// `node` without the annotations that `unwanted` picks, at any depth.
pub(crate) fn without_annotations<'v>(
    vm: &Vm<'v>,
    node: Node<'v>,
    unwanted: fn(&Annotation<'_>) -> bool,
) -> Result<Node<'v>> {
    rewrite(vm, node, &mut |item, _| item_without(vm, item, unwanted))
}

/// `node` as it is once an overlay has worked on it: all its maps and arrays read back as fragments.
pub(crate) fn as_fragments<'v>(vm: &Vm<'v>, node: Node<'v>) -> Result<Node<'v>> {
    rewrite(vm, node, &mut |item, _| Ok(item_as_fragment(vm, item)))
}

pub(crate) fn document_as_fragments<'v>(vm: &Vm<'v>, document: Item<'v>) -> Result<Item<'v>> {
    let value = as_fragments(vm, document.value).map_err(|error| error.or_at(document.pos))?;
    Ok(vm.reading_as(Item { value, ..document }, ReadsAs::Parent))
}

/// The item without its mark of how it reads back, if it has one.
#[inline]
pub(crate) fn item_as_fragment<'v>(vm: &Vm<'v>, item: &Item<'v>) -> Option<Item<'v>> {
    (item.reads_as() != ReadsAs::Parent).then(|| vm.reading_as(*item, ReadsAs::Parent))
}

/// The item without the annotations that `unwanted` picks, if it has any.
#[inline]
pub(crate) fn item_without<'v>(
    vm: &Vm<'v>,
    item: &Item<'v>,
    unwanted: fn(&Annotation<'_>) -> bool,
) -> Result<Option<Item<'v>>> {
    if !item.annotations().iter().any(unwanted) {
        return Ok(None);
    }
    let kept: Vec<Annotation<'v>> =
        item.annotations().iter().filter(|annotation| !unwanted(annotation)).copied().collect();
    Ok(Some(vm.with_annotations(*item, vm.slice(&kept)?)))
}

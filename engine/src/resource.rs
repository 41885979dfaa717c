//! Reading a [`Resource`] within a render, and naming it in a message.

use ytt_diagnostics::quote;
use ytt_vm::Vm;
use ytt_yaml::{Node, Resource};

pub(crate) fn of_document<'v>(vm: &Vm<'v>, document: Node<'v>) -> Resource<'v> {
    Resource::of_document(document, |parent, key| child(vm, parent, key))
}

pub(crate) fn of_item<'v>(vm: &Vm<'v>, item: Node<'v>) -> Resource<'v> {
    Resource::of_item(item, |parent, key| child(vm, parent, key))
}

/// As in `Deployment shop/web`, with each field [quoted](quote).
pub(crate) fn label(resource: &Resource<'_>) -> String {
    resource.label(|field| quote::bare(field))
}

fn child<'v>(vm: &Vm<'v>, parent: Node<'v>, key: &str) -> Option<Node<'v>> {
    // In a check, a document that is partly unknown still has its name.
    let items = parent.outline()?.items;
    vm.find_key(items, Node::str(key)).map(|at| items[at].value)
}

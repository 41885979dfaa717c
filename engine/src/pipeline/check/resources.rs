//! Warning of a Kubernetes resource that is made twice, of which a cluster would keep only one.

use foldhash::HashMap;
use ytt_diagnostics::{Kind, Problem, Result};
use ytt_vm::{Vm, doubt_of, sure_key};
use ytt_yaml::{Item, Node, Pos, Resource};

use crate::{pipeline::Session, resource::label};

pub(super) fn warn_of_duplicates<'v>(vm: &Vm<'v>, session: &Session<'v>, documents: &[Item<'v>]) -> Result<()> {
    vm.charge(documents.len())?;
    let mut first_places = HashMap::<_, Pos>::default();
    for document in documents.iter().filter(|document| doubt_of(document).is_none()) {
        let Some((version, resource, pos)) = identity(vm, document.value) else { continue };
        let key = (version, resource);
        if let Some(&first) = first_places.get(&key) {
            let problem = Problem::new(Kind::Output, format!("{} is made twice", label(&key.1))).warning().at(pos);
            let hint = "whichever is applied last replaces the other; to change a resource, use an overlay";
            session.log.note(problem.detail_at("first", "made", "at", first).hint(hint));
        } else {
            first_places.insert(key, pos);
        }
    }
    Ok(())
}

/// The `apiVersion`, the rest of what names the resource, and where it starts; if all of that is known.
fn identity<'v>(vm: &Vm<'v>, document: Node<'v>) -> Option<(&'v [u8], Resource<'v>, Pos)> {
    let field = |parent: Node<'v>, key| sure_key(vm, parent.outline()?, Node::str(key));
    let (version, metadata) = (field(document, "apiVersion")?, field(document, "metadata")?.value);
    let resource = Resource::of_document(document, |parent, key| Some(field(parent, key)?.value));
    let may_be_namespace =
        |item: &Item<'v>| matches!(item.key, Node::Unknown(_)) || item.key.same(Node::str("namespace"));
    let is_namespace_known = match field(metadata, "namespace") {
        Some(item) => resource.namespace.is_some() || matches!(item.value, Node::Null),
        None => !metadata.outline()?.items.iter().any(may_be_namespace),
    };
    let is_known = resource.kind.is_some() && resource.name.is_some() && is_namespace_known;
    is_known.then_some((version.value.as_bytes()?, resource, version.pos))
}

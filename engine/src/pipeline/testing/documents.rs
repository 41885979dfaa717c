//! Picking resources out of rendered documents, or items out of an array, by their names.

use std::borrow::Cow;

use ytt_diagnostics::{Kind, Problem};
use ytt_vm::{Args, Result, Value, Vm, optional};
use ytt_yaml::{Item, Node, Pos, Resource};

use crate::resource::{self, label};

const MOST_NAMED: usize = 12;

pub(super) fn find_all<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    let (wanted, documents) = read(vm, args)?;
    let fitting = documents.iter().filter(|(resource, _)| resource.fits(&wanted));
    vm.list(&fitting.map(|(_, document)| *document).collect::<Vec<_>>())
}

pub(super) fn find<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    let (wanted, documents) = read(vm, args)?;
    let fitting =
        |wanted: &Resource<'v>| documents.iter().filter(|(resource, _)| resource.fits(wanted)).collect::<Vec<_>>();
    let (message, caption, listed) = match fitting(&wanted) {
        found if found.len() == 1 => return Ok(found[0].1),
        found if found.len() > 1 => (format!("{} items fit {}", found.len(), label(&wanted)), "found", found),
        _ => {
            let of_the_kind = fitting(&Resource { kind: wanted.kind.clone(), ..Resource::default() });
            let nearest = if of_the_kind.is_empty() { documents.iter().collect() } else { of_the_kind };
            (format!("there is no {}", label(&wanted)), "there is", nearest)
        }
    };
    let mut problem = Problem::new(Kind::Assertion, message);
    for (resource, _) in listed.iter().take(MOST_NAMED) {
        problem = problem.detail(caption, label(resource));
    }
    if listed.len() > MOST_NAMED {
        problem = problem.detail("and", format!("{} more", listed.len() - MOST_NAMED));
    }
    Err(problem.into())
}

/// What is wanted, and each document with what it is.
fn read<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<(Resource<'v>, Vec<(Resource<'v>, Value<'v>)>)> {
    let ([documents], [kind, name, namespace]) = args.unpack(["documents"], ["kind", "name", "namespace"])?;
    let field = |value, name| optional::<&[u8]>(value, name).map(|text| text.map(Cow::from));
    let wanted =
        Resource { kind: field(kind, "kind")?, name: field(name, "name")?, namespace: field(namespace, "namespace")? };
    let identified =
        vm.iterate(documents)?.map(|document| Ok((resource::of_item(vm, heading(vm, document)?), document)));
    Ok((wanted, identified.collect::<Result<_>>()?))
}

/// The keys that name a document, as a map. Converting the whole of each document would cost as much as a render.
fn heading<'v>(vm: &Vm<'v>, document: Value<'v>) -> Result<Node<'v>> {
    let mut items = Vec::new();
    if matches!(document, Value::Dict(_) | Value::Struct(_) | Value::Fragment(Some(ytt_yaml::Kind::Map), _)) {
        for key in ["kind", "metadata", "name"] {
            if let Some(value) = vm.lookup(document, Value::str(key))? {
                items.push(Item::entry(Node::str(key), vm.node(value, Pos::NONE)?, Pos::NONE));
            }
        }
    }
    Ok(Node::map(vm.slice(&items)?))
}

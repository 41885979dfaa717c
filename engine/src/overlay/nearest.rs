//! Finding the items that a pattern nearly matched, and naming items for a reader.

use bstr::ByteSlice;
use ytt_diagnostics::{Problem, quote};
use ytt_vm::{Vm, steps};
use ytt_yaml::{Item, Node, Outline, Pos, Resource, Unknown};

use super::Editor;
use crate::{
    path::{Path, key_name},
    resource,
};

const MOST_CANDIDATES_SHOWN: usize = 3;
const DEEPEST_DIFFERENCE: usize = 12;

/// A few words by which a reader knows an item: a Kubernetes resource's kind and name, or a key.
pub(super) fn identify<'v>(vm: &Vm<'v>, item: &Item<'v>) -> String {
    let Resource { kind, name, .. } = resource::of_item(vm, item.value);
    let (kind, name) = (kind.map(quote::bare), name.map(|name| key_name(Node::bytes(&name))));
    let words: Vec<String> = [kind, name].into_iter().flatten().collect();
    match item.key {
        Node::Null if words.is_empty() => item.value.type_name().to_owned(),
        Node::Null => words.join(" "),
        key => format!("the key {}", key_name(key)),
    }
}

fn show(node: Node<'_>) -> String {
    if node.outline().is_some() { format!("a {}", node.type_name()) } else { key_name(node) }
}

/// How an item stands to a pattern.
#[derive(Default)]
struct Comparison {
    /// Smaller is nearer: 1 for each field that differs, but less for a near spelling.
    distance: f64,
    first_difference: Option<(String, Pos)>,
}

pub(super) fn with_nearest<'v>(vm: &Vm<'v>, mut problem: Problem, left: &Editor<'_, 'v>, pattern: Node<'v>) -> Problem {
    let compare = |item: &Item<'v>| {
        let mut comparison = Comparison::default();
        comparison.add(vm, item, pattern, &Path::Root, 0);
        Some((comparison.distance, comparison.first_difference?, *item))
    };
    let mut near: Vec<_> = left.live().filter_map(compare).collect();
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    let best = near.first().map_or(0.0, |nearest| nearest.0);
    near.truncate(MOST_CANDIDATES_SHOWN);
    for (_, (difference, pos), item) in near.into_iter().filter(|(distance, ..)| *distance < best + 0.5) {
        problem = problem.detail_at("nearest", format!("{}, where {difference}", identify(vm, &item)), "at", pos);
    }
    problem
}

impl Comparison {
    fn add<'v>(&mut self, vm: &Vm<'v>, item: &Item<'v>, pattern: Node<'v>, path: &Path<'_>, depth: usize) {
        match (item.value, pattern) {
            _ if depth > DEEPEST_DIFFERENCE || vm.charge(1).is_err() => {}
            (value, Node::Map(wanted) | Node::Array(wanted))
                if let Some(Outline { items, .. }) =
                    value.outline().filter(|_| value.type_name() == pattern.type_name()) =>
            {
                for (at, wanted) in wanted.get().iter().enumerate() {
                    if vm.charge(1).is_err() {
                        return;
                    }
                    let path = path.child(pattern, at, wanted);
                    let at = if matches!(pattern, Node::Map(_)) { vm.find_key(items, wanted.key) } else { Some(at) };
                    match at.and_then(|at| items.get(at)) {
                        Some(child) => self.add(vm, child, wanted.value, &path, depth + 1),
                        None => self.differ(1.0, format!("{path} is missing"), item.pos),
                    }
                }
            }
            (Node::Unknown(Unknown { outline: None, .. }), _) | (_, Node::Unknown(_)) => {}
            (value, _) if value.same(pattern) => {}
            (value, _) => {
                let name = if matches!(path, Path::Root) { "the value".to_owned() } else { path.to_string() };
                let distance = 1.0 - 0.9 * likeness(vm, value, pattern);
                let difference = format!("{name} is {}, not {}", show(value), show(pattern));
                self.differ(distance, difference, item.pos);
            }
        }
    }

    fn differ(&mut self, distance: f64, difference: String, pos: Pos) {
        self.distance += distance;
        self.first_difference.get_or_insert((difference, pos));
    }
}

/// How alike two short strings are, from 0 to 1. Anything else is 0.
fn likeness(vm: &Vm<'_>, a: Node<'_>, b: Node<'_>) -> f64 {
    const LONG: usize = 200;
    let (Node::Str(a), Node::Str(b)) = (a, b) else { return 0.0 };
    if a.len().max(b.len()) >= LONG || vm.charge(steps::to_scan(a.len() * b.len())).is_err() {
        return 0.0;
    }
    strsim::normalized_damerau_levenshtein(&a.to_str_lossy(), &b.to_str_lossy())
}

//! Narrowing a search by `by="name"` or `overlay.subset` to a few items, so that many of them over a long collection
//! take linear time.
//!
//! Patterns with the same keys have the same shape. For a shape that keeps coming, the items are filed by a hash of the
//! scalars that they have in those places. What is found there is still matched in full, so a stale entry does no harm.

use foldhash::HashMap;
use ytt_vm::{Result, Vm};
use ytt_yaml::{Item, Node};

use super::{
    editor::{Places, is_gap},
    matcher::Matcher,
};

/// Below this many items, or before this many searches with one shape, a scan is cheaper.
const FEWEST_ITEMS: usize = 32;
const FEWEST_SEARCHES: usize = 4;
const MOST_SHAPES: usize = 8;
/// Deeper parts of a pattern, and the items of its arrays, are left to the full match.
const DEEPEST: usize = 4;

#[derive(Default)]
pub(super) struct Lookups<'v>(Vec<Lookup<'v>>);

struct Lookup<'v> {
    shape: Node<'v>,
    searches: usize,
    /// Empty until there have been enough searches.
    places: HashMap<u64, Places>,
    /// Some item lacks the shape, which is an error to `by="name"`, and so must be met by a scan.
    has_misfits: bool,
    has_unknowns: bool,
}

enum Print {
    Hash(u64),
    Misfit,
    Unknown,
}

impl<'v> Lookups<'v> {
    /// The only places that can match, in order; `None` if every item has to be tried.
    pub fn narrow(
        &mut self,
        vm: &Vm<'v>,
        items: &[Item<'v>],
        matcher: &Matcher<'v>,
        pattern: Node<'v>,
    ) -> Result<Option<Places>> {
        if items.len() < FEWEST_ITEMS {
            return Ok(None);
        }
        let known = self.0.iter().position(|lookup| same_shape(lookup.shape, pattern, 0));
        if known.is_none() && self.0.len() < MOST_SHAPES {
            self.0.push(Lookup {
                shape: pattern,
                searches: 1,
                places: HashMap::default(),
                has_misfits: false,
                has_unknowns: false,
            });
        }
        let Some(lookup) = known.map(|at| &mut self.0[at]) else { return Ok(None) };
        lookup.searches += 1;
        if lookup.searches == FEWEST_SEARCHES {
            vm.keep(items.len() * size_of::<(u64, Places)>())?;
            lookup.places.reserve(items.len());
            let live = items.iter().enumerate().filter(|(_, item)| !is_gap(item));
            live.for_each(|(at, item)| lookup.file(vm, at, item.value));
        }
        let must_scan = lookup.has_unknowns || lookup.has_misfits && matches!(matcher, Matcher::MapKey(_));
        match print(vm, pattern, pattern, 0) {
            Print::Hash(hash) if lookup.searches >= FEWEST_SEARCHES && !must_scan => {
                let places = lookup.places.get(&hash).cloned().unwrap_or_default();
                vm.charge(places.len()).map(|()| Some(places))
            }
            _ => Ok(None),
        }
    }

    /// Follows items that have moved but kept their order.
    pub fn relocate(&mut self, new_place: impl Fn(usize) -> usize) {
        let places = self.0.iter_mut().flat_map(|lookup| lookup.places.values_mut());
        places.for_each(|places| places.iter_mut().for_each(|at| *at = new_place(*at)));
    }

    /// Files the new value of an item.
    #[inline]
    pub fn note(&mut self, vm: &Vm<'v>, at: usize, value: Node<'v>) {
        for lookup in self.0.iter_mut().filter(|lookup| lookup.searches >= FEWEST_SEARCHES) {
            lookup.file(vm, at, value);
        }
    }
}

impl<'v> Lookup<'v> {
    fn file(&mut self, vm: &Vm<'v>, at: usize, value: Node<'v>) {
        match print(vm, value, self.shape, 0) {
            Print::Hash(hash) => {
                let places = self.places.entry(hash).or_default();
                if let Err(gap) = places.binary_search(&at) {
                    places.insert(gap, at);
                }
            }
            Print::Misfit => self.has_misfits = true,
            Print::Unknown => self.has_unknowns = true,
        }
    }
}

/// The parts of a pattern that a print looks into.
fn parts(shape: Node<'_>, depth: usize) -> Option<&[Item<'_>]> {
    const WIDEST: usize = 8;
    shape.items().map(|items| {
        if matches!(shape, Node::Map(_)) && depth < DEEPEST { &items[..items.len().min(WIDEST)] } else { &[] }
    })
}

fn same_shape(a: Node<'_>, b: Node<'_>, depth: usize) -> bool {
    match (parts(a, depth), parts(b, depth)) {
        (Some(a), Some(b)) => {
            a.len() == b.len()
                && a.iter().zip(b).all(|(a, b)| a.key.same(b.key) && same_shape(a.value, b.value, depth + 1))
        }
        (a, b) => a.is_none() && b.is_none(),
    }
}

fn print<'v>(vm: &Vm<'v>, node: Node<'v>, shape: Node<'v>, depth: usize) -> Print {
    let (items, parts) = match (node, parts(shape, depth)) {
        (Node::Unknown(_), _) => return Print::Unknown,
        (Node::Map(_) | Node::Array(_), None) | (_, Some([])) => return Print::Hash(0),
        (_, None) => return Print::Hash(node.key_hash()),
        (Node::Map(items), Some(parts)) => (items.get(), parts),
        _ => return Print::Misfit,
    };
    let mut hash = 0u64;
    for part in parts {
        match vm.find_key(items, part.key).map_or(Print::Misfit, |at| print(vm, items[at].value, part.value, depth + 1))
        {
            Print::Hash(part) => hash = hash.rotate_left(23) ^ part,
            other => return other,
        }
    }
    Print::Hash(hash)
}

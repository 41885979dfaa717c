//! The merge key, `<<`.

use crate::error::Fallible;
use crate::{Error, Item, KeyIndex, MAX_DEPTH, Node};

/// Replaces each `<<` item with the entries that it brings: explicit keys win, then earlier maps of a list. A second
/// `<<` beats the first, as any repeated key does. Each key stays where it first appears. Repeated explicit keys are
/// left for the caller to judge. An explicit item for which `stays_put` holds moves its key to its own place instead.
pub fn resolve_merges_moving<'a>(
    items: &[Item<'a>],
    stays_put: &dyn Fn(&Item<'a>) -> bool,
) -> Result<Vec<Item<'a>>, Error> {
    resolve(items, stays_put, 0).map_err(|error| *error)
}

/// How many entries the `<<` among `items` bring, repeats included.
pub fn merged_count(items: &[Item<'_>]) -> usize {
    let maps = items.iter().filter(|item| merges(item)).flat_map(|item| sources(item).unwrap_or_default());
    maps.map(<[_]>::len).sum()
}

pub(super) fn merges(item: &Item<'_>) -> bool {
    item.meta.is_some_and(|meta| meta.syntax.merges)
}

/// The maps that a `<<` item brings.
pub(super) fn sources<'a>(item: &Item<'a>) -> Fallible<Vec<&'a [Item<'a>]>> {
    let entries = |node: Node<'a>| if let Node::Map(entries) = node { Some(entries.get()) } else { None };
    let maps = match item.value {
        Node::Array(elements) => elements.iter().map(|element| entries(element.value)).collect(),
        value => entries(value).map(|map| vec![map]),
    };
    maps.ok_or_else(|| {
        let error = Error::new("the merge key '<<' takes a map or an array of maps", item.pos);
        error.with_hint("for a key that is really named <<, put it between quotes")
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Explicit,
    /// Which `<<` item, and which of its maps.
    Merged(usize, usize),
    /// A later item took over the key.
    Withdrawn,
}

fn resolve<'a>(items: &[Item<'a>], stays_put: &dyn Fn(&Item<'a>) -> bool, depth: usize) -> Fallible<Vec<Item<'a>>> {
    let mut merged = Merged::default();
    for (at, item) in items.iter().enumerate() {
        if !merges(item) {
            merged.add(*item, Origin::Explicit, stays_put(item));
            continue;
        }
        if depth == MAX_DEPTH {
            return Err(Error::too_deep(item.pos));
        }
        for (rank, source) in sources(item)?.into_iter().enumerate() {
            for entry in resolve(source, stays_put, depth + 1)? {
                merged.add(entry, Origin::Merged(at, rank), false);
            }
        }
    }
    let kept = merged.items.into_iter().zip(merged.origins).filter(|(_, origin)| *origin != Origin::Withdrawn);
    Ok(kept.map(|(item, _)| item).collect())
}

#[derive(Default)]
struct Merged<'a> {
    items: Vec<Item<'a>>,
    origins: Vec<Origin>,
    keys: KeyIndex,
}

impl<'a> Merged<'a> {
    fn add(&mut self, item: Item<'a>, origin: Origin, stays_put: bool) {
        if let Some(at) = self.keys.find(&self.items, item.key) {
            match (self.origins[at], origin) {
                (Origin::Merged(..), Origin::Explicit) if stays_put => self.origins[at] = Origin::Withdrawn,
                (Origin::Merged(old, old_rank), Origin::Merged(new, new_rank)) if old == new && old_rank < new_rank => {
                    return;
                }
                (Origin::Merged(..), _) => return (self.items[at], self.origins[at]) = (item, origin),
                (_, Origin::Merged(..)) => return,
                _ => {}
            }
        }
        self.items.push(item);
        self.origins.push(origin);
    }
}

//! What an item remembers of its past, in a render that is to explain a value. A plain render keeps none of this.

use super::Item;
use crate::Pos;

/// How an item came to be as it is. It is kept on the item, so it goes wherever the item goes: through functions,
/// splices and libraries.
#[derive(Clone, Copy, Debug)]
pub struct History<'a> {
    pub change: Change,
    /// Of the template's or the overlay's item that made the change.
    pub pos: Pos,
    /// The item as it was, which has a history of its own.
    pub before: Option<Item<'a>>,
    /// The children that an edit removed.
    pub lost: &'a [Item<'a>],
    /// The children that an edit set or added, if it kept track. All others are as they were before it.
    pub written: Option<&'a [Item<'a>]>,
    pub lineage: Lineage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// A template wrote it.
    Set,
    Added,
    /// An overlay's scalar took the place of its value.
    Merged,
    /// An overlay changed the items of its map or array.
    Edited,
    Replaced,
    Removed,
}

/// The inputs that a value was worked out from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lineage {
    /// Those that went into the value.
    pub reads: Trail,
    /// Those that only chose it, as the condition of an `if` does.
    pub tests: Trail,
}

/// A set of inputs, as an index into a table of the render that made it. The default is the empty set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Trail(pub u32);

impl History<'_> {
    /// That of an item which was written at `pos`, and has not changed since.
    pub fn written(pos: Pos, lineage: Lineage) -> Self {
        Self { change: Change::Set, pos, before: None, lost: &[], written: None, lineage }
    }
}

impl Lineage {
    pub const NONE: Self = Self { reads: Trail::NONE, tests: Trail::NONE };

    /// That of a value which `tests` chose, and nothing went into.
    pub fn chosen_by(tests: Trail) -> Self {
        Self { reads: Trail::NONE, tests }
    }
}

impl Trail {
    pub const NONE: Self = Self(0);
}

impl<'a> Item<'a> {
    pub fn history(&self) -> History<'a> {
        let kept = self.meta.and_then(|meta| meta.history);
        kept.copied().unwrap_or(History::written(self.pos, Lineage::NONE))
    }
}

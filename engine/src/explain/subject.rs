//! What overlays have to record for an explanation.
//!
//! Copying a wide collection for each overlay that edits it would take quadratic time. An answer in text shows only the
//! start of a value, so an edit records just that, and the children that it wrote.
//!
//! An answer in JSON holds each version whole. Those are recorded only for the items that it may be about. Items move
//! between documents and libraries, so their paths are not known while overlays run. Only the last step of the query's path
//! can be tested.

use ytt_yaml::{Item, Kind, Node};

use super::selector::{Selector, Target};
use crate::{Format, Query, path::key_text};

/// How many bytes of a value an answer in text shows.
pub(crate) const LONGEST_SHOWN: usize = 160;

#[derive(Clone, Copy)]
pub(crate) enum Subject {
    /// The start of every item.
    Abridged,
    Document,
    ArrayItem,
    AnyItem,
    /// With the hash of its key's text.
    MapItem(u64),
}

impl Subject {
    /// A path that is malformed is reported later, when it is used.
    pub fn of(query: &Query, format: Format) -> Self {
        if matches!(format, Format::Yaml | Format::ExactYaml | Format::Positions) {
            return Self::Abridged;
        }
        match Target::parse(&query.path).map(|target| target.selectors).unwrap_or_default().last() {
            None => Self::Document,
            Some(Selector::Each) => Self::AnyItem,
            Some(Selector::Index(_) | Selector::Field(..)) => Self::ArrayItem,
            Some(Selector::Key(key)) => Self::MapItem(Node::str(key).key_hash()),
        }
    }

    /// Whether each version of `item`, which is in a collection of that `kind`, must be kept whole.
    pub fn needs_whole(self, item: &Item<'_>, kind: Kind) -> bool {
        match (self, kind) {
            (Self::Document, Kind::Documents) | (Self::ArrayItem, Kind::Array) => true,
            (Self::AnyItem, _) => kind != Kind::Documents,
            (Self::MapItem(hash), Kind::Map) => Node::str(&key_text(item.key)).key_hash() == hash,
            _ => false,
        }
    }
}

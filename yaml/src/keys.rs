//! Finding and comparing the keys of a map.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::{SharedSeed, fast::SeedableRandomState};
use hashbrown::HashTable;

use crate::{Item, Node};

impl Node<'_> {
    /// Equality as keys have it: same type, same content, same order. `1` is not `1.0`.
    #[inline]
    pub fn same(self, other: Node<'_>) -> bool {
        match (self, other) {
            (Node::Str(a), Node::Str(b)) => a.same(b),
            _ => self.same_other_than_string(other),
        }
    }

    fn same_other_than_string(self, other: Node<'_>) -> bool {
        match (self, other) {
            (Node::Null, Node::Null) => true,
            (Node::Bool(a), Node::Bool(b)) => a == b,
            (Node::Int(a), Node::Int(b)) => a == b,
            (Node::BigInt(a), Node::BigInt(b)) => a.get() == b.get(),
            (Node::Float(a), Node::Float(b)) => a == b,
            (Node::Map(a), Node::Map(b)) | (Node::Array(a), Node::Array(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.key.same(b.key) && a.value.same(b.value))
            }
            _ => false,
        }
    }

    /// A hash that agrees with [`Node::same`].
    #[inline]
    pub fn key_hash(self) -> u64 {
        let mut hasher = key_hasher();
        match self {
            Node::Str(bytes) | Node::BigInt(bytes) => hasher.write(&bytes),
            Node::Int(int) => int.hash(&mut hasher),
            Node::Float(float) => (float + 0.0).to_bits().hash(&mut hasher),
            Node::Map(items) | Node::Array(items) => {
                items.len().hash(&mut hasher);
                items.iter().for_each(|item| (item.key.key_hash(), item.value.key_hash()).hash(&mut hasher));
            }
            Node::Bool(value) => value.hash(&mut hasher),
            Node::Null | Node::Unknown(_) => {}
        }
        hasher.finish()
    }
}

/// Its seed differs from one process to the next, so that no file can be made of keys that collide.
#[inline]
pub fn key_hasher() -> impl Hasher {
    SeedableRandomState::with_seed(0, SharedSeed::global_random()).build_hasher()
}

/// Finds the first item with a key, in a list of items that only grows at its end. Short lists are scanned.
#[derive(Debug, Default)]
pub struct KeyIndex {
    table: HashTable<u32>,
    indexed: usize,
}

impl KeyIndex {
    /// Up to this many items, a scan beats a hash.
    pub const SCAN_LIMIT: usize = 12;

    /// Where `key` is in `items`, which must extend the items of every earlier call.
    #[inline]
    pub fn find(&mut self, items: &[Item<'_>], key: Node<'_>) -> Option<usize> {
        if items.len() <= Self::SCAN_LIMIT {
            return items.iter().position(|item| item.key.same(key));
        }
        self.catch_up(items);
        self.table.find(key.key_hash(), |&at| items[at as usize].key.same(key)).map(|&at| at as usize)
    }

    /// Forgets the item at `at`, which is about to get a key that equals nothing.
    pub fn forget(&mut self, items: &[Item<'_>], at: usize) {
        if let Ok(entry) = self.table.find_entry(items[at].key.key_hash(), |&other| other as usize == at) {
            entry.remove();
        }
    }

    /// Forgets the items, so that the index can serve another list.
    pub fn clear(&mut self) {
        self.table.clear();
        self.indexed = 0;
    }

    fn catch_up(&mut self, items: &[Item<'_>]) {
        let hash = |&at: &u32| items[at as usize].key.key_hash();
        self.table.reserve(items.len().saturating_sub(self.indexed), hash);
        // A key that holds a NaN equals nothing, and many of them would all collide.
        for (at, item) in items.iter().enumerate().skip(self.indexed).filter(|(_, item)| item.key.same(item.key)) {
            let same = |&other: &u32| items[other as usize].key.same(item.key);
            self.table.entry(item.key.key_hash(), same, hash).or_insert(at as u32);
        }
        self.indexed = items.len();
    }
}

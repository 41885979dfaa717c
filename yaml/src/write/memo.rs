//! The bytes of constant subtrees, kept from one render for the next.

use std::ops::Range;

use foldhash::HashMap;

use crate::Item;

/// Past this many bytes, nothing more is kept.
const CAPACITY: usize = 16 << 20;

/// What has been written before, by the address of its items and by where it stood.
#[derive(Default)]
pub struct Memo {
    places: HashMap<Key, Range<u32>>,
    bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(usize, u64);

/// A [`Memo`], with the test for what may go in it.
pub struct Reuse<'a> {
    pub memo: &'a mut Memo,
    /// Whether items stay at their address, unchanged, for as long as the memo lives.
    pub is_constant: &'a dyn Fn(&[Item<'_>]) -> bool,
}

impl Key {
    #[inline]
    pub fn new(items: &[Item<'_>], is_map: bool, indent: usize, depth: usize) -> Self {
        Self(
            items.as_ptr().addr(),
            (items.len() as u64) << 32 | (indent as u64) << 16 | (depth as u64) << 1 | u64::from(is_map),
        )
    }
}

impl Memo {
    #[inline]
    pub(super) fn get(&self, key: Key) -> Option<&[u8]> {
        self.places.get(&key).map(|place| &self.bytes[place.start as usize..place.end as usize])
    }

    pub(super) fn insert(&mut self, key: Key, bytes: &[u8]) {
        let place = self.bytes.len()..self.bytes.len() + bytes.len();
        if place.end + self.places.len() * size_of::<(Key, Range<u32>)>() <= CAPACITY {
            self.bytes.extend_from_slice(bytes);
            self.places.insert(key, place.start as u32..place.end as u32);
        }
    }
}

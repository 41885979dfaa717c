//! Where each collection is in one text, so that a later text with the very same collections can copy their bytes.
//!
//! A collection is known by its address. So a memo is only good while all the nodes that were written are alive.

use std::ops::Range;

use foldhash::HashMap;

use super::sink::Sink;
use crate::{Item, error::Fallible};

/// A shorter text is as quick to write as to copy.
const SHORTEST: usize = 24;
/// This bounds the memory that a text of many tiny collections could take.
const MOST_COLLECTIONS: usize = 1 << 19;

#[derive(Default)]
pub struct Memo(HashMap<Key, Range<u32>>);

/// What a writer does with a [`Memo`]. One memo serves one format and style.
#[derive(Default)]
pub enum Reuse<'a> {
    #[default]
    Nothing,
    /// Notes where each collection lands in the buffer.
    Record(&'a mut Memo),
    /// Copies from the buffer that the memo was recorded for.
    Copy(&'a Memo, &'a [u8]),
}

/// A collection, and all else that its bytes depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    address: usize,
    /// The number of items, the indentation, the depth and the kind, as one word that is quick to hash.
    layout: u64,
}

impl Key {
    #[inline]
    pub fn new(items: &[Item<'_>], is_map: bool, indent: usize, depth: usize) -> Self {
        let layout = (items.len() as u64) << 32 | (indent as u64) << 16 | (depth as u64) << 1 | u64::from(is_map);
        Self { address: items.as_ptr().addr(), layout }
    }
}

impl Memo {
    /// About how many bytes it takes.
    pub fn size(&self) -> usize {
        self.0.capacity() * size_of::<(Key, Range<u32>)>()
    }

    fn insert(&mut self, key: Key, range: Range<usize>) {
        if let Ok(end) = u32::try_from(range.end)
            && range.len() >= SHORTEST
            && self.0.len() < MOST_COLLECTIONS
        {
            self.0.insert(key, range.start as u32..end);
        }
    }
}

impl Reuse<'_> {
    /// The same again, for one of several documents.
    pub fn reborrow(&mut self) -> Reuse<'_> {
        match self {
            Self::Nothing => Reuse::Nothing,
            Self::Record(memo) => Reuse::Record(memo),
            Self::Copy(memo, text) => Reuse::Copy(memo, text),
        }
    }
}

impl Sink<'_> {
    /// Writes a collection with `write`, unless its bytes can be copied.
    #[inline(always)]
    pub(super) fn collection(
        &mut self,
        key: Key,
        first: &Item<'_>,
        write: impl FnOnce(&mut Self) -> Fallible<()>,
    ) -> Fallible<()> {
        if let Reuse::Copy(memo, text) = self.reuse
            && let Some(range) = memo.0.get(&key)
        {
            self.admit(range.len(), first.pos)?;
            self.put(&text[range.start as usize..range.end as usize]);
            return Ok(());
        }
        let (start, losses_before) = (self.out.len(), self.loss_count);
        write(self)?;
        // A later text has to find the same losses.
        if let Reuse::Record(memo) = &mut self.reuse
            && self.loss_count == losses_before
        {
            memo.insert(key, start..self.out.len());
        }
        Ok(())
    }
}

//! Telling what a render made from what it shares with its program.
#![allow(unsafe_code)]

use std::ops::Range;

use smallvec::SmallVec;

use crate::Vm;

/// The addresses that an arena had handed out at one moment.
pub struct Extent(SmallVec<[Range<usize>; 4]>);

impl Vm<'_> {
    pub fn extent(&self) -> Extent {
        // SAFETY: nothing is allocated while the iterator lives, and the chunks' bytes are not read.
        let chunks = unsafe { self.arena.iter_allocated_chunks_raw() };
        Extent(chunks.map(|(start, len)| start.addr()..start.addr() + len).collect())
    }
}

impl Extent {
    #[inline]
    pub fn holds<T>(&self, items: &[T]) -> bool {
        self.0.iter().any(|chunk| chunk.contains(&items.as_ptr().addr()))
    }
}

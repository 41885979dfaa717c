//! Joining strings without copying the long one, so that `s += x` in a loop takes linear time and memory.
//!
//! A long result is placed in a buffer with room to spare. Strings are immutable and carry their own length, so writing
//! just past the end of one, or just before its start, changes no string that exists. The same goes for the items of a
//! map or an array that is added to again and again.
#![allow(unsafe_code)]

use std::{alloc::Layout, marker::PhantomData, ops::Range, ptr::NonNull};

use foldhash::HashMap;
use ytt_yaml::Item;

use super::out_of_memory;
use crate::{Result, Vm};

/// Shorter strings are cheaper to copy than to look up.
const LONG: usize = 256;

/// The edges of the used part of each buffer, by address.
#[derive(Default)]
pub(crate) struct Ropes<'v> {
    ends: HashMap<usize, Edge>,
    starts: HashMap<usize, Edge>,
    /// Its edges count items, not bytes.
    item_ends: HashMap<usize, Edge>,
    arena: PhantomData<&'v u8>,
}

#[derive(Clone, Copy)]
struct Edge {
    /// Points into the buffer, and may reach all of it.
    at: NonNull<u8>,
    /// How many unused bytes lie beyond the edge.
    room: usize,
    /// How many used bytes lie within it. A string that is no longer is inside this buffer.
    used: usize,
}

impl Ropes<'_> {
    pub(super) fn capacity(&self) -> usize {
        self.ends.capacity() + self.starts.capacity() + self.item_ends.capacity()
    }

    /// Forgets the buffers at those addresses, and any that ends where they do.
    pub(super) fn forget(&mut self, addresses: &Range<usize>) {
        for edges in [&mut self.ends, &mut self.starts, &mut self.item_ends] {
            edges.retain(|edge, _| !(addresses.start..=addresses.end).contains(edge));
        }
    }
}

impl<'v> Vm<'v> {
    #[inline]
    pub(crate) fn concat(&self, left: &'v [u8], right: &'v [u8]) -> Result<&'v [u8]> {
        if left.len() >= LONG || right.len() >= LONG {
            return self.concat_long(left, right);
        }
        let joined = self.buffer(left.len() + right.len())?;
        // SAFETY: the buffer is new, and has exactly that many bytes.
        Ok(unsafe { join_at(joined, left, right) })
    }

    fn concat_long(&self, left: &'v [u8], right: &'v [u8]) -> Result<&'v [u8]> {
        let len = left.len() + right.len();
        let appends = left.len() >= right.len();
        let (long, short) = if appends { (left, right) } else { (right, left) };
        self.charge_bytes(short.len())?;
        let mut ropes = self.ropes.borrow_mut();
        let Ropes { ends, starts, .. } = &mut *ropes;
        let (edges, address) =
            if appends { (&mut *ends, left.as_ptr_range().end) } else { (&mut *starts, right.as_ptr()) };
        let edge = edges.remove(&address.addr());

        if let Some(Edge { at, room, used }) = edge.filter(|edge| edge.room >= short.len() && edge.used >= long.len()) {
            // SAFETY: `long` lies in the buffer and touches this edge, and the `room` bytes beyond it belong to no string.
            let (start, moved) = unsafe {
                let (gap, start, moved) = if appends {
                    (at, at.sub(long.len()), at.add(short.len()))
                } else {
                    (at.sub(short.len()), at.sub(short.len()), at.sub(short.len()))
                };
                gap.as_ptr().copy_from_nonoverlapping(short.as_ptr(), short.len());
                (start, moved)
            };
            let (room, used) = (room - short.len(), used + short.len());
            edges.insert(moved.addr().get(), Edge { at: moved, room, used });
            let (others, other) = if appends { (starts, start.addr().get()) } else { (ends, start.addr().get() + len) };
            others.entry(other).and_modify(|edge| edge.used = edge.used.max(len));
            // SAFETY: those bytes are now all written, and never will be again.
            return Ok(unsafe { std::slice::from_raw_parts(start.as_ptr(), len) });
        }

        // Room is only worth its memory for a string that is seen to grow again.
        let room = if edge.is_some() { len / 2 } else { 0 };
        // A byte on either side keeps the edges of neighbouring buffers apart.
        let buffer = self.buffer(len + 2 * room + 2)?;
        // SAFETY: the buffer is new, and has `len` bytes with more than `room` on either side.
        let (joined, start, end) = unsafe {
            let start = buffer.add(room + 1);
            (join_at(start, left, right), start, start.add(len))
        };
        starts.insert(start.addr().get(), Edge { at: start, room, used: len });
        ends.insert(end.addr().get(), Edge { at: end, room, used: len });
        Ok(joined)
    }

    /// `first`, which is not empty, and then `more`. Call [`Vm::reserve`] first.
    pub fn concat_items(&self, first: &'v [Item<'v>], more: &[Item<'v>]) -> &'v [Item<'v>] {
        let (ends, len) = (&mut self.ropes.borrow_mut().item_ends, first.len() + more.len());
        let (start, room, used) = match ends.remove(&first.as_ptr_range().end.addr()) {
            Some(Edge { at, room, used }) if room >= more.len() && used >= first.len() => {
                self.writing(first);
                // SAFETY: `first` lies in the buffer and ends at this edge.
                (unsafe { at.cast::<Item>().sub(first.len()) }, room - more.len(), used + more.len())
            }
            edge => {
                let room = if edge.is_some() { len / 2 } else { 0 };
                let buffer = self.arena.alloc_slice_fill_with(len + room, |at| first[at.min(first.len() - 1)]);
                (NonNull::from(buffer).cast(), room, len)
            }
        };
        // SAFETY: the buffer has `first` at `start`, and after that `more.len()` items that belong to no collection.
        unsafe {
            start.add(first.len()).as_ptr().copy_from_nonoverlapping(more.as_ptr(), more.len());
            ends.insert(start.add(len).addr().get(), Edge { at: start.add(len).cast(), room, used });
            std::slice::from_raw_parts(start.as_ptr(), len)
        }
    }

    #[inline]
    fn buffer(&self, len: usize) -> Result<NonNull<u8>> {
        self.reserve(len)?;
        self.arena.try_alloc_layout(Layout::array::<u8>(len).map_err(out_of_memory)?).map_err(out_of_memory)
    }
}

/// # Safety
/// `start` must point to as many bytes as both strings have, which live for `'v` and which nothing else uses.
#[inline]
unsafe fn join_at<'v>(start: NonNull<u8>, left: &[u8], right: &[u8]) -> &'v [u8] {
    // SAFETY: as the caller promises.
    unsafe {
        start.as_ptr().copy_from_nonoverlapping(left.as_ptr(), left.len());
        start.as_ptr().add(left.len()).copy_from_nonoverlapping(right.as_ptr(), right.len());
        std::slice::from_raw_parts(start.as_ptr(), left.len() + right.len())
    }
}

//! Joining strings without copying the long one, so that `s += x` in a loop takes linear time and memory.
//!
//! A long result is placed in a buffer with room to spare. Strings are immutable and carry their own length, so writing
//! just past the end of one, or just before its start, changes no string that exists. The same goes for the items of a
//! map or an array that is added to again and again.
#![allow(unsafe_code)]

use std::{collections::BTreeMap, ops::Range, ptr::NonNull, slice};

use ytt_yaml::Item;

use super::{Age, Tracer, span::Span};
use crate::{Result, Vm};

/// Shorter strings are cheaper to copy than to look up.
const LONG: usize = 256;
/// Shorter strings are cheaper to copy than to list, unless they are seen to grow.
const ALWAYS_LISTED: usize = 4 << 10;

#[derive(Default)]
pub(super) struct Ropes {
    /// By address. A collection either keeps a buffer whole or unlists it, so no two overlap.
    buffers: BTreeMap<usize, Buffer>,
    /// The addresses of the latest results that were not listed. They are only hints, and may be out of date.
    recent: [Range<usize>; 4],
}

struct Buffer {
    whole: Span,
    /// The addresses that have been written. The rest belong to no value.
    used: Range<usize>,
}

#[derive(Clone, Copy)]
enum Side {
    Start,
    End,
}

impl Ropes {
    /// Keeps the room of the region's buffers whose strings can still grow, and unlists the others.
    pub fn keep_those_in_use(&mut self, tracer: &mut Tracer) {
        for at in 0..if self.buffers.is_empty() { 0 } else { tracer.young.len() } {
            let unused = self.buffers.extract_if(tracer.young[at].addresses(), |_, Buffer { whole, used }| {
                let is_unused = tracer.marks.is_condemned(used.start) || tracer.marks.is_condemned(used.end - 1);
                if !is_unused {
                    tracer.keep_addresses(whole.addresses());
                }
                is_unused
            });
            unused.for_each(drop);
        }
    }

    /// Unlists the buffers at these addresses.
    #[inline]
    pub fn forget(&mut self, addresses: Range<usize>) {
        if !self.buffers.is_empty() {
            self.buffers.extract_if(addresses, |_, _| true).for_each(drop);
        }
    }

    /// The buffer whose used part has `long` at that side.
    fn find<T>(&mut self, long: &[T], side: Side) -> Option<&mut Buffer> {
        let Range { start, end } = long.as_ptr_range();
        let (_, buffer) = self.buffers.range_mut(..=start.addr()).next_back()?;
        let is_at_edge = match side {
            Side::Start => start.addr() == buffer.used.start,
            Side::End => end.addr() == buffer.used.end,
        };
        is_at_edge.then_some(buffer)
    }

    fn note(&mut self, result: Range<usize>) {
        let [first, second, third, _] = std::mem::take(&mut self.recent);
        self.recent = [result, first, second, third];
    }

    fn is_recent(&self, text: &[u8]) -> bool {
        self.recent.contains(&(text.as_ptr().addr()..text.as_ptr().addr() + text.len()))
    }

    fn add(&mut self, whole: Span, used: Range<usize>) {
        self.buffers.insert(whole.addresses().start, Buffer { whole, used });
    }
}

impl Buffer {
    /// Takes `len` bytes of the room at one side, if it has that many.
    fn grow(&mut self, side: Side, len: usize) -> Option<NonNull<u8>> {
        let (whole, Range { start, end }) = (self.whole.addresses(), self.used.clone());
        let taken = match side {
            Side::Start if len <= start - whole.start => start - len..start,
            Side::End if len <= whole.end - end => end..end + len,
            _ => return None,
        };
        self.used = start.min(taken.start)..end.max(taken.end);
        Some(self.whole.part(taken).start)
    }
}

impl<'v> Vm<'v> {
    #[inline]
    pub(crate) fn concat(&self, left: &'v [u8], right: &'v [u8]) -> Result<&'v [u8]> {
        if left.len() >= LONG || right.len() >= LONG {
            return self.concat_long(left, right);
        }
        let joined = self.allocate(left.len() + right.len())?;
        // SAFETY: the memory is new, and has that many bytes.
        Ok(unsafe { join_at(joined, left, right) })
    }

    fn concat_long(&self, left: &'v [u8], right: &'v [u8]) -> Result<&'v [u8]> {
        let len = left.len() + right.len();
        let (long, short, side) =
            if left.len() >= right.len() { (left, right, Side::End) } else { (right, left, Side::Start) };
        self.charge_bytes(short.len())?;
        let grown = self.heap.ropes.borrow_mut().find(long, side).map(|buffer| buffer.grow(side, short.len()));
        if let Some(Some(gap)) = grown {
            // SAFETY: the gap belonged to no string, and touches `long`, which is in the same buffer.
            return Ok(unsafe {
                gap.as_ptr().copy_from_nonoverlapping(short.as_ptr(), short.len());
                let start = if let Side::End = side { gap.sub(long.len()) } else { gap };
                slice::from_raw_parts(start.as_ptr(), len)
            });
        }

        // Room is only worth its memory for a string that is seen to grow again.
        let is_growing = grown.is_some() || self.heap.ropes.borrow().is_recent(long);
        let room = if is_growing { len / 2 } else { 0 };
        let size = len.saturating_add(2 * room);
        let whole = Span { start: self.allocate(size)?, len: size };
        let used = whole.part(whole.addresses().start + room..whole.addresses().end - room);
        if is_growing || len >= ALWAYS_LISTED {
            self.heap.ropes.borrow_mut().add(whole, used.addresses());
        } else {
            self.heap.ropes.borrow_mut().note(used.addresses());
        }
        // SAFETY: the memory is new, and `used` has `len` bytes.
        Ok(unsafe { join_at(used.start, left, right) })
    }

    /// `first`, which is not empty, and then `more`. Call [`Vm::ask_for_memory`] first.
    pub fn concat_items(&self, first: &'v [Item<'v>], more: &[Item<'v>]) -> &'v [Item<'v>] {
        assert!(!first.is_empty());
        let (len, ropes) = (first.len() + more.len(), &self.heap.ropes);
        let grown = ropes.borrow_mut().find(first, Side::End).map(|buffer| buffer.grow(Side::End, size_of_val(more)));
        if let Some(Some(gap)) = grown {
            // SAFETY: the gap belonged to no collection, and comes right after `first`, in the same buffer.
            let joined = unsafe {
                gap.cast::<Item>().as_ptr().copy_from_nonoverlapping(more.as_ptr(), more.len());
                slice::from_raw_parts(gap.cast::<Item>().sub(first.len()).as_ptr(), len)
            };
            // The buffer may not be young.
            self.remember(Age::OLDEST, &joined[first.len()..]);
            return joined;
        }
        let size = size_of::<Item>() * (len + if grown.is_some() { len / 2 } else { 0 });
        let whole = Span { start: self.allocate_or_abort(size), len: size };
        ropes.borrow_mut().add(whole, Span { len: size_of::<Item>() * len, ..whole }.addresses());
        // SAFETY: the memory is new, and has room for `len` items.
        unsafe { join_at(whole.start.cast(), first, more) }
    }
}

/// # Safety
/// `start` must point to room for both slices, which nothing else uses.
#[inline]
unsafe fn join_at<'v, T: Copy>(start: NonNull<T>, left: &[T], right: &[T]) -> &'v [T] {
    // SAFETY: as the caller promises.
    unsafe {
        start.as_ptr().copy_from_nonoverlapping(left.as_ptr(), left.len());
        start.as_ptr().add(left.len()).copy_from_nonoverlapping(right.as_ptr(), right.len());
        slice::from_raw_parts(start.as_ptr(), left.len() + right.len())
    }
}

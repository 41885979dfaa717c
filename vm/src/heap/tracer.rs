//! Finding all that the roots of a collection lead to.
//!
//! The tracer keeps a stack of what it has reached but not yet looked into, so values can nest to any depth. A
//! reference reaches just the bytes that it covers: a substring does not keep the rest of its string.
#![allow(unsafe_code)]

use std::{ops::Range, ptr, slice};

use foldhash::HashSet;

use super::{Trace, marks::Marks, span::Span};

/// A slice of up to this many bytes is marked at once. A longer one is marked in pieces of this size.
const PIECE: usize = 512;
/// So is a string of up to this many. Longer ones wait until those that overlap can be marked together.
const SHORT_LEAF: usize = 4 << 10;

/// What a [`Trace`] implementation reports its references to. Only a collection has one.
pub struct Tracer {
    pub(super) marks: Marks,
    /// The memory that is being collected, in the order of its addresses.
    pub(super) young: Vec<Span>,
    /// The indexes into the side table that were reached and have not been looked up.
    pub(super) held: Vec<u32>,
    /// How many bytes have been looked into, which is what the collection has cost.
    pub(super) work: usize,
    pending: Vec<Visit>,
    /// Memory that is kept but not looked into. It is marked last, since a mark also says "looked into already".
    opaque: Vec<Range<usize>>,
    /// The long slices that this collection has met, so that meeting one again costs nothing.
    long_slices: HashSet<Range<usize>>,
    outside: Outside,
}

/// Slices that are not in the heap, such as a program's constants. Nothing stops safe code from making one that refers
/// to the heap, so each is looked into once. If none did refer to it, later collections can skip them all.
#[derive(Default)]
struct Outside {
    seen: HashSet<Range<usize>>,
    pending: Vec<Visit>,
    is_being_traced: bool,
    refers_to_heap: bool,
}

/// A slice of any type, with the function that traces it.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    start: *const (),
    len: usize,
    bytes: usize,
    trace: unsafe fn(*const (), usize, &mut Tracer),
}

impl Visit {
    #[inline(always)]
    pub fn of<T: Trace>(elements: &[T]) -> Self {
        Self {
            start: elements.as_ptr().cast(),
            len: elements.len(),
            bytes: size_of_val(elements),
            trace: trace_each::<T>,
        }
    }

    /// Where the slice starts and ends.
    pub fn addresses(&self) -> (usize, usize) {
        (self.start.addr(), self.start.addr() + self.bytes)
    }

    /// # Safety
    /// The slice that it was made from must still be valid.
    #[inline(always)]
    pub unsafe fn run(self, tracer: &mut Tracer) {
        // SAFETY: `trace` is for the slice's type.
        unsafe { (self.trace)(self.start, self.len, tracer) }
    }
}

/// # Safety
/// `start` and `len` must be those of a valid `&[T]`.
unsafe fn trace_each<T: Trace>(start: *const (), len: usize, tracer: &mut Tracer) {
    // SAFETY: as the caller promises.
    tracer.each(unsafe { slice::from_raw_parts(start.cast::<T>(), len) });
}

/// Traces the first piece of a long slice that has not been reached, and leaves the rest for later.
///
/// # Safety
/// As for [`trace_each`].
unsafe fn trace_in_pieces<T: Trace>(start: *const (), len: usize, tracer: &mut Tracer) {
    // SAFETY: as the caller promises.
    let elements = unsafe { slice::from_raw_parts(start.cast::<T>(), len) };
    let (piece, rest) = elements.split_at(len.min(PIECE.div_ceil(size_of::<T>())));
    if !rest.is_empty() {
        tracer.pending.push(Visit { trace: trace_in_pieces::<T>, ..Visit::of(rest) });
    }
    if tracer.marks.reach(addresses_of(piece)) == Some(true) {
        tracer.each(piece);
    }
}

#[inline(always)]
fn addresses_of<T: ?Sized>(target: &T) -> Range<usize> {
    let start = ptr::from_ref(target).addr();
    start..start + size_of_val(target)
}

impl Tracer {
    pub(super) fn new() -> Self {
        let (marks, young, held, pending, opaque, long_slices, outside) = Default::default();
        Self { marks, young, held, work: 0, pending, opaque, long_slices, outside }
    }

    /// Traces elements that need no keeping themselves, such as registers.
    #[inline(always)]
    pub(crate) fn each<T: Trace>(&mut self, elements: &[T]) {
        self.work += size_of_val(elements);
        elements.iter().for_each(|element| element.trace(self));
    }

    /// Keeps a slice, and all that it leads to. It must stay valid until the collection ends.
    #[inline]
    pub(super) fn slice<T: Trace>(&mut self, elements: &[T]) {
        match size_of_val(elements) {
            0 => {}
            1..=PIECE => match self.reach(addresses_of(elements)) {
                _ if T::is_leaf() => {}
                Some(true) => self.pending.push(Visit::of(elements)),
                Some(false) => {}
                None => self.outside_slice(addresses_of(elements), Visit::of(elements)),
            },
            ..=SHORT_LEAF if T::is_leaf() => _ = self.reach(addresses_of(elements)),
            _ if T::is_leaf() => self.keep_opaque(elements),
            _ => self.long_slice(elements),
        }
    }

    /// Keeps a value whose type is not known. Unlike a slice it is traced each time, so its holder must be met only once.
    pub(super) fn dynamic<T: Trace + ?Sized>(&mut self, target: &T) {
        self.keep_opaque(target);
        target.trace(self);
    }

    /// Keeps memory and does not look into it, as for the spare room of a list.
    #[inline]
    pub(crate) fn keep_opaque<T: ?Sized>(&mut self, target: &T) {
        self.keep_addresses(addresses_of(target));
    }

    pub(super) fn keep_addresses(&mut self, addresses: Range<usize>) {
        if addresses.is_empty() || !self.is_in_heap(addresses.start) {
            return;
        }
        if addresses.len() <= PIECE || self.is_young(addresses.start) {
            self.opaque.push(addresses);
        }
    }

    /// Keeps an entry of the side table.
    pub(super) fn hold(&mut self, index: u32) {
        self.outside.refers_to_heap |= self.outside.is_being_traced;
        self.held.push(index);
    }

    /// Looks into one more thing that was reached, and returns whether there was one.
    #[inline]
    pub(super) fn step(&mut self) -> bool {
        let in_heap = self.pending.pop();
        let Some(visit) = in_heap.or_else(|| self.outside.pending.pop()) else { return false };
        self.outside.is_being_traced = in_heap.is_none();
        // SAFETY: it was reached during this collection, which has freed nothing yet.
        unsafe { visit.run(self) };
        self.outside.is_being_traced = false;
        true
    }

    /// Marks what is only to be kept. Call it when there is nothing left to look into.
    pub(super) fn mark_opaque(&mut self) {
        // Long ranges may overlap, as the suffixes of one string do. In order, no byte is marked twice.
        self.opaque.retain(|range| range.len() > PIECE || self.marks.reach(range.clone()).is_none());
        self.opaque.sort_unstable_by_key(|range| range.start);
        let mut marked_to = 0;
        for range in self.opaque.drain(..) {
            if range.end > marked_to {
                self.marks.reach(range.start.max(marked_to)..range.end);
                marked_to = range.end;
            }
        }
    }

    /// Makes ready for the next collection.
    pub(super) fn finish(&mut self) {
        if !self.long_slices.is_empty() {
            self.long_slices = HashSet::default();
        }
        if self.outside.refers_to_heap {
            self.outside = Outside::default();
        }
        self.young.clear();
        self.work = 0;
    }

    /// Gives the collection up, so that it keeps everything.
    #[cold]
    pub(super) fn abandon(&mut self) {
        self.pending.clear();
        self.held.clear();
        self.outside = Outside::default();
        self.opaque.extend(self.young.iter().map(|span| span.addresses()));
    }

    #[inline(always)]
    fn reach(&mut self, addresses: Range<usize>) -> Option<bool> {
        let was_condemned = self.marks.reach(addresses)?;
        self.outside.refers_to_heap |= self.outside.is_being_traced;
        Some(was_condemned)
    }

    fn is_in_heap(&mut self, address: usize) -> bool {
        let is_in_heap = self.marks.is_in_heap(address);
        self.outside.refers_to_heap |= is_in_heap && self.outside.is_being_traced;
        is_in_heap
    }

    fn is_young(&self, address: usize) -> bool {
        let at = self.young.partition_point(|span| span.addresses().end <= address);
        self.young.get(at).is_some_and(|span| span.addresses().contains(&address))
    }

    #[inline(never)]
    fn long_slice<T: Trace>(&mut self, elements: &[T]) {
        let addresses = addresses_of(elements);
        if !self.is_in_heap(addresses.start) {
            self.outside_slice(addresses, Visit::of(elements));
        } else if self.is_young(addresses.start) && self.long_slices.insert(addresses) {
            self.pending.push(Visit { trace: trace_in_pieces::<T>, ..Visit::of(elements) });
        }
    }

    #[inline(never)]
    fn outside_slice(&mut self, addresses: Range<usize>, visit: Visit) {
        if self.outside.seen.insert(addresses) {
            self.outside.pending.push(visit);
        }
    }
}

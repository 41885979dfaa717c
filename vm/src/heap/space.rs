//! Where new values go.
//!
//! Memory comes from the arena in large blocks, which are never given back during a render. An allocation moves a cursor
//! through a *window*: a hole that a collection left, or else a piece of a block that was never used. All that has been
//! handed out is listed as spans, in the order that it was handed out, so a region's memory is the end of that list.
#![allow(unsafe_code)]

use std::{
    alloc::Layout,
    cell::{Cell, RefCell},
    ptr::NonNull,
};

use bumpalo::Bump;
use smallvec::SmallVec;

use super::{
    holes::Holes,
    poison,
    span::{ALIGN, Span},
};

/// The most that a window takes at once. Between two windows, the heap looks at whether it is time to collect.
const LARGEST_WINDOW: usize = 32 << 10;
/// A smaller gap between survivors is not worth the work of reusing it.
pub(super) const SMALLEST_WINDOW: usize = 64;
/// A larger value that does not fit the window gets a place of its own, so that the rest of the window is not wasted.
const LARGEST_SMALL_VALUE: usize = 256;

pub(super) struct Space<'v> {
    pub arena: &'v Bump,
    /// The window. From `unlisted` to `cursor` it is handed out but not yet listed, and from there to `end` it is free.
    unlisted: Cell<usize>,
    cursor: Cell<NonNull<u8>>,
    end: Cell<usize>,
    /// How many spans are listed, and how many bytes they have.
    listed: Cell<Position>,
    /// How many bytes of the blocks have ever been used.
    touched: Cell<usize>,
    lists: RefCell<Lists>,
}

/// A point in the list of what was handed out.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    spans: usize,
    pub bytes: usize,
}

#[derive(Default)]
struct Lists {
    handed_out: SmallVec<[Span; 8]>,
    holes: Holes,
    blocks: SmallVec<[Span; 4]>,
    /// The end of each block that has never been used.
    untouched: SmallVec<[Span; 4]>,
}

impl<'v> Space<'v> {
    pub fn new(arena: &'v Bump) -> Self {
        let (nowhere, (listed, touched, lists)) = (Span::EMPTY.addresses().start, Default::default());
        let (unlisted, cursor, end) = (Cell::new(nowhere), Cell::new(Span::EMPTY.start), Cell::new(nowhere));
        Self { arena, unlisted, cursor, end, listed, touched, lists }
    }

    /// `size` bytes from the window, if it has that many.
    #[inline(always)]
    pub fn allocate_in_window(&self, size: usize) -> Option<NonNull<u8>> {
        let start = self.cursor.get();
        if size > self.end.get() - start.addr().get() {
            return None;
        }
        let size = (size + ALIGN - 1) & !(ALIGN - 1);
        // SAFETY: the room is a multiple of `ALIGN` too, so the result is within the window or at its end.
        self.cursor.set(unsafe { start.add(size) });
        poison::lift(Span { start, len: size });
        Some(start)
    }

    /// `size` bytes, a multiple of [`ALIGN`], that the window has no room for. `region` is where young memory starts.
    pub fn allocate_elsewhere(&self, size: usize, region: Position) -> Option<NonNull<u8>> {
        let lists = &mut *self.lists.borrow_mut();
        if size > LARGEST_SMALL_VALUE {
            let span = self.take(lists, size, size)?;
            self.list(lists, span, region);
            poison::lift(span);
            return Some(span.start);
        }
        let window = self.take(lists, size.max(SMALLEST_WINDOW), LARGEST_WINDOW)?;
        // What is left of the old window is listed too, so that a collection finds it unused.
        self.list(lists, self.in_window(self.unlisted.get(), self.end.get()), region);
        self.unlisted.set(window.addresses().start);
        self.cursor.set(window.start);
        self.end.set(window.addresses().end);
        self.allocate_in_window(size)
    }

    /// For a new region: returns where the list ends, and what the window has handed out since it was last listed.
    #[inline(always)]
    pub fn set_aside(&self) -> (Position, Span) {
        let cursor = self.cursor.get().addr().get();
        (self.listed.get(), self.in_window(self.unlisted.replace(cursor), cursor))
    }

    /// Gives what was set aside back to the region that starts at `region`. After a short call it still touches the window.
    #[inline(always)]
    pub fn take_up(&self, set_aside: Span, region: Position) {
        if set_aside.addresses().end == self.unlisted.get() {
            self.unlisted.set(set_aside.addresses().start);
        } else {
            self.keep(set_aside, region);
        }
    }

    /// Where the list ends.
    pub fn listed(&self) -> Position {
        self.listed.get()
    }

    /// How many bytes are handed out, not counting those from the window.
    #[inline(always)]
    pub fn listed_bytes(&self) -> usize {
        self.listed.get().bytes
    }

    /// How many bytes were handed out after `position`.
    #[inline(always)]
    pub fn bytes_since(&self, position: Position) -> usize {
        self.listed_bytes() - position.bytes + (self.cursor.get().addr().get() - self.unlisted.get())
    }

    #[inline(always)]
    pub fn touched_bytes(&self) -> usize {
        self.touched.get()
    }

    /// How many of the arena's bytes take memory: all that it has handed out, but for the window's room and the untouched
    /// ends of blocks.
    pub fn bytes_ever_used(&self) -> usize {
        // SAFETY: nothing is allocated while the iterator lives, and the chunks' bytes are not read.
        let handed_out: usize = unsafe { self.arena.iter_allocated_chunks_raw() }.map(|(_, len)| len).sum();
        let room = self.end.get() - self.cursor.get().addr().get();
        handed_out - room - self.lists.borrow().untouched.iter().map(|span| span.len).sum::<usize>()
    }

    /// Calls `visit` with each block after the first `known`.
    pub fn blocks_after(&self, known: usize, visit: impl FnMut(Span)) {
        self.lists.borrow().blocks[known..].iter().copied().for_each(visit);
    }

    /// Unlists the last span that was handed out after `position`. The caller must [`Space::keep`] or [`Space::free`] it.
    #[inline]
    pub fn unlist_last(&self, position: Position) -> Option<Span> {
        let cursor = self.cursor.get().addr().get();
        let unlisted = self.unlisted.replace(cursor);
        if unlisted != cursor {
            return Some(self.in_window(unlisted, cursor));
        }
        let Position { spans, bytes } = Some(self.listed.get()).filter(|listed| listed.spans > position.spans)?;
        let span = self.lists.borrow_mut().handed_out.pop()?;
        self.listed.set(Position { spans: spans - 1, bytes: bytes - span.len });
        Some(span)
    }

    /// Lists a span again, as part of the region that starts at `region`.
    #[inline(never)]
    pub fn keep(&self, span: Span, region: Position) {
        self.list(&mut self.lists.borrow_mut(), span, region);
    }

    /// Makes a span available to later allocations.
    ///
    /// # Safety
    /// It must come from [`Space::unlist_last`], with no allocation since, and nothing may use what it holds again.
    #[inline]
    pub unsafe fn free(&self, span: Span) {
        // SAFETY: as the caller promises.
        unsafe { poison::apply(span) };
        if span.addresses().end == self.cursor.get().addr().get() {
            self.unlisted.set(span.addresses().start);
            self.cursor.set(span.start);
        } else {
            self.lists.borrow_mut().holes.add(span);
        }
    }

    #[inline(always)]
    fn in_window(&self, start: usize, end: usize) -> Span {
        Span { start: self.cursor.get(), len: 0 }.part(start..end)
    }

    #[inline]
    fn list(&self, lists: &mut Lists, span: Span, region: Position) {
        let spans = &mut lists.handed_out;
        // A span that is not young must not grow, or the memory would count as old.
        if span.len > 0 && !spans[region.spans..].last_mut().is_some_and(|last| last.absorb(span)) {
            spans.push(span);
        }
        self.listed.set(Position { spans: spans.len(), bytes: self.listed_bytes() + span.len });
    }

    /// Finds at least `least` free bytes in a row, and takes up to `most`.
    fn take(&self, lists: &mut Lists, least: usize, most: usize) -> Option<Span> {
        if let Some(hole) = lists.holes.take(least, most) {
            return Some(hole);
        }
        let at = lists.untouched.iter().position(|rest| rest.len >= least).or_else(|| self.add_block(lists, least))?;
        let rest = &mut lists.untouched[at];
        let taken = rest.split_off_front(most.min(rest.len));
        if rest.len < SMALLEST_WINDOW {
            lists.untouched.remove(at);
        }
        self.touched.set(self.touched.get() + taken.len);
        Some(taken)
    }

    /// Returns its place among the untouched spans. Blocks grow with the arena, so there are never many.
    #[cold]
    fn add_block(&self, lists: &mut Lists, least: usize) -> Option<usize> {
        // A few bytes at its end stay unused, so that it does not touch another block.
        let (least, room) = (least.checked_add(ALIGN)?, self.arena.chunk_capacity());
        let wanted = (self.arena.allocated_bytes() / 2).max(LARGEST_WINDOW);
        let wanted = if room >= least { wanted.min(room) } else { wanted };
        let allocate = |len: usize| {
            let start = self.arena.try_alloc_layout(Layout::from_size_align(len, ALIGN).ok()?).ok()?;
            Some(Span { start, len: len - ALIGN })
        };
        let block = allocate(least.max(wanted / ALIGN * ALIGN)).or_else(|| allocate(least))?;
        prefer_huge_pages(block);
        lists.blocks.push(block);
        lists.untouched.push(block);
        Some(lists.untouched.len() - 1)
    }
}

impl Drop for Space<'_> {
    fn drop(&mut self) {
        self.blocks_after(0, poison::lift);
    }
}

/// Asks for huge pages behind a large block. Faulting in small ones takes as long as filling them.
#[cfg(target_os = "linux")]
fn prefer_huge_pages(block: Span) {
    const HUGE_PAGE: usize = 2 << 20;
    let (start, end) = (block.addresses().start.next_multiple_of(HUGE_PAGE), block.addresses().end);
    if start + HUGE_PAGE <= end {
        // SAFETY: those pages are the block's, and the advice changes no content.
        unsafe { libc::madvise(block.part(start..end).start.as_ptr().cast(), end - start, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages(_: Span) {}

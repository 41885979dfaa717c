//! A global allocator that tells a render how much memory it really has, and survives a refusal.
//!
//! A render counts what it asks for, but not what hash tables, spare capacity and other crates take besides. The
//! allocator sees all of that. A render stays on one thread, so a count for each thread is enough.
#![allow(unsafe_code)]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

use super::headroom;

thread_local! {
    /// What this thread has allocated less what it has freed. It wraps, and only differences mean anything.
    static BALANCE: Cell<usize> = const { Cell::new(0) };
}

/// An allocator that makes a render's memory limit hold for all that the render allocates, and turns the system's
/// refusal of a small allocation into the render's error. It passes the work on to `A`.
pub struct Metered<A = System>(pub A);

#[cfg(target_family = "wasm")]
impl<A> Metered<A> {
    /// All that is allocated, since there is only one thread.
    pub fn bytes_in_use(&self) -> usize {
        BALANCE.get()
    }
}

/// The calling thread's balance at one moment.
#[derive(Clone, Copy)]
pub(super) struct Reading(usize);

impl Reading {
    pub fn now() -> Self {
        Self(BALANCE.get())
    }

    /// Whether [`Metered`] is the global allocator, as far as this thread has seen.
    pub fn is_metered(self) -> bool {
        self.0 != 0
    }

    /// How much more the thread has allocated than freed since then.
    pub fn growth(self) -> usize {
        BALANCE.get().wrapping_sub(self.0).cast_signed().try_into().unwrap_or(0)
    }
}

/// Runs `work`, whose allocations belong to the process and not to the render that happens to make them.
pub(super) fn unmetered<T>(work: impl FnOnce() -> T) -> T {
    let balance = BALANCE.get();
    let result = work();
    BALANCE.set(balance);
    result
}

/// Runs `allocate`, which trades a block of `old_size` for one of `size`, and runs it again if room can be made.
#[inline(always)]
fn metered(old_size: usize, size: usize, allocate: impl Fn() -> *mut u8) -> *mut u8 {
    let mut block = allocate();
    if block.is_null() {
        block = headroom::retry(size, &allocate);
        if block.is_null() {
            return block;
        }
    }
    BALANCE.set(BALANCE.get().wrapping_add(size).wrapping_sub(old_size));
    block
}

// SAFETY: each call goes to `A` with its own arguments, and only a call that failed, and so changed nothing, is repeated.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Metered<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        metered(0, layout.size(), || unsafe { self.0.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        metered(0, layout.size(), || unsafe { self.0.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        metered(layout.size(), size, || unsafe { self.0.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        BALANCE.set(BALANCE.get().wrapping_sub(layout.size()));
        // SAFETY: as above.
        unsafe { self.0.dealloc(block, layout) }
    }
}

//! Counts a thread's allocations: a measure of work and of memory that does not depend on the clock.
#![allow(unsafe_code)]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

#[derive(Clone, Copy, Default)]
pub struct Allocations {
    pub count: isize,
    /// Those that were made, less those that were freed.
    pub kept_count: isize,
}

thread_local! {
    static SO_FAR: Cell<Allocations> = const { Cell::new(Allocations { count: 0, kept_count: 0 }) };
}

pub fn during(work: impl FnOnce()) -> Allocations {
    SO_FAR.take();
    work();
    SO_FAR.take()
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call goes to `System` with its own arguments.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        SO_FAR.with(|it| it.update(|it| Allocations { count: it.count + 1, kept_count: it.kept_count + 1 }));
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        SO_FAR.with(|it| it.update(|it| Allocations { kept_count: it.kept_count - 1, ..it }));
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

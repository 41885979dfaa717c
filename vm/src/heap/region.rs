//! Regions, and collecting one.
//!
//! Rust code holds plain references into the heap, which no collector can see. So each call from Rust into a template
//! opens a *region*, and only the innermost region is ever collected: whatever existed when the call was made stays as
//! it is until the call returns. Within the region, the roots are all known:
//!
//! - the registers of its calls, or at its end its result;
//! - the nodes that are still being built;
//! - the older places that the write barrier has remembered.
//!
//! When a region ends, what is left of it becomes part of the region around it.
#![allow(unsafe_code)]

use std::cell::Cell;

use super::{Age, Collecting, Trace, Tracer, collect::Generations, space::Position, span::Span};
use crate::{Result, Vm, build, interpreter::Activation};

/// A region that ends with no more than this is kept whole, if any of it may be needed.
const NOT_WORTH_TRACING: usize = if cfg!(debug_assertions) { 0 } else { 256 };

/// The memory that the next collection covers: the innermost region, or only its young generation. This is all that
/// allocation and the write barrier need to know.
#[derive(Clone, Copy)]
pub(super) struct Young {
    pub start: Position,
    /// What has this age, or an earlier one, is not young.
    pub opened_at: Age,
    /// Likewise for what is older than the whole region.
    pub region_opened_at: Age,
    /// It is collected once the heap has this many bytes in use.
    pub due_at: usize,
    /// Where its remembered places start, and how many there were when repeats were last removed.
    pub first_remembered: usize,
    pub distinct_remembered: usize,
}

/// An open region: how things stood when it was opened. Dropping it closes it.
pub(crate) struct Region<'a, 'v> {
    pub(super) vm: &'a Vm<'v>,
    outer: Young,
    /// What the outer region has taken from the window and not listed yet.
    outer_unlisted: Span,
    /// Traces the variables of a loop in Rust that runs in the region.
    pub(super) own_roots: Option<&'a dyn Fn(&mut Tracer)>,
    /// The activation that was on top. The region's own calls are above it.
    pub floor: &'v Activation<'v>,
    pub(super) building: build::Mark,
    pub(super) older_held: usize,
    escapes: u64,
    /// `None` while all of the region is young.
    pub(super) generations: Cell<Option<Generations>>,
}

impl Young {
    /// For what Rust code makes outside any call. It is never collected.
    pub fn outermost() -> Self {
        Self::new(Position::default(), Age::OLDEST, usize::MAX, 0)
    }

    /// All of a new region.
    #[inline(always)]
    pub fn new(start: Position, opened_at: Age, due_at: usize, first_remembered: usize) -> Self {
        Self { start, opened_at, region_opened_at: opened_at, due_at, first_remembered, distinct_remembered: 0 }
    }
}

impl<'v> Vm<'v> {
    /// Changes how often the VM collects. This is for tests.
    pub fn set_collecting(&self, collecting: Collecting) {
        self.heap.pace.set(collecting);
    }

    /// Whether the innermost region has allocated enough to be collected.
    #[inline(always)]
    pub(crate) fn is_collection_due(&self) -> bool {
        self.heap.is_due.get()
    }

    /// Does `work` in a new region, and then frees what its result does not need. A failure leaves the calls and the
    /// unfinished nodes as they were, since the caller may catch it.
    ///
    /// # Safety
    /// `work` must not leave a reference to what it allocates anywhere but in its result or behind the write barrier.
    #[inline(always)]
    pub(crate) unsafe fn in_region<T: Trace>(&self, work: impl FnOnce(&Region<'_, 'v>) -> Result<T>) -> Result<T> {
        let region = Region::open(self, None);
        let result = work(&region);
        region.end_call(&result);
        let heap = &self.heap;
        if heap.space.touched_bytes() < heap.pace.first_wait.get() || self.is_in_doubt() {
            return result;
        }
        region.join_generations();
        let size = heap.space.bytes_since(heap.young.get().start);
        if size > 0 && result.is_self_contained() && heap.escapes.get() == region.escapes {
            // SAFETY: neither of the ways that the caller allows leads into the region.
            unsafe { region.free_all() };
        } else if size > NOT_WORTH_TRACING {
            // SAFETY: as the caller promises.
            unsafe { region.collect_all(&|tracer| result.trace(tracer)) };
        }
        result
    }
}

impl<'a, 'v> Region<'a, 'v> {
    #[inline(always)]
    pub(super) fn open(vm: &'a Vm<'v>, own_roots: Option<&'a dyn Fn(&mut Tracer)>) -> Self {
        let (heap, outer) = (&vm.heap, vm.heap.young.get());
        let ((start, outer_unlisted), wait) = (heap.space.set_aside(), heap.pace.first_wait.get());
        let (due_at, first_remembered) = (start.bytes.saturating_add(wait), heap.remembered.borrow().len());
        heap.young.set(Young::new(start, vm.end_age(), due_at, first_remembered));
        heap.is_due.set(wait == 0);
        let (floor, building) = (vm.stack.top.get(), vm.building_mark());
        let (older_held, escapes) = (heap.held.count(), heap.escapes.get());
        Self {
            vm,
            outer,
            outer_unlisted,
            own_roots,
            floor,
            building,
            older_held,
            escapes,
            generations: Cell::new(None),
        }
    }

    /// Puts the calls back as they were, and after a failure the unfinished nodes too.
    #[inline(always)]
    pub(super) fn end_call<T>(&self, result: &Result<T>) {
        self.vm.stack.top.set(self.floor);
        if result.is_err() {
            self.vm.abandon_building(self.building);
        }
    }

    /// Frees the whole region, with no tracing.
    ///
    /// # Safety
    /// It must be the innermost and all young, and nothing may use its memory again.
    #[inline(never)]
    unsafe fn free_all(&self) {
        let (vm, heap) = (self.vm, &self.vm.heap);
        vm.stack.clear_finished_calls();
        if heap.held.count() > self.older_held {
            heap.held.set_condemned(self.older_held, true);
            heap.held.sweep(self.older_held);
        }
        while let Some(span) = heap.space.unlist_last(heap.young.get().start) {
            // SAFETY: as the caller promises.
            unsafe { self.free(span) };
        }
    }

    /// # Safety
    /// As for `Space::free`.
    #[inline]
    pub(super) unsafe fn free(&self, span: Span) {
        self.vm.heap.forget(span.addresses());
        self.vm.forget_lineages(span.addresses());
        // SAFETY: as the caller promises, and no table knows the span any more.
        unsafe { self.vm.heap.space.free(span) };
    }
}

impl Drop for Region<'_, '_> {
    #[inline(always)]
    fn drop(&mut self) {
        let heap = &self.vm.heap;
        self.vm.stack.top.set(self.floor);
        heap.space.take_up(self.outer_unlisted, self.outer.start);
        heap.young.set(self.outer);
        heap.update_due();
        if heap.escapes.get() != self.escapes {
            self.vm.tidy_remembered_if_long();
        }
    }
}

//! The write barrier: the one way to change what exists already.
//!
//! A collection looks only into young memory. So when something in an outer region, or in the old generation, is given
//! a reference, its place is *remembered* and counts as a root.
#![allow(unsafe_code)]

use std::{
    cell::Cell,
    ops::{Deref, DerefMut},
    slice,
};

use ytt_yaml::{Bytes, Slice};

use super::{Trace, Tracer, pace::LEAST_WAIT, region::Young, tracer::Visit};
use crate::{
    Cells, Value, Vm,
    value::{Fresh, Readable},
};

/// Repeats are removed from the remembered places once a region has twice as many as before, and this many more.
/// A collection of the young generation mostly comes first, and drops them for less.
const REMEMBERED_BEFORE_TIDYING: usize = LEAST_WAIT / 64;

/// When something that can change was made: how many regions and generations had begun by then.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Age(pub(super) u32);

impl Age {
    pub const OLDEST: Self = Self(0);
}

/// A place that may refer to younger memory, and an age that is no later than its own.
pub(super) struct Remembered {
    pub place: Visit,
    pub age: Age,
}

/// One value in the heap: an element of a list or tuple, half of a dict's entry, a field, a variable. Through a shared
/// reference it can only be read.
#[derive(Clone)]
#[repr(transparent)]
pub struct ValueCell<'v>(Cell<Value<'v>>);

/// Cells that were just allocated. Nothing else has seen them, so they are filled with no barrier.
pub struct NewCells<'v>(pub(crate) &'v mut [ValueCell<'v>]);

/// A place that can be changed through a shared reference, as a `Cell` can, and that the collector can look into.
#[derive(Default)]
pub struct Holder<T>(Cell<T>);

impl<'v> Vm<'v> {
    #[inline(always)]
    pub(crate) fn now(&self) -> Age {
        self.heap.clock.get()
    }

    /// Makes all that exists older than what is made from now on, and returns the last age that it can have.
    #[inline(always)]
    pub(super) fn end_age(&self) -> Age {
        // Should the clock ever stop at its end, everything counts as old, which is only slower.
        self.heap.clock.replace(Age(self.now().0.saturating_add(1)))
    }

    /// An age that is no later than that of anything in the innermost region.
    pub(crate) fn start_of_region(&self) -> Age {
        Age(self.heap.young.get().region_opened_at.0.saturating_add(1))
    }

    /// Sets a cell of a list, dict or struct. `age` must be no later than the cell's allocation.
    #[inline(always)]
    pub(crate) fn store(&self, age: Age, cell: &ValueCell<'v>, value: &impl Readable<'v>) {
        cell.0.copy(value);
        if self.is_old(age) && !cell.get().is_self_contained() {
            self.remember(age, slice::from_ref(cell));
        }
    }

    /// Announces that a list, dict or struct in the heap has been given a new buffer.
    #[inline(always)]
    pub(crate) fn buffer_changed(&self, age: Age, owner: &impl Trace) {
        if self.is_old(age) {
            self.remember(age, slice::from_ref(owner));
        }
    }

    #[inline(always)]
    fn is_old(&self, age: Age) -> bool {
        age <= self.heap.young.get().opened_at
    }

    /// `places` must be in the heap, or last as long as the VM.
    #[inline(never)]
    pub(super) fn remember<T: Trace>(&self, age: Age, places: &[T]) {
        let heap = &self.heap;
        self.note_escape();
        heap.remembered.borrow_mut().push(Remembered { place: Visit::of(places), age });
        // The entry takes memory too, which a collection gives back.
        heap.young.update(|young| Young { due_at: young.due_at.saturating_sub(size_of::<Remembered>()), ..young });
        heap.update_due();
        self.tidy_remembered_if_long();
    }

    /// Announces that something which outlasts the innermost region may now refer into it.
    pub(crate) fn note_escape(&self) {
        self.heap.escapes.update(|count| count + 1);
    }

    /// A loop may set one place again and again.
    #[inline]
    pub(super) fn tidy_remembered_if_long(&self) {
        let Young { first_remembered, distinct_remembered, .. } = self.heap.young.get();
        let count = self.heap.remembered.borrow().len() - first_remembered;
        if count >= 2 * distinct_remembered + REMEMBERED_BEFORE_TIDYING {
            self.tidy_remembered();
        }
    }

    #[cold]
    fn tidy_remembered(&self) {
        let (mut all, young) = (self.heap.remembered.borrow_mut(), self.heap.young.get());
        let mut own = all.split_off(young.first_remembered);
        own.sort_by_key(|it| it.place.addresses());
        own.dedup_by_key(|it| it.place.addresses());
        self.heap.young.set(Young { distinct_remembered: own.len(), ..young });
        all.append(&mut own);
    }
}

impl<'v> ValueCell<'v> {
    #[inline(always)]
    pub const fn new(value: Value<'v>) -> Self {
        Self(Cell::new(value))
    }

    #[inline(always)]
    pub fn get(&self) -> Value<'v> {
        self.0.get()
    }

    #[inline(always)]
    pub fn set(&mut self, value: Value<'v>) {
        self.0.store(&value);
    }

    // As the methods of `Fresh`:

    #[inline(always)]
    pub(crate) fn load(&self) -> Value<'v> {
        self.0.load()
    }

    #[inline(always)]
    pub(crate) fn copy(&mut self, source: &impl Readable<'v>) {
        self.0.copy(source);
    }

    #[inline(always)]
    pub(crate) fn set_string(&mut self, bytes: Bytes<'v>) {
        self.0.set_string(bytes);
    }

    #[inline(always)]
    pub(crate) fn set_tuple(&mut self, cells: Cells<'v>) {
        self.0.set_tuple(cells);
    }

    /// Registers, to be read as arguments are.
    #[inline(always)]
    pub(crate) fn read_only<'a>(registers: &'a [Cell<Value<'v>>]) -> &'a [Self] {
        // SAFETY: the two types have one layout, and both allow changes through other references.
        unsafe { slice::from_raw_parts(registers.as_ptr().cast(), registers.len()) }
    }

    /// The cell, to be set with no barrier.
    ///
    /// # Safety
    /// It must have been allocated in the innermost region, and be among the roots of each collection of that.
    #[inline(always)]
    pub(crate) unsafe fn without_barrier(&self) -> &Cell<Value<'v>> {
        &self.0
    }
}

impl<'v> NewCells<'v> {
    /// The cells, which from now on can only be read.
    #[inline(always)]
    pub fn finish(self) -> Cells<'v> {
        self.0
    }

    #[inline(always)]
    pub fn into_tuple(self) -> Value<'v> {
        Value::Tuple(Slice::new(self.0))
    }
}

impl<'v> Deref for NewCells<'v> {
    type Target = [ValueCell<'v>];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        self.0
    }
}

impl DerefMut for NewCells<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.0
    }
}

impl<T: Trace + Copy> Holder<T> {
    pub fn new(value: T) -> Self {
        Self(Cell::new(value))
    }

    pub fn get(&self) -> T {
        self.0.get()
    }

    pub fn set<'v>(&'v self, vm: &Vm<'v>, value: T) {
        self.0.set(value);
        vm.remember(Age::OLDEST, slice::from_ref(self));
    }
}

// SAFETY: its value is traced, and only `Vm::store` sets one that may be old.
unsafe impl Trace for ValueCell<'_> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        self.get().trace(tracer);
    }
}

// SAFETY: its value is traced, and `set` remembers it.
unsafe impl<T: Trace + Copy> Trace for Holder<T> {
    fn trace(&self, tracer: &mut Tracer) {
        Trace::trace(&self.get(), tracer);
    }
}

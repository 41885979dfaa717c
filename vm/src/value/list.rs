//! Lists.
//!
//! `xs + [x]` hands the spare room of `xs` to the result, so that doing it in a loop is linear. The two then share
//! their first elements, and either copies them before it changes one.

use std::cell::Cell;

use ytt_yaml::Slice;

use super::{Guard, Readable};
use crate::{Cells, Result, Trace, Tracer, Value, ValueCell, Vm, heap::Age};

/// Shorter lists are cheaper to copy than to share.
const WORTH_SHARING: usize = 16;

pub struct List<'v> {
    buffer: Cell<Slice<'v, ValueCell<'v>>>,
    len: Cell<u32>,
    pub(crate) guard: Guard,
    shared: Cell<bool>,
    /// It shows an array among the data values.
    is_of_view: bool,
    /// That of the list, or of its buffer if that is older.
    age: Age,
}

impl<'v> Vm<'v> {
    /// An empty list with room for `capacity` elements.
    pub(crate) fn list_with_room(&self, capacity: usize) -> Result<&'v List<'v>> {
        let buffer = self.cells_of(capacity, Value::None)?.finish();
        Ok(self.alloc(List { len: Cell::new(0), ..List::new(buffer, self.now()) }))
    }
}

impl<'v> List<'v> {
    #[inline]
    pub(crate) fn new(cells: Cells<'v>, age: Age) -> Self {
        let (buffer, len) = (Cell::new(Slice::new(cells)), Cell::new(cells.len() as u32));
        Self { buffer, len, guard: Guard::default(), shared: Cell::new(false), is_of_view: false, age }
    }

    /// It has no spare room, so its first change goes through [`List::check`].
    pub(crate) fn of_view(cells: Cells<'v>, age: Age) -> Self {
        Self { is_of_view: true, ..Self::new(cells, age) }
    }

    /// Fails unless the list may change.
    #[inline]
    fn check(&self, vm: &Vm<'v>, action: &str) -> Result<()> {
        if self.is_of_view {
            vm.views.may_have_changed.set(true);
        }
        self.guard.check(action, "list")
    }

    /// The spare room may hold leftovers, so it is kept but not looked into.
    #[inline]
    pub(crate) fn trace_buffer(&self, tracer: &mut Tracer) {
        let (items, room) = self.buffer.get().get().split_at(self.len.get() as usize);
        Trace::trace(&items, tracer);
        tracer.keep_opaque(room);
    }

    /// The elements as they are now.
    #[inline]
    pub fn items(&self) -> Cells<'v> {
        &self.buffer.get().get()[..self.len.get() as usize]
    }

    /// Makes the list ready to be changed in place, and returns its elements. `action` words the refusal, as in
    /// `remove from`.
    pub(crate) fn edit(&self, vm: &Vm<'v>, action: &str) -> Result<Cells<'v>> {
        self.check(vm, action)?;
        if self.shared.get() {
            self.move_to_buffer(vm, self.items().len())?;
        }
        Ok(self.items())
    }

    /// Sets an element. Call [`List::edit`] first.
    #[inline(always)]
    pub(crate) fn set(&self, vm: &Vm<'v>, at: usize, value: &impl Readable<'v>) {
        vm.store(self.age, &self.items()[at], value);
    }

    /// Drops the elements from `len` on. Call [`List::edit`] first.
    pub(crate) fn truncate(&self, len: usize) {
        self.len.set(self.len.get().min(len as u32));
    }

    /// Drops the first element, which must exist. Call [`List::edit`] first.
    pub(crate) fn drop_first(&self) {
        self.buffer.set(Slice::new(&self.buffer.get().get()[1..]));
        self.len.set(self.len.get() - 1);
    }

    #[inline]
    pub(crate) fn push(&self, vm: &Vm<'v>, value: Value<'v>) -> Result<()> {
        self.check(vm, "append to")?;
        self.push_unchecked(vm, &value)
    }

    /// Appends if that is allowed and needs no new buffer, and returns whether it did.
    #[inline(always)]
    pub(crate) fn push_if_room(&self, vm: &Vm<'v>, value: &impl Readable<'v>) -> bool {
        let spare = self.buffer.get().get().get(self.len.get() as usize).filter(|_| self.guard.is_open());
        let Some(cell) = spare else { return false };
        self.len.set(self.len.get() + 1);
        vm.store(self.age, cell, value);
        true
    }

    /// Appends to a list that is known to be open, such as one that is still being made.
    #[inline(always)]
    pub(crate) fn push_unchecked(&self, vm: &Vm<'v>, value: &impl Readable<'v>) -> Result<()> {
        let len = self.len.get() as usize;
        if len == self.buffer.get().len() {
            self.move_to_buffer(vm, (2 * len).max(4))?;
        }
        self.len.set(len as u32 + 1);
        vm.store(self.age, &self.buffer.get().get()[len], value);
        Ok(())
    }

    /// Appends what `iterable` yields, which may be this list. `action` words the refusal, as in `extend`.
    pub(crate) fn extend(&self, vm: &Vm<'v>, iterable: Value<'v>, action: &str) -> Result<()> {
        self.check(vm, action)?;
        match iterable.as_cells() {
            Some(cells) => self.append_cells(vm, cells),
            None => self.append_cells(vm, &vm.collect(iterable)?),
        }
    }

    /// `self + other`
    pub(crate) fn concat(&self, vm: &Vm<'v>, other: Cells<'v>) -> Result<Value<'v>> {
        let items = self.items();
        let len = items.len() + other.len();
        let shares = len <= self.buffer.get().len() && items.len() >= WORTH_SHARING;
        let joined = vm.alloc(List::new(items, if shares { self.age } else { vm.now() }));
        if shares {
            joined.buffer.set(self.buffer.replace(Slice::new(items)));
            joined.shared.set(true);
            self.shared.set(true);
        } else {
            joined.move_to_buffer(vm, if items.len() >= WORTH_SHARING { len + items.len() / 2 } else { len })?;
        }
        joined.append_cells(vm, other)?;
        Ok(Value::List(joined))
    }

    /// `self[range]`, which shares the elements if it has most of them, so that `xs = xs[1:]` in a loop is linear.
    pub(crate) fn part(&self, vm: &Vm<'v>, range: std::ops::Range<usize>) -> Result<Value<'v>> {
        let cells = &self.items()[range];
        if cells.len() < WORTH_SHARING.max(self.items().len() / 2) {
            return Ok(vm.list_from(vm.copy_cells(cells)?));
        }
        self.shared.set(true);
        Ok(Value::List(vm.alloc(Self { shared: Cell::new(true), ..Self::new(cells, self.age) })))
    }

    fn append_cells(&self, vm: &Vm<'v>, cells: &[ValueCell<'v>]) -> Result<()> {
        vm.charge_bytes(size_of_val(cells))?;
        let old_len = self.len.get() as usize;
        let len = old_len + cells.len();
        if len > self.buffer.get().len() {
            self.move_to_buffer(vm, len.max(2 * old_len))?;
        }
        for (to, from) in self.buffer.get()[old_len..].iter().zip(cells) {
            vm.store(self.age, to, from);
        }
        self.len.set(len as u32);
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn move_to_buffer(&self, vm: &Vm<'v>, capacity: usize) -> Result<()> {
        let items = self.items();
        let mut buffer = vm.cells_of(capacity, Value::None)?;
        buffer.iter_mut().zip(items).for_each(|(to, from)| *to = from.clone());
        self.buffer.set(Slice::new(buffer.finish()));
        vm.buffer_changed(self.age, self);
        self.shared.set(false);
        Ok(())
    }
}

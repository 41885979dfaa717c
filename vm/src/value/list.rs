//! Lists.
//!
//! `xs + [x]` hands the spare room of `xs` to the result, so that doing it in a loop is linear. The two then share
//! their first elements, and either copies them before it changes one.

use std::cell::Cell;

use ytt_yaml::Slice;

use super::{Fresh, Guard};
use crate::{Cells, Result, Value, Vm, heap::Mover};

/// Shorter lists are cheaper to copy than to share.
const WORTH_SHARING: usize = 16;

pub struct List<'v> {
    buffer: Cell<Slice<'v, Cell<Value<'v>>>>,
    len: Cell<u32>,
    pub(crate) guard: Guard,
    shared: Cell<bool>,
}

impl<'v> List<'v> {
    #[inline]
    pub(crate) fn new(cells: Cells<'v>) -> Self {
        let (buffer, len) = (Cell::new(Slice::new(cells)), Cell::new(cells.len() as u32));
        Self { buffer, len, guard: Guard::default(), shared: Cell::new(false) }
    }

    pub(crate) fn copied_by(&self, mover: &mut Mover<'v>) -> Option<Self> {
        Some(Self { guard: self.guard.clone(), ..Self::new(mover.copy(self.items())?) })
    }

    /// The elements as they are now, for reading only.
    #[inline]
    pub fn items(&self) -> Cells<'v> {
        &self.buffer.get().get()[..self.len.get() as usize]
    }

    #[inline]
    fn open(&self, vm: &Vm<'v>, action: &str) -> Result<()> {
        vm.writing(self);
        self.guard.check(action, "list")
    }

    /// The elements, to be changed in place. `action` words the refusal, as in `remove from`.
    pub(crate) fn edit(&self, vm: &Vm<'v>, action: &str) -> Result<Cells<'v>> {
        self.open(vm, action)?;
        if self.shared.get() {
            self.move_to_buffer(vm, self.items().len())?;
        }
        Ok(self.items())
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
        self.open(vm, "append to")?;
        self.new_cell(|capacity| self.move_to_buffer(vm, capacity)).map(|cell| cell.store(&value))
    }

    /// Appends if that is allowed and needs no new buffer, and returns whether it did.
    #[inline(always)]
    pub(crate) fn push_if_room(&self, vm: &Vm<'v>, value: &Cell<Value<'v>>) -> bool {
        let spare = self.buffer.get().get().get(self.len.get() as usize).filter(|_| self.guard.is_open());
        let Some(cell) = spare else { return false };
        vm.writing(self);
        cell.copy(value);
        self.len.set(self.len.get() + 1);
        true
    }

    /// Appends to a list that is still being made. Nothing else has seen it, so a buffer that it outgrows can be reused.
    #[inline(always)]
    pub(crate) fn push_unseen(&self, vm: &Vm<'v>, value: &Cell<Value<'v>>) -> Result<()> {
        self.new_cell(|capacity| self.swap_buffer(vm, capacity.next_power_of_two())).map(|cell| cell.copy(value))
    }

    #[inline(always)]
    fn new_cell(&self, grow: impl FnOnce(usize) -> Result<()>) -> Result<&'v Cell<Value<'v>>> {
        let len = self.len.get() as usize;
        if len == self.buffer.get().len() {
            grow((2 * len).max(4))?;
        }
        self.len.set(len as u32 + 1);
        Ok(&self.buffer.get().get()[len])
    }

    #[inline(never)]
    fn swap_buffer(&self, vm: &Vm<'v>, capacity: usize) -> Result<()> {
        let old = self.items();
        let spare = |size: usize| vm.outgrown.get(size.trailing_zeros() as usize).filter(|_| size.is_power_of_two());
        let buffer = spare(capacity).and_then(Cell::take).map_or_else(|| vm.cells_of(capacity, Value::None), Ok)?;
        vm.writing(buffer);
        buffer.iter().zip(old).for_each(|(to, from)| to.set(from.get()));
        self.buffer.set(Slice::new(buffer));
        spare(old.len()).inspect(|spare| spare.set(Some(old)));
        Ok(())
    }

    /// Appends what `iterable` yields, which may be this list. `action` words the refusal, as in `extend`.
    pub(crate) fn extend(&self, vm: &Vm<'v>, iterable: Value<'v>, action: &str) -> Result<()> {
        self.open(vm, action)?;
        match iterable.as_cells() {
            Some(cells) => self.append_cells(vm, cells),
            None => self.append_cells(vm, vm.collect(iterable)?),
        }
    }

    /// `self + other`
    pub(crate) fn concat(&self, vm: &Vm<'v>, other: Cells<'v>) -> Result<Value<'v>> {
        let items = self.items();
        let joined = vm.alloc(List::new(items));
        let len = items.len() + other.len();
        if len <= self.buffer.get().len() && items.len() >= WORTH_SHARING {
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
        Ok(Value::List(vm.alloc(Self { shared: Cell::new(true), ..Self::new(cells) })))
    }

    fn append_cells(&self, vm: &Vm<'v>, cells: Cells<'v>) -> Result<()> {
        vm.charge_bytes(size_of_val(cells))?;
        let old_len = self.len.get() as usize;
        let len = old_len + cells.len();
        if len > self.buffer.get().len() {
            self.move_to_buffer(vm, len.max(2 * old_len))?;
        }
        for (to, from) in self.buffer.get()[old_len..].iter().zip(cells) {
            to.set(from.get());
        }
        self.len.set(len as u32);
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn move_to_buffer(&self, vm: &Vm<'v>, capacity: usize) -> Result<()> {
        let items = self.items();
        let buffer = vm.cells_of(capacity, Value::None)?;
        buffer.iter().zip(items).for_each(|(to, from)| to.set(from.get()));
        self.buffer.set(Slice::new(buffer));
        self.shared.set(false);
        Ok(())
    }
}

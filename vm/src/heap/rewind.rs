//! Taking back what the turns of a loop allocated, but for what can still be reached.
//!
//! A loop puts a mark in the arena. What is allocated after that is young, and can only be reached from a root (a
//! variable that outlives a turn, or a held value) or from something older that was written to. Every such
//! write erases the mark. If it is still there at the end of a later turn, what the roots need is copied aside, the
//! arena goes back to the mark, and the copy moves in there.
//!
//! Whatever stores a reference in memory that exists already must call [`Vm::writing`] or [`Vm::keep_everything`].
//! Debug builds rewind as soon as they can and overwrite what they take back, so that tests notice one that does not.
#![allow(unsafe_code)]

use std::{
    cell::{Cell, RefCell},
    ops::Range,
    ptr,
};

use smallvec::SmallVec;

use super::Mover;
use crate::{Cells, Value, Vm};

/// The fewest bytes between two attempts: enough to pay for one, and few enough to stay in the processor's cache.
const STRIDE: usize = if cfg!(debug_assertions) { 1 } else { 16 << 10 };
/// Each byte that is copied must free this many.
const GAIN: usize = 4;
/// How many bytes pay for looking at one slot of a table.
const BYTES_PER_SLOT: usize = 16;
/// How many attempts that fail may look at each byte, however many loops it was allocated in.
const MOST_FAILURES: usize = 16;

pub(crate) type Roots<'v> = SmallVec<[&'v Cell<Value<'v>>; 8]>;

/// The arena grows downwards, so what is younger than a mark lies below it, in the same chunk.
pub(crate) struct Marks {
    /// Oldest first.
    addresses: RefCell<Vec<usize>>,
    /// Where the chunk that they are in starts.
    floor: Cell<usize>,
    /// How far above the floor the last one is. If there is none, everything counts as young.
    young: Cell<usize>,
    /// How many young bytes the attempts that failed have tried for, less what freed bytes have paid off.
    wasted: Cell<usize>,
}

impl Marks {
    pub fn new() -> Self {
        Self { addresses: RefCell::default(), floor: Cell::new(0), young: Cell::new(usize::MAX), wasted: Cell::new(0) }
    }

    /// Whether `mark` is still there. If not, there is a new one at the end of `unused`, the chunk's free part.
    fn confirm_or_add(&self, mark: usize, unused: Range<usize>) -> bool {
        if self.floor.get() != unused.start {
            self.erase_after(0);
            self.floor.set(unused.start);
        }
        let is_there = self.erase_after(mark - 1) == Some(mark);
        if !is_there {
            self.addresses.borrow_mut().push(unused.end);
            self.young.set(unused.len());
        }
        is_there
    }

    /// Erases the marks that are younger than what lies at `address`, and returns the last one that is left.
    #[inline(never)]
    fn erase_after(&self, address: usize) -> Option<usize> {
        let (mut addresses, floor) = (self.addresses.borrow_mut(), self.floor.get());
        while addresses.pop_if(|mark| !(floor..*mark).contains(&address)).is_some() {}
        self.young.set(addresses.last().map_or(usize::MAX, |mark| mark - floor));
        addresses.last().copied()
    }
}

impl<'v> Vm<'v> {
    /// Announces that `target` is about to be given a reference.
    #[inline(always)]
    pub(crate) fn writing<T: ?Sized>(&self, target: &T) {
        let address = ptr::from_ref(target).addr();
        if address.wrapping_sub(self.marks.floor.get()) >= self.marks.young.get() {
            self.marks.erase_after(address);
        }
    }

    /// Announces that something outside the arena, or of an unknown age, is about to be given a reference.
    #[inline(always)]
    pub(crate) fn keep_everything(&self) {
        if self.marks.young.get() != usize::MAX {
            self.marks.erase_after(0);
        }
    }

    /// Ends a turn of a loop. `state` is its mark, which starts as `None`, and how many bytes to let go by.
    ///
    /// # Safety
    /// Of the registers and globals that the loop sets, only `roots` may be read before they are set again.
    #[inline(always)]
    pub(crate) unsafe fn end_turn(&self, state: Cells<'v>, roots: impl FnOnce() -> Roots<'v>) {
        let top = self.arena_top().addr();
        let (mark, wait) = match (state[0].get(), state[1].get()) {
            (Value::Int(mark), Value::Int(wait)) if (mark as usize).wrapping_sub(top) < wait as usize => return,
            // SAFETY: as the caller promises.
            (Value::Int(mark), Value::Int(wait)) => unsafe { self.rewind(mark as usize, wait as usize, roots) },
            _ => (top, STRIDE),
        };
        state[0].set(Value::Int(mark as i64));
        state[1].set(Value::Int(wait as i64));
    }

    /// Goes back to `mark` if that pays, or makes a new one if it is gone. Returns the loop's next state.
    ///
    /// # Safety
    /// As for [`Vm::end_turn`]. The arena was at `mark` when this run of the loop ended an earlier turn.
    #[inline(never)]
    unsafe fn rewind(&self, mark: usize, wait: usize, roots: impl FnOnce() -> Roots<'v>) -> (usize, usize) {
        let (top, capacity) = (self.arena_top().addr(), self.arena.chunk_capacity());
        self.outgrown.iter().for_each(|spare| spare.set(None));
        if !self.marks.confirm_or_add(mark, top - capacity..top) {
            return (top, wait);
        }
        let (young, later) = (top..mark, (mark, 2 * (mark - top)));
        let slots = self.ropes.borrow().capacity() + self.key_indexes.borrow().capacity() + self.held.borrow().len();
        let allowance = MOST_FAILURES * (self.arena.allocated_bytes() - capacity);
        let effort = young.len().min(allowance.saturating_sub(self.marks.wasted.get()));
        if effort < slots * BYTES_PER_SLOT {
            return later;
        }
        let roots = roots();
        let mut values: SmallVec<[Value<'v>; 8]> = roots.iter().map(|root| root.get()).collect();
        values.extend_from_slice(&self.held.borrow());
        let mut move_from = |from, room| {
            let mut mover = Mover::new(self.arena, from, room);
            values.iter_mut().try_for_each(|value| mover.value(*value).map(|moved| *value = moved))
        };
        if move_from(young.clone(), capacity.min(effort / GAIN)).is_none() {
            self.marks.wasted.update(|wasted| wasted + effort);
            // SAFETY: nothing refers to the unfinished copy.
            unsafe { self.free_down_to(top, top) };
            return later;
        }
        let copy = self.arena_top().addr()..top;
        // SAFETY: only the copy will be read again. It is far smaller than what lies between it and the mark, so it has
        // moved there before anything overwrites it.
        unsafe { self.free_down_to(mark, copy.end) };
        move_from(copy.clone(), young.len()).expect("a copy can be copied");
        roots.iter().zip(&values).for_each(|(root, value)| root.set(*value));
        self.held.borrow_mut().copy_from_slice(&values[roots.len()..]);
        self.marks.wasted.update(|wasted| wasted.saturating_sub(MOST_FAILURES * young.len()));
        self.ropes.borrow_mut().forget(&young);
        self.key_indexes.borrow_mut().retain(|(items, _), _| !young.contains(&items.addr()));
        (mark, STRIDE + 2 * GAIN * copy.len())
    }

    /// Hands back all that was allocated since the arena was at `mark`. Debug builds overwrite it, from `spoilt` on.
    ///
    /// # Safety
    /// `mark` must be in the current chunk, and what is overwritten later must not be read again.
    unsafe fn free_down_to(&self, mark: usize, spoilt: usize) {
        let top = self.arena_top();
        // SAFETY: those are the bytes that were handed out last. An arena takes back its last allocation when the vector
        // that owns it is dropped.
        unsafe {
            if cfg!(debug_assertions) {
                top.with_addr(spoilt).write_bytes(0xDD, mark - spoilt);
            }
            drop(bumpalo::collections::Vec::from_raw_parts_in(top, 0, mark - top.addr(), self.arena));
        }
    }
}

//! Taking back what the turns of a loop allocated, if none of it can still be reached.
//!
//! A loop puts a mark in the arena now and then. What was allocated since is young, and can only be reached from a
//! variable that outlives a turn, or from something older that was written to. So every such write erases the mark,
//! and if the mark is still there at the end of a turn, only the variables have to be looked at.
//!
//! Whatever stores a reference in memory that exists already must call [`Vm::writing`] or [`Vm::keep_everything`].
//! Debug builds rewind after every turn and overwrite what they take back, so that tests notice one that does not.
#![allow(unsafe_code)]

use std::{
    cell::{Cell, RefCell},
    ops::Range,
    ptr,
};

use crate::{Value, Vm};

/// How many bytes go by between two attempts: enough to pay for one, and few enough to stay in the processor's cache.
const STRIDE: usize = if cfg!(debug_assertions) { 1 } else { 16 << 10 };
/// How many bytes pay for looking at one slot of a table.
const BYTES_PER_SLOT: usize = 16;

/// The arena grows downwards, so what is younger than a mark lies below it, in the same chunk.
pub(crate) struct Marks {
    /// Oldest first.
    addresses: RefCell<Vec<usize>>,
    /// Where the chunk that they are in starts.
    floor: Cell<usize>,
    /// How far above the floor the last one is. If there is none, everything counts as young.
    young: Cell<usize>,
}

impl Marks {
    pub fn new() -> Self {
        Self { addresses: RefCell::default(), floor: Cell::new(0), young: Cell::new(usize::MAX) }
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

    /// Ends a turn of the loop that keeps its mark in `state`, which starts as `None`.
    ///
    /// # Safety
    /// Of the registers that the loop sets, only those among `lasting` may be read before they are set again.
    #[inline(always)]
    pub(crate) unsafe fn end_turn<I>(&self, state: &Cell<Value<'v>>, lasting: impl FnOnce() -> I)
    where
        I: Iterator<Item = Value<'v>>,
    {
        let top = self.arena_top().addr();
        match state.get() {
            Value::Int(mark) if (mark as usize).wrapping_sub(top) < STRIDE => {}
            // SAFETY: as the caller promises.
            Value::Int(mark) => state.set(Value::Int(unsafe { self.rewind(mark as usize, lasting()) } as i64)),
            _ => state.set(Value::Int(top as i64)),
        }
    }

    /// Goes back to `mark` if it can, and otherwise makes a new one. Returns the loop's mark from now on.
    ///
    /// # Safety
    /// As for [`Vm::end_turn`]. The arena was at `mark` when this run of the loop ended an earlier turn.
    #[inline(never)]
    unsafe fn rewind(&self, mark: usize, mut lasting: impl Iterator<Item = Value<'v>>) -> usize {
        let (marks, top) = (&self.marks, self.arena_top());
        let (floor, young) = (top.addr() - self.arena.chunk_capacity(), top.addr()..mark);
        let slots = self.ropes.borrow().capacity() + self.key_indexes.borrow().capacity();
        if mark.wrapping_sub(top.addr()) < slots * BYTES_PER_SLOT + lasting.size_hint().1.unwrap_or(0) {
            return mark;
        }
        self.outgrown.iter().for_each(|spare| spare.set(None));
        if marks.floor.get() != floor {
            marks.erase_after(0);
            marks.floor.set(floor);
        }
        if marks.erase_after(mark - 1) != Some(mark) || lasting.any(|value| value.lies_in(&young)) {
            marks.addresses.borrow_mut().push(top.addr());
            marks.young.set(top.addr() - floor);
            return top.addr();
        }
        self.ropes.borrow_mut().forget(&young);
        self.key_indexes.borrow_mut().retain(|(items, _), _| !young.contains(&items.addr()));
        // SAFETY: the mark is in this chunk, so those bytes are the last that were handed out, and nothing that will be
        // read again refers to them. An arena takes back its last allocation when the vector that owns it is dropped.
        unsafe {
            if cfg!(debug_assertions) {
                top.write_bytes(0xDD, young.len());
            }
            drop(bumpalo::collections::Vec::from_raw_parts_in(top, 0, young.len(), self.arena));
        }
        mark
    }
}

impl Value<'_> {
    /// Whether the value refers to those addresses itself. It may be a leftover, so nothing is read through it.
    fn lies_in(self, addresses: &Range<usize>) -> bool {
        fn address<T>(target: &T) -> usize {
            ptr::from_ref(target).addr()
        }
        addresses.contains(&match self {
            Self::None | Self::Bool(_) | Self::Int(_) | Self::Float(_) | Self::Builtin(_) | Self::Unbound => 0,
            Self::Str(bytes) => bytes.as_ptr().addr(),
            Self::Tuple(cells) => cells.as_ptr().addr(),
            Self::Fragment(_, items) => items.as_ptr().addr(),
            Self::BigInt(big) => address(big),
            Self::List(list) => address(list),
            Self::Dict(dict) | Self::Set(dict) => address(dict),
            Self::Range(range) => address(range),
            Self::Struct(fields) => address(fields),
            Self::Function(closure) => address(closure),
            Self::Bound(bound) => address(bound),
            Self::Object(object) => address(object),
            Self::Unknown(unknown) => address(unknown),
            Self::Cell(cell) => address(cell),
        })
    }
}

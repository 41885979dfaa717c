//! The heap: allocating, and freeing what a template can no longer reach.
//!
//! Allocating moves a cursor. Freeing is done by a mark-and-sweep collector, which never moves a value, so a plain `&'v`
//! reference stays good for as long as Rust code holds it. Nothing is ever dropped.
//!
//! | File | Job |
//! | --- | --- |
//! | `region.rs` | What may be collected at a given moment. Start here |
//! | `collect.rs` | The steps of a collection, and the two generations of a region |
//! | `barrier.rs` | The one way to change what exists already |
//! | `loops.rs` | Loops in Rust that free memory between their turns |
//! | `trace.rs`, `tracer.rs`, `marks.rs` | How a type shows its references; following them; the mark bits |
//! | `space.rs`, `holes.rs` | Handing memory out, and handing it out again |
//! | `pace.rs` | When to collect |
//! | `held.rs`, `rope.rs` | Tables that refer to the heap: annotations' arguments, and strings that grow in place |

mod allocate;
mod barrier;
mod collect;
mod held;
mod holes;
mod loops;
mod marks;
mod pace;
mod poison;
mod region;
mod rope;
mod space;
mod span;
mod trace;
mod tracer;

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    ops::Range,
};

use bumpalo::Bump;
use smallvec::SmallVec;
use ytt_diagnostics::{Limit, Problem};
use ytt_yaml::KeyIndex;

pub(crate) use barrier::Age;
pub use barrier::{Holder, NewCells, ValueCell};
pub use pace::Collecting;
pub(crate) use region::Region;
pub use trace::Trace;
pub use tracer::Tracer;

use crate::{Error, List, Object, Result, Value, Vm};

pub(crate) struct Heap<'v> {
    space: space::Space<'v>,
    pace: pace::Pace,
    young: Cell<region::Young>,
    is_due: Cell<bool>,
    /// The age of what is made now.
    clock: Cell<Age>,
    /// The places that the write barrier has noted. Those of the innermost region come last.
    remembered: RefCell<Vec<barrier::Remembered>>,
    /// How often something was given a reference that may lead into a younger region.
    escapes: Cell<u64>,
    /// Made by the first collection.
    tracer: RefCell<Option<Box<Tracer>>>,
    pub held: held::Held<'v>,
    ropes: RefCell<rope::Ropes>,
    /// For each wide map that was searched, by the address and number of its items.
    pub key_indexes: RefCell<BTreeMap<(usize, usize), KeyIndex>>,
    /// Likewise for each slice that was given an identity, and how many have been given.
    identities: RefCell<BTreeMap<(usize, usize), Identity>>,
    identity_count: Cell<u64>,
}

/// Recognises a slice later on, without keeping it alive. See [`Vm::identity`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Identity(u64);

impl<'v> Heap<'v> {
    pub fn new(arena: &'v Bump, max_memory: u64) -> Self {
        Self {
            space: space::Space::new(arena),
            pace: pace::Pace::new(max_memory),
            young: Cell::new(region::Young::outermost()),
            is_due: Cell::new(false),
            clock: Cell::new(Age(1)),
            remembered: RefCell::default(),
            escapes: Cell::new(0),
            tracer: RefCell::default(),
            held: held::Held::default(),
            ropes: RefCell::default(),
            key_indexes: RefCell::default(),
            identities: RefCell::default(),
            identity_count: Cell::new(0),
        }
    }

    #[inline(always)]
    fn update_due(&self) {
        self.is_due.set(self.space.listed_bytes() >= self.young.get().due_at);
    }

    /// Removes what is about to be freed from every table that is keyed by address.
    #[inline]
    fn forget(&self, addresses: Range<usize>) {
        forget_slices(&mut self.key_indexes.borrow_mut(), &addresses);
        forget_slices(&mut self.identities.borrow_mut(), &addresses);
        self.ropes.borrow_mut().forget(addresses);
    }
}

#[inline]
pub(crate) fn forget_slices<T>(table: &mut BTreeMap<(usize, usize), T>, addresses: &Range<usize>) {
    if !table.is_empty() {
        table.extract_if((addresses.start, 0)..(addresses.end, 0), |_, _| true).for_each(drop);
    }
}

#[cold]
pub(crate) fn out_of_memory<E>(_: E) -> Error {
    Problem::limit(Limit::SystemMemory, "the system has no more memory for this render").into()
}

impl<'v> Vm<'v> {
    /// Memory that lasts as long as the render, for what takes an arena, such as the YAML reader. Nothing in it is ever
    /// freed, so work that a template can repeat needs an arena of its own. Call [`Vm::ask_for_memory`] first.
    pub fn arena(&self) -> &'v Bump {
        self.heap.space.arena
    }

    /// The most bytes that the heap and the arena have had in use. It does not depend on what earlier renders left.
    pub(crate) fn arena_in_use(&self) -> usize {
        self.heap.space.bytes_ever_used()
    }

    /// What tells a slice from every other that is not empty. Its address would not, since memory is reused.
    pub fn identity<T>(&self, slice: &'v [T]) -> Identity {
        let count = &self.heap.identity_count;
        let mut identities = self.heap.identities.borrow_mut();
        let entry = identities.entry((slice.as_ptr().addr(), slice.len()));
        *entry.or_insert_with(|| Identity(count.replace(count.get() + 1)))
    }

    #[inline(always)]
    pub fn cells_of(&self, len: usize, fill: Value<'v>) -> Result<NewCells<'v>> {
        self.cells_with(len, |_| fill)
    }

    /// `len` values, each made from its index.
    #[inline(always)]
    pub fn cells_with(&self, len: usize, mut make: impl FnMut(usize) -> Value<'v>) -> Result<NewCells<'v>> {
        self.slice_with(len, |at| ValueCell::new(make(at))).map(NewCells)
    }

    #[inline]
    pub fn cells(&self, values: &[Value<'v>]) -> Result<NewCells<'v>> {
        self.cells_with(values.len(), |at| values[at])
    }

    /// A string with a copy of `bytes`. To share bytes that are in the heap already, use [`Value::bytes`].
    #[inline]
    pub fn string(&self, bytes: impl AsRef<[u8]>) -> Result<Value<'v>> {
        Ok(Value::bytes(self.slice(bytes.as_ref())?))
    }

    /// The string that `write` puts into a reused buffer. A writer that can make much from little must ask as it goes,
    /// with [`Vm::charge_holding`].
    #[inline]
    pub fn string_with(&self, write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<Value<'v>> {
        let mut buffer = self.scratch.take();
        buffer.clear();
        let string = write(&mut buffer).and_then(|()| self.string(&buffer));
        self.scratch.set(buffer);
        string
    }

    #[inline]
    pub fn list(&self, values: &[Value<'v>]) -> Result<Value<'v>> {
        Ok(self.list_from(self.cells(values)?))
    }

    /// A list of values whose number is not known beforehand.
    #[inline]
    pub fn list_of(&self, values: impl Iterator<Item = Value<'v>>) -> Result<Value<'v>> {
        let mut gathered = SmallVec::<[Value<'v>; 16]>::new();
        for value in values {
            self.charge_holding(1, size_of_val(&*gathered))?;
            gathered.push(value);
        }
        self.list(&gathered)
    }

    /// A list that takes over `cells`.
    #[inline]
    pub fn list_from(&self, cells: NewCells<'v>) -> Value<'v> {
        Value::List(self.alloc(List::new(cells.finish(), self.now())))
    }

    #[inline]
    pub fn tuple(&self, values: &[Value<'v>]) -> Result<Value<'v>> {
        self.cells(values).map(NewCells::into_tuple)
    }

    pub fn object(&self, object: impl Object<'v> + 'v) -> Value<'v> {
        Value::Object(self.alloc(self.alloc(object) as &dyn Object<'v>))
    }
}

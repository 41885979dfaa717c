//! The calls in progress, and how deep they may go.
//!
//! There is one activation for each depth that has been reached, and each later call at that depth uses it again. They
//! are in the arena, and are never moved or collected, so a builtin can hold its arguments while it calls back.

use std::cell::Cell;

use ytt_compiler::bytecode::{Op, Reg};
use ytt_diagnostics::{Limit, Problem};

use super::Registers;
use crate::{Closure, Error, Result, Value, Vm, budget::native_address, heap::out_of_memory};

const MAX_CALL_DEPTH: usize = 100_000;
/// Loads, library evaluations and callbacks from builtins each nest on the native stack.
const MAX_NATIVE_DEPTH: usize = 1000;
/// The part of the native stack that those may take, with whatever they walk in between.
const MAX_NATIVE_BYTES: usize = Vm::NATIVE_STACK / 4 * 3;

pub(crate) struct Stack<'v> {
    /// That of the running function, or the floor.
    pub top: Cell<&'v Activation<'v>>,
    native_depth: Cell<usize>,
    native_base: usize,
}

#[derive(Default)]
pub(crate) struct Activation<'v> {
    /// At least as many as its function needs.
    pub(super) registers: Cell<Registers<'v>>,
    /// How many of them calls may have set since a collection last cleared them all.
    dirty: Cell<usize>,
    pub below: Option<&'v Activation<'v>>,
    above: Cell<Option<&'v Activation<'v>>>,
    /// A file's top level is at 1.
    depth: usize,

    // While its function waits for a call:
    pub closure: Cell<Option<&'v Closure<'v>>>,
    pub next: Cell<*const Op>,
    pub dst: Cell<Reg>,
    pub lock_count: Cell<usize>,
}

impl Activation<'_> {
    /// Sets the registers from `first` on to `None`.
    #[inline]
    pub(super) fn clear_from(&self, first: usize) {
        self.registers.get()[first..self.dirty.get()].iter().for_each(|register| register.set(Value::None));
    }

    /// Whether returning to this call counts as a step. Calls and loop turns are when the limits are checked, so a long
    /// run of returns could otherwise execute a great deal of code with no check.
    #[inline(always)]
    pub fn is_deep(&self) -> bool {
        const DEEPEST_FREE_RETURN: usize = 64;
        self.depth > DEEPEST_FREE_RETURN
    }
}

impl<'v> Stack<'v> {
    pub fn new(arena: &'v bumpalo::Bump) -> Self {
        let floor: &Activation<'v> = arena.alloc(Activation::default());
        Self { top: Cell::new(floor), native_depth: Cell::new(0), native_base: native_address() }
    }

    /// Clears what calls that have returned left in their registers. A later call would inherit it, freed or not.
    #[inline]
    pub fn clear_finished_calls(&self) {
        let above = std::iter::successors(self.top.get().above.get(), |activation| activation.above.get());
        for activation in above.take_while(|activation| activation.dirty.get() > 0) {
            activation.clear_from(0);
            activation.dirty.set(0);
        }
    }
}

impl<'v> Vm<'v> {
    /// The size of the native stack that a VM must be made and run on.
    ///
    /// In WebAssembly it holds only the variables whose address is taken. The rest of each frame is on the host's stack.
    pub const NATIVE_STACK: usize = if cfg!(target_family = "wasm") { 32 << 20 } else { 96 << 20 };

    /// The activation above the top one, with room for `register_count` registers.
    #[inline(always)]
    pub(super) fn next_activation(&self, register_count: usize) -> Result<&'v Activation<'v>> {
        match self.stack.top.get().above.get() {
            Some(next) if next.dirty.get() >= register_count => Ok(next),
            Some(next) if next.registers.get().len() >= register_count => {
                next.dirty.set(register_count);
                Ok(next)
            }
            _ => self.grow_stack(register_count),
        }
    }

    #[cold]
    #[inline(never)]
    fn grow_stack(&self, register_count: usize) -> Result<&'v Activation<'v>> {
        let top = self.stack.top.get();
        if top.depth > MAX_CALL_DEPTH {
            return Err(depth_limit(format!("calls are nested past the depth limit of {MAX_CALL_DEPTH}")));
        }
        let new =
            || &*self.arena().alloc(Activation { below: Some(top), depth: top.depth + 1, ..Activation::default() });
        let next = top.above.get().unwrap_or_else(new);
        top.above.set(Some(next));
        let count = register_count.max(2 * next.registers.get().len());
        self.ask_for_memory(count * size_of::<Value>())?;
        let registers = self.arena().try_alloc_slice_fill_with(count, |_| Cell::new(Value::None));
        next.registers.set(registers.map_err(out_of_memory)?);
        next.dirty.set(register_count);
        Ok(next)
    }

    /// Runs work that a template can nest without end, such as a callback or a library's evaluation.
    #[inline]
    pub fn nested<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let depth = self.descend()?;
        let result = work();
        self.ascend(depth);
        result
    }

    /// The first half of [`Vm::nested`]. Returns what the second needs.
    #[inline(always)]
    pub(super) fn descend(&self) -> Result<usize> {
        let depth = self.stack.native_depth.get();
        if depth > MAX_NATIVE_DEPTH || native_address().abs_diff(self.stack.native_base) > MAX_NATIVE_BYTES {
            return Err(too_deeply_nested());
        }
        self.stack.native_depth.set(depth + 1);
        Ok(depth)
    }

    #[inline(always)]
    pub(super) fn ascend(&self, depth: usize) {
        self.stack.native_depth.set(depth);
    }
}

#[cold]
fn too_deeply_nested() -> Error {
    depth_limit(format!("loads, libraries and callbacks are nested past the depth limit of {MAX_NATIVE_DEPTH}"))
}

#[cold]
fn depth_limit(message: String) -> Error {
    Problem::limit(Limit::Depth, message).hint("this limit cannot be raised; look for recursion that never ends").into()
}

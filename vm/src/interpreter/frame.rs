//! One call in progress. Its code and registers are read with no bounds checks, which the compiler makes needless.
#![allow(unsafe_code)]

use std::cell::Cell;

use ytt_compiler::bytecode::{Op, Reg, Target, Unit};
use ytt_yaml::{Bytes, Pos};

use super::stack::Activation;
use crate::{Cells, Closure, Value, ValueCell, value::Fresh};

/// Unlike the heap's cells, these are set with no write barrier, since every collection looks at them.
pub(super) type Registers<'v> = &'v [Cell<Value<'v>>];

/// Small enough to stay in machine registers, as long as nothing takes its address.
#[derive(Clone, Copy)]
pub(super) struct Frame<'v> {
    pub closure: &'v Closure<'v>,
    registers: *const Cell<Value<'v>>,
    next: *const Op,
}

impl<'v> Frame<'v> {
    #[inline(always)]
    pub fn new(closure: &'v Closure<'v>, registers: Registers<'v>) -> Self {
        assert!(registers.len() >= closure.register_count);
        Self { closure, registers: registers.as_ptr(), next: closure.code.as_ptr() }
    }

    /// Puts the frame aside in its activation.
    #[inline(always)]
    pub fn suspend(self, activation: &Activation<'v>) {
        activation.closure.set(Some(self.closure));
        activation.next.set(self.next);
    }

    #[inline(always)]
    pub fn resume(activation: &Activation<'v>) -> Option<Self> {
        let registers = activation.registers.get().as_ptr();
        Some(Self { closure: activation.closure.get()?, registers, next: activation.next.get() })
    }

    /// A copy to pass to a function that is not inlined, which would otherwise pin the original to memory.
    #[inline(always)]
    pub fn detached(&self) -> Self {
        Self { closure: self.closure, registers: self.registers, next: self.next }
    }

    #[inline(always)]
    pub fn fetch(&mut self) -> &'v Op {
        debug_assert!(self.closure.function.code.as_ptr_range().contains(&self.next));
        // SAFETY: code ends in `Return` and every jump lands in it, so `next` is an instruction of the function.
        unsafe {
            let op = &*self.next;
            self.next = self.next.add(1);
            op
        }
    }

    #[inline(always)]
    pub fn jump(&mut self, to: Target) {
        self.next = self.closure.code.as_ptr().wrapping_add(to as usize);
    }

    #[inline(always)]
    pub fn cell(&self, register: Reg) -> &'v Cell<Value<'v>> {
        debug_assert!(register < self.closure.function.register_count);
        // SAFETY: instructions name only registers below `register_count`, and `new` checked that there are that many.
        unsafe { &*self.registers.add(register.into()) }
    }

    /// A register's value, to be matched on the spot.
    #[inline(always)]
    pub fn peek(&self, register: Reg) -> Value<'v> {
        self.cell(register).get()
    }

    #[inline(always)]
    pub fn int(&self, register: Reg) -> Option<i64> {
        if let Value::Int(int) = self.peek(register) { Some(int) } else { None }
    }

    /// A register's value, to be passed on.
    #[inline(always)]
    pub fn get(&self, register: Reg) -> Value<'v> {
        self.cell(register).load()
    }

    /// Sets a register to a value whose type is known here.
    #[inline(always)]
    pub fn set(&self, register: Reg, value: Value<'v>) {
        self.cell(register).set(value);
    }

    /// `count` registers from `first` on.
    #[inline(always)]
    pub fn run(&self, first: Reg, count: usize) -> Registers<'v> {
        debug_assert!(count == 0 || usize::from(first) + count <= self.closure.function.register_count.into());
        // SAFETY: as for `cell`: every run that an instruction names lies among the function's registers.
        unsafe { std::slice::from_raw_parts(self.registers.wrapping_add(first.into()), count) }
    }

    /// As [`Frame::run`], to be read.
    #[inline(always)]
    pub fn row(&self, first: Reg, count: usize) -> Cells<'v> {
        ValueCell::read_only(self.run(first, count))
    }

    /// Sets a global to a register's value.
    #[inline(always)]
    pub fn store_global(&self, slot: u32, src: Reg) {
        // SAFETY: only a file's top level sets globals. It runs in the region that they were made in, and has them as roots.
        unsafe { self.closure.globals[slot as usize].without_barrier() }.copy(self.cell(src));
    }

    /// How many registers matter while the instruction that was last fetched waits for a call.
    pub fn registers_in_use(&self) -> usize {
        self.closure.function.registers_in_use[self.last_fetched()].into()
    }

    #[inline(always)]
    pub fn unit(&self) -> &'v Unit<'v> {
        self.closure.unit
    }

    #[inline(always)]
    pub fn string(&self, string: u32) -> Bytes<'v> {
        self.closure.strings[string as usize]
    }

    /// Where the instruction that was last fetched came from.
    #[inline(always)]
    pub fn pos(&self) -> Pos {
        Pos { file: self.unit().file, line: self.closure.function.lines[self.last_fetched()] }
    }

    /// The column of that instruction, if it is known.
    pub fn column(&self) -> Option<u32> {
        Some(self.closure.function.columns[self.last_fetched()].into()).filter(|&column| column != 0)
    }

    /// The index of the next instruction.
    #[inline(always)]
    pub fn counter(&self) -> usize {
        (self.next.addr() - self.closure.function.code.as_ptr().addr()) / size_of::<Op>()
    }

    #[inline(always)]
    fn last_fetched(&self) -> usize {
        self.counter().saturating_sub(1)
    }
}

//! One call in progress. Its code and registers are read with no bounds checks, which the compiler makes needless.
#![allow(unsafe_code)]

use std::cell::Cell;

use ytt_compiler::bytecode::{Op, Reg, Target, Unit};
use ytt_yaml::Pos;

use crate::{Cells, Closure, Value};

#[derive(Clone, Copy)]
pub(super) struct Frame<'v> {
    pub closure: &'v Closure<'v>,
    registers: *const Cell<Value<'v>>,
    code: *const Op,
    next: *const Op,
}

impl<'v> Frame<'v> {
    #[inline(always)]
    pub fn new(closure: &'v Closure<'v>, registers: Cells<'v>) -> Self {
        assert!(registers.len() == usize::from(closure.function.register_count));
        let code = closure.function.code.as_ptr();
        Self { closure, registers: registers.as_ptr(), code, next: code }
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
        self.next = self.code.wrapping_add(to as usize);
    }

    #[inline(always)]
    pub fn cell(&self, register: Reg) -> &'v Cell<Value<'v>> {
        debug_assert!(register < self.closure.function.register_count);
        // SAFETY: instructions name only registers below `register_count`, and `new` checked that there are that many.
        unsafe { &*self.registers.add(register.into()) }
    }

    #[inline(always)]
    pub fn get(&self, register: Reg) -> Value<'v> {
        self.cell(register).get()
    }

    #[inline(always)]
    pub fn set(&self, register: Reg, value: Value<'v>) {
        self.cell(register).set(value);
    }

    /// `count` registers from `first` on.
    #[inline(always)]
    pub fn run(&self, first: Reg, count: usize) -> Cells<'v> {
        // SAFETY: `new` took the pointer from a slice of this length, which lives for `'v`.
        let all = unsafe { std::slice::from_raw_parts(self.registers, self.closure.function.register_count.into()) };
        if count == 0 { &[] } else { &all[first.into()..][..count] }
    }

    #[inline(always)]
    pub fn unit(&self) -> &'v Unit<'v> {
        self.closure.instance.unit
    }

    /// Where the instruction that was last fetched came from.
    #[inline]
    pub fn pos(self) -> Pos {
        let at = ((self.next.addr() - self.code.addr()) / size_of::<Op>()).saturating_sub(1);
        Pos { file: self.unit().file, line: self.closure.function.lines[at] }
    }
}

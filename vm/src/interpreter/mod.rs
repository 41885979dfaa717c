//! The interpreter. Calls between templates' functions stay in one loop, with their frames on the heap.

mod call;
mod dispatch;
mod frame;
mod rare;
mod stack;

use smallvec::SmallVec;
use ytt_compiler::{bytecode::Reg, diagnostic::Step};

pub(crate) use call::Arguments;
use frame::Frame;
pub(crate) use stack::Stack;

use crate::{Cells, Closure, Error, Result, Value, Vm, value::Guard};

/// How many calls a trace shows from either end of the stack.
const TRACE_ENDS: usize = 8;

struct Interpreter<'a, 'v> {
    vm: &'a Vm<'v>,
    callers: SmallVec<[Caller<'v>; 4]>,
    /// The collections that loops are going over, innermost last.
    locks: SmallVec<[&'v Guard; 8]>,
}

/// A frame that waits for a call, with what to put back when that returns.
struct Caller<'v> {
    frame: Frame<'v>,
    free_registers: Cells<'v>,
    lock_count: u32,
    dst: Reg,
}

impl<'a, 'v> Interpreter<'a, 'v> {
    /// Runs a function to its end. A failure leaves the VM as it was, since the caller may catch it.
    fn run(vm: &'a Vm<'v>, closure: &'v Closure<'v>, arguments: Arguments<'_, 'v>) -> Result<Value<'v>> {
        let (free, depth, building) = (vm.stack.free.get(), vm.stack.call_depth.get(), vm.building_mark());
        let mut interpreter = Self { vm, callers: SmallVec::new(), locks: SmallVec::new() };
        let result = vm.enter(closure, arguments).and_then(|frame| interpreter.execute(frame));
        interpreter.unlock_to(0);
        vm.stack.free.set(free);
        vm.stack.call_depth.set(depth);
        if result.is_err() {
            vm.abandon_building(building);
        }
        result
    }

    #[inline(always)]
    fn unlock_to(&mut self, count: usize) {
        while self.locks.len() > count {
            self.locks.pop().inspect(|guard| guard.unlock());
        }
    }

    /// Gives an error the place of the instruction that failed, and the calls that led there.
    #[cold]
    #[inline(never)]
    fn locate(&self, error: Error, frame: Frame<'v>) -> Error {
        let step =
            |frame: &Frame<'v>| Step::Call { function: frame.closure.function.name.to_owned(), pos: frame.pos() };
        let callers = self.callers.iter().rev().enumerate();
        let shown = callers.filter(|(at, _)| *at < TRACE_ENDS || at + TRACE_ENDS >= self.callers.len());
        let steps: Vec<Step> = shown.map(|(_, caller)| step(&caller.frame)).collect();
        error.edit(|problem| {
            if !problem.pos.is_known() && problem.trace.is_empty() {
                problem.pos = frame.pos();
            } else if problem.pos != frame.pos() || !problem.trace.is_empty() {
                problem.trace.push(step(&frame));
            }
            problem.trace.extend_from_slice(&steps);
            if problem.trace.len() > 4 * TRACE_ENDS {
                problem.trace.drain(2 * TRACE_ENDS..problem.trace.len() - 2 * TRACE_ENDS);
            }
        })
    }
}

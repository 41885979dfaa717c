//! Loops in Rust that free memory between their turns.
//!
//! What Rust code allocates, or gets back from a callback, is normally kept until that code returns. A loop that makes
//! much and keeps little runs in a region of its own instead, with its variables as one more root. Each turn is a plain
//! function, which can capture nothing, so those variables are all that it can carry on to the next.
#![allow(unsafe_code)]

use std::{cell::RefCell, ops::ControlFlow};

use super::{Region, Trace, Tracer, pace::LEAST_WAIT};
use crate::{
    Result, Value, ValueCell, Vm,
    interpreter::{Arguments, Interpreter},
};

impl<'v> Vm<'v> {
    /// Runs `turn` on `state` until it breaks. A long turn should end once [`Vm::wants_to_collect`].
    pub fn in_turns<T: Trace>(&self, mut state: T, turn: fn(&Self, &mut T) -> Result<ControlFlow<()>>) -> Result<T> {
        let region = Region::open(self, None);
        while turn(self, &mut state)?.is_continue() {
            // SAFETY: the turn has returned, and has left references only in `state` or behind the write barrier.
            unsafe { region.collect_all(&|tracer| state.trace(tracer)) };
        }
        Ok(state)
    }

    /// Whether the innermost region has grown enough for a turn of [`Vm::in_turns`] to end early.
    pub fn wants_to_collect(&self) -> bool {
        // A debug build is nearly always due at first, and would then never take a long turn.
        self.is_collection_due() && self.heap.space.bytes_since(self.heap.young.get().start) >= LEAST_WAIT / 8
    }

    /// Calls `function` with each element of `source`, and gives `turn` the element and the result. The calls share one
    /// region, which is also quicker than opening one for each.
    #[inline(always)]
    pub(crate) fn fold_calls<T: Trace>(
        &self,
        function: Value<'v>,
        source: Value<'v>,
        state: T,
        turn: fn(&Self, &mut T, Value<'v>, Value<'v>) -> Result<()>,
    ) -> Result<T> {
        let (elements, variables) = (self.iterate(source)?, RefCell::new((state, Value::None)));
        let roots = |tracer: &mut Tracer| variables.borrow().trace(tracer);
        let region = Region::open(self, Some(&roots));
        for element in elements {
            variables.borrow_mut().1 = element;
            let arguments = Arguments { values: &[ValueCell::new(element)], keywords: &[] };
            let result = match function {
                // SAFETY: the function and the iterator are older than the region, and `roots` traces the rest.
                Value::Function(closure) => unsafe { Interpreter::run(self, &region, closure, arguments) },
                _ => self.call(function, &[element]),
            };
            region.end_call(&result);
            turn(self, &mut variables.borrow_mut().0, element, result?)?;
            if self.is_collection_due() {
                // SAFETY: as above.
                unsafe { region.collect(&|_| {}) };
            }
        }
        drop(region);
        Ok(variables.into_inner().0)
    }
}

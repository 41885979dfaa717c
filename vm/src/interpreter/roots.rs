//! Where the interpreter meets the collector: each call from Rust is a region, and its registers are the roots.
#![allow(unsafe_code)]

use super::{Activation, Arguments, Frame, Interpreter};
use crate::{Closure, Result, Trace, Tracer, Value, ValueCell, Vm};

impl<'v> Vm<'v> {
    /// Calls any callable value. The last of `values` go with `keywords`.
    pub fn call_with(&self, callee: Value<'v>, values: &[ValueCell<'v>], keywords: &[&'v str]) -> Result<Value<'v>> {
        // SAFETY: the callee and its arguments are older than the region. A template or a builtin can leave a reference
        // only in its result or behind the write barrier, since all that it can reach is `Trace`.
        unsafe {
            self.in_region(|region| match callee {
                Value::Function(closure) => Interpreter::run(self, region, closure, Arguments { values, keywords }),
                _ => self.nested(|| self.call_native(callee, values, keywords)),
            })
        }
    }
}

impl<'v> Interpreter<'_, 'v> {
    /// Collects the region. Call it only between two instructions of `running`, when every value is in a register.
    #[cold]
    #[inline(never)]
    pub(super) fn collect(&self, running: &'v Closure<'v>) {
        // SAFETY: any region that a builtin opened has ended, and the interpreter holds nothing but what is traced here.
        unsafe { self.region.collect(&|tracer| self.trace_calls(running, tracer)) }
    }

    fn trace_calls(&self, running: &'v Closure<'v>, tracer: &mut Tracer) {
        let top = self.vm.stack.top.get();
        trace_call(top, running, running.register_count, tracer);
        let below = std::iter::successors(top.below, |activation| activation.below);
        for waiting in below.take_while(|&activation| !std::ptr::eq(activation, self.floor)) {
            let frame = Frame::resume(waiting).expect("a call that waits was suspended");
            // This register is only waiting for the result.
            frame.set(waiting.dst.get(), Value::None);
            trace_call(waiting, frame.closure, frame.registers_in_use(), tracer);
        }
        self.locks.iter().for_each(|&guard| tracer.keep_opaque(guard));
    }
}

/// Traces the first `in_use` registers. The rest hold leftovers, which must neither keep anything alive nor dangle.
fn trace_call<'v>(activation: &Activation<'v>, closure: &'v Closure<'v>, in_use: usize, tracer: &mut Tracer) {
    activation.clear_from(in_use);
    tracer.each(ValueCell::read_only(&activation.registers.get()[..in_use]));
    Trace::trace(&closure, tracer);
    // It sets these with no write barrier, and they may be old.
    if closure.is_top_level() {
        tracer.each(closure.globals);
    }
}

//! The interpreter for a render that is being watched. It runs the main loop with pauses, so the loop that a plain
//! render runs has no hooks in it.
//!
//! For a profile it pauses at each call and return. To follow values it pauses after each instruction, and the
//! [`Follower`] works out the lineage of what the instruction wrote. See [`crate::provenance`] for that model.

mod builtins;
mod calls;
mod conditions;
mod follower;
mod instructions;

use std::ptr;

use super::{Frame, Interpreter, Pause};
use crate::Result;
use follower::Follower;

/// Where control went in one step.
#[derive(Clone, Copy)]
enum Transfer<'v> {
    /// To this instruction of the same call.
    Stayed(Frame<'v>),
    Called(Frame<'v>),
    Returned(Frame<'v>),
    /// The outermost function has returned.
    Finished,
}

impl<'v> Interpreter<'_, 'v> {
    /// As [`Interpreter::execute`].
    #[cold]
    #[inline(never)]
    pub(super) fn execute_observed(&mut self, mut frame: Frame<'v>) -> Result<()> {
        let vm = self.vm;
        // This ends the calls that a failure leaves, too.
        let _timer = vm.timer();
        if !frame.closure.is_top_level() {
            vm.time_call(frame.closure);
        }
        let mut follower = Follower::start(vm, frame);
        self.pause = if follower.is_some() { Pause::ToInspectEachInstruction } else { Pause::AtCallsAndReturns };
        loop {
            let transfer = match &mut follower {
                None => self.step(frame)?,
                Some(follower) => {
                    let instruction = follower.before(frame);
                    let transfer = self.step(frame)?;
                    follower.after(&instruction, transfer).map_err(|error| error.or_at(instruction.frame.pos()))?;
                    transfer
                }
            };
            match transfer {
                Transfer::Stayed(next) => frame = next,
                Transfer::Called(callee) => {
                    vm.time_call(callee.closure);
                    frame = callee;
                }
                Transfer::Returned(caller) => {
                    vm.time_return();
                    frame = caller;
                }
                Transfer::Finished => return Ok(()),
            }
            if vm.is_collection_due() {
                self.collect(frame.closure);
            }
        }
    }

    /// Runs the main loop until its next pause.
    fn step(&mut self, frame: Frame<'v>) -> Result<Transfer<'v>> {
        let before = self.vm.stack.top.get();
        self.execute::<true>(frame)?;
        let after = self.vm.stack.top.get();
        Ok(match self.paused.take() {
            None => Transfer::Finished,
            Some(next) if ptr::eq(after, before) => Transfer::Stayed(next),
            Some(next) if after.below.is_some_and(|below| ptr::eq(below, before)) => Transfer::Called(next),
            Some(next) => Transfer::Returned(next),
        })
    }
}

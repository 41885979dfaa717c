//! Limits on steps, memory and time.
//!
//! Work draws on a little fuel, which is one subtraction. Only when the fuel runs out are the limits looked at.
//! Allocations are charged by size too, so a large one is always checked before it is made.

use std::{
    cell::Cell,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use ytt_compiler::diagnostic::{Kind, Problem};

use crate::{Error, Result, Vm};

const STEPS_BETWEEN_CHECKS: u64 = 4096;
const BYTES_PER_STEP: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Limits<'v> {
    pub max_steps: u64,
    pub max_memory: u64,
    pub timeout: Option<Duration>,
    pub cancelled: Option<&'v AtomicBool>,
}

pub(crate) struct Budget<'v> {
    limits: Limits<'v>,
    deadline: Option<Instant>,
    fuel: Cell<u64>,
    /// The steps that have not been handed out as fuel.
    reserve: Cell<u64>,
    /// Memory that the render holds outside the arena.
    outside: Cell<usize>,
}

impl<'v> Budget<'v> {
    pub fn new(limits: Limits<'v>) -> Self {
        let deadline = limits.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Self { limits, deadline, fuel: Cell::new(0), reserve: Cell::new(limits.max_steps), outside: Cell::new(0) }
    }
}

impl Vm<'_> {
    /// Counts steps: one for each element that a builtin visits.
    #[inline(always)]
    pub fn charge(&self, steps: usize) -> Result<()> {
        self.charge_holding(steps, 0)
    }

    /// Counts the steps for reading or writing `bytes`.
    #[inline]
    pub fn charge_bytes(&self, bytes: usize) -> Result<()> {
        self.charge(bytes / BYTES_PER_STEP)
    }

    /// Asks before allocating `bytes`, in the arena or for a while outside it.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Result<()> {
        self.charge_holding(bytes / BYTES_PER_STEP, bytes)
    }

    /// Counts steps for work that holds a buffer of `bytes` outside the arena.
    #[inline(always)]
    pub fn charge_holding(&self, steps: usize, bytes: usize) -> Result<()> {
        match self.budget.fuel.get().checked_sub(steps as u64) {
            Some(left) => {
                self.budget.fuel.set(left);
                Ok(())
            }
            None => self.refuel(steps as u64, bytes),
        }
    }

    /// Counts memory outside the arena that stays until the render ends.
    pub fn keep(&self, bytes: usize) -> Result<()> {
        self.reserve(bytes)?;
        self.budget.outside.set(self.budget.outside.get() + bytes);
        Ok(())
    }

    /// Looks at every limit but steps now, for work that holds `bytes` outside the arena.
    pub fn check_limits(&self, bytes: usize) -> Result<()> {
        let Budget { limits, deadline, outside, .. } = &self.budget;
        let used =
            self.arena.allocated_bytes() - self.arena.chunk_capacity() + outside.get() + self.bytes_being_built();
        if used.saturating_add(bytes) as u64 > limits.max_memory {
            let message = format!("this render needs more than its memory limit of {}", size(limits.max_memory));
            return Err(limit(message, "--max-memory"));
        }
        if limits.cancelled.is_some_and(|cancelled| cancelled.load(Ordering::Relaxed)) {
            return Err(Problem::new(Kind::Cancelled, "the render was cancelled").into());
        }
        if let (Some(deadline), Some(timeout)) = (deadline, limits.timeout)
            && Instant::now() >= *deadline
        {
            return Err(limit(format!("this render ran past its time limit of {timeout:?}"), "--timeout"));
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn refuel(&self, steps: u64, bytes: usize) -> Result<()> {
        self.check_limits(bytes)?;
        self.prefer_huge_pages();
        if bytes > u32::MAX as usize && steps > STEPS_BETWEEN_CHECKS {
            return Err(Problem::new(Kind::Limit, "a single value cannot be larger than 4 GiB").into());
        }
        let Budget { limits, fuel, reserve, .. } = &self.budget;
        let Some(left) = (reserve.get() + fuel.get()).checked_sub(steps) else {
            return Err(limit(format!("this render ran past its limit of {} steps", limits.max_steps), "--max-steps"));
        };
        fuel.set(left.min(STEPS_BETWEEN_CHECKS));
        reserve.set(left - fuel.get());
        Ok(())
    }
}

fn limit(message: String, flag: &str) -> Error {
    Problem::new(Kind::Limit, message).hint(format!("if that much is meant, raise the limit with {flag}")).into()
}

fn size(bytes: u64) -> String {
    let unit = [(30, "GiB"), (20, "MiB"), (10, "KiB")]
        .into_iter()
        .find(|(shift, _)| bytes != 0 && bytes.trailing_zeros() >= *shift);
    unit.map_or_else(|| format!("{bytes} bytes"), |(shift, name)| format!("{} {name}", bytes >> shift))
}

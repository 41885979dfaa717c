//! Limits on steps, memory and time.
//!
//! Work draws on a little fuel, which is one subtraction. Only when the fuel runs out are the limits looked at.
//! Allocations are charged by size too, so a large one is always checked before it is made. Where one step can do much
//! work, in a long function or on a huge string, less fuel is handed out at a time.
//!
//! Memory is held to its limit twice. What the render *counts*, the arena and the buffers that it asks for, must fit
//! the limit, and is the same on every platform. What the allocator *meters*, which is everything, must fit one and a
//! half times the limit.

mod headroom;
mod meter;
pub mod steps;

use std::{
    cell::{Cell, RefCell},
    ops::RangeInclusive,
    sync::atomic::AtomicBool,
    time::Duration,
};

use ytt_diagnostics::{Kind, Limit, Problem};
use ytt_yaml::{MAX_DEPTH, Node};

use headroom::Headroom;
pub use meter::Metered;

use crate::{
    Error, Result, Vm,
    heap::out_of_memory,
    platform::{self, Instant},
    too_deep,
};

const STEPS_BETWEEN_CHECKS: u64 = 4096;
const TURNS_BETWEEN_CHECKS: usize = 1 << 14;
/// Each of them can make a small value, so with a low memory limit there are fewer.
const INSTRUCTIONS_BETWEEN_CHECKS: RangeInclusive<u64> = 1 << 16..=1 << 20;
const LIMIT_BYTES_PER_INSTRUCTION: u64 = 256;
/// The clock is read before a value as large as the largest could be read for this many bytes.
const BYTES_BETWEEN_CHECKS: u64 = 1 << 29;
/// The multiplier of Fibonacci hashing.
const SCATTER: u64 = 0x9E37_79B9_7F4A_7C15;
/// What even a render with a tiny limit may take besides what it counts.
const LEAST_OVERHEAD: u64 = 8 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Limits<'v> {
    pub max_steps: u64,
    pub max_memory: u64,
    pub timeout: Option<Duration>,
    pub cancelled: Option<&'v AtomicBool>,
}

/// When a render's time is up.
#[derive(Clone, Copy)]
pub struct Deadline(Option<Instant>);

pub(crate) struct Budget<'v> {
    limits: Limits<'v>,
    deadline: Cell<Deadline>,
    fuel: Cell<u64>,
    /// The steps that have not been handed out as fuel.
    reserve: Cell<u64>,
    /// Memory that the render holds outside the arena.
    outside: Cell<usize>,
    start: Start,
    headroom: Headroom,
    /// The most fuel to hand out at once.
    ration: Cell<u64>,
    /// The first limit that was met. It stays met, so work that drops an error cannot hide it.
    met: RefCell<Option<Error>>,
}

/// Where memory stood when the render began.
#[derive(Clone, Copy)]
struct Start {
    allocated: meter::Reading,
    arena_size: usize,
    native_address: usize,
}

/// How far the native stack has grown.
pub(crate) fn native_address() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

impl Limits<'_> {
    /// Only the system's memory, and the fixed limits, stop the work.
    pub const NONE: Self = Self { max_steps: u64::MAX, max_memory: u64::MAX, timeout: None, cancelled: None };
}

impl<'v> Budget<'v> {
    pub fn new(limits: Limits<'v>, arena_size: usize) -> Self {
        let deadline = Cell::new(Deadline(limits.timeout.and_then(|timeout| Instant::now().checked_add(timeout))));
        let (fuel, outside, headroom, met) = Default::default();
        let start = Start { allocated: meter::Reading::now(), arena_size, native_address: native_address() };
        let (reserve, ration) = (Cell::new(limits.max_steps), Cell::new(STEPS_BETWEEN_CHECKS));
        Self { limits, deadline, fuel, reserve, outside, start, headroom, ration, met }
    }

    fn ration_to(&self, steps: u64) {
        self.ration.set(self.ration.get().min(steps.max(1)));
    }

    fn drain(&self) {
        self.reserve.set(self.reserve.get() + self.fuel.take());
    }

    #[cold]
    fn meet(&self, limit: Error) -> Error {
        self.drain();
        self.met.borrow_mut().get_or_insert(limit).clone()
    }
}

/// See [`Vm::count_memory_while_held`].
pub struct CountedMemory<'a> {
    outside: &'a Cell<usize>,
    bytes: usize,
}

impl Drop for CountedMemory<'_> {
    fn drop(&mut self) {
        self.outside.update(|outside| outside - self.bytes);
    }
}

impl Vm<'_> {
    /// Counts steps: one for each element that a builtin visits, or what [`steps`] says of bulk work.
    #[inline(always)]
    pub fn charge(&self, steps: usize) -> Result<()> {
        self.charge_holding(steps, 0)
    }

    /// Counts the steps for reading or writing `bytes`.
    #[inline]
    pub fn charge_bytes(&self, bytes: usize) -> Result<()> {
        self.charge(steps::to_copy(bytes))
    }

    /// For each `turn` of a long loop whose steps are paid already. It looks at the limits every so often.
    #[inline(always)]
    pub fn pace(&self, turn: usize) -> Result<()> {
        if turn % TURNS_BETWEEN_CHECKS == TURNS_BETWEEN_CHECKS - 1 { self.check_limits(0) } else { Ok(()) }
    }

    /// Asks before allocating `bytes`, in the arena or for a while outside it.
    #[inline]
    pub fn ask_for_memory(&self, bytes: usize) -> Result<()> {
        self.draw(steps::to_copy(bytes), 0, bytes)
    }

    /// Counts steps for work that holds a buffer of `bytes` outside the arena.
    #[inline(always)]
    pub fn charge_holding(&self, steps: usize, bytes: usize) -> Result<()> {
        self.draw(steps, bytes, 0)
    }

    #[inline(always)]
    fn draw(&self, steps: usize, held: usize, wanted: usize) -> Result<()> {
        match self.budget.fuel.get().checked_sub(steps as u64) {
            Some(left) => {
                self.budget.fuel.set(left);
                Ok(())
            }
            None => self.refuel(steps as u64, held, wanted),
        }
    }

    /// Whether half the memory limit is used.
    pub(crate) fn is_short_of_memory(&self) -> bool {
        self.arena_in_use() as u64 > self.budget.limits.max_memory / 2
    }

    /// Counts memory outside the arena that stays until the render ends.
    pub fn count_memory_until_end(&self, bytes: usize) -> Result<()> {
        self.ask_for_memory(bytes)?;
        self.budget.outside.set(self.budget.outside.get() + bytes);
        Ok(())
    }

    /// Counts memory that was allocated for this render without asking, such as a file that it read or compiled.
    pub fn count_memory_taken(&self, bytes: usize) -> Result<()> {
        self.budget.outside.update(|outside| outside + bytes);
        self.check_limits(0)
    }

    pub fn deadline(&self) -> Deadline {
        self.budget.deadline.get()
    }

    /// Leaves this VM only the time that another one had left.
    pub fn set_deadline(&self, deadline: Deadline) {
        self.budget.deadline.set(deadline);
    }

    /// Counts memory outside the arena, which was asked for already, for as long as the result lives.
    pub fn count_memory_while_held(&self, bytes: usize) -> CountedMemory<'_> {
        self.budget.outside.update(|outside| outside + bytes);
        CountedMemory { outside: &self.budget.outside, bytes }
    }

    /// Runs `work`, which may call back into a template, while `bytes` outside the arena wait for it.
    pub fn count_memory_during<T>(&self, bytes: usize, work: impl FnOnce() -> T) -> T {
        let _counted = self.count_memory_while_held(bytes);
        work()
    }

    /// Counts the steps to visit all of `node`, however much of it is shared, before a walk that cannot be stopped.
    pub fn charge_tree(&self, node: Node<'_>) -> Result<()> {
        self.charge_subtree(node, 0)
    }

    fn charge_subtree(&self, node: Node<'_>, depth: usize) -> Result<()> {
        match node.items() {
            None => self.charge(1 + steps::to_copy(node.as_bytes().map_or(0, <[_]>::len))),
            Some(_) if depth >= MAX_DEPTH => Err(too_deep()),
            Some(items) => {
                self.charge(1)?;
                let mut children = items.iter().flat_map(|item| [item.key, item.value]);
                children.try_for_each(|child| self.charge_subtree(child, depth + 1))
            }
        }
    }

    /// Makes ready to run functions of up to `length` instructions, all of which one step can run.
    pub(crate) fn expect_functions_of(&self, length: usize) {
        let (fewest, most) = INSTRUCTIONS_BETWEEN_CHECKS.into_inner();
        let instructions = (self.budget.limits.max_memory / LIMIT_BYTES_PER_INSTRUCTION).clamp(fewest, most);
        self.budget.ration_to(instructions / length.max(1) as u64);
        self.budget.drain();
    }

    pub fn steps_taken(&self) -> u64 {
        self.budget.limits.max_steps - self.steps_left()
    }

    pub fn steps_left(&self) -> u64 {
        self.budget.reserve.get() + self.budget.fuel.get()
    }

    /// Fails if a limit on steps, memory or time was ever met, or cancellation noticed.
    pub fn within_limits(&self) -> Result<()> {
        self.budget.met.borrow().clone().map_or(Ok(()), Err)
    }

    /// Lets work go on after some was refused for its size, which a real render may never ask for. Returns whether it
    /// can: not once time is up.
    pub(crate) fn overlook_limit(&self, refusal: &Error) -> bool {
        let is_about_size = |error: &Error| {
            matches!(error.first().limit, Some(Limit::Steps | Limit::Memory | Limit::Depth | Limit::Size))
        };
        let mut met = self.budget.met.borrow_mut();
        let can_go_on = is_about_size(refusal) && met.as_ref().is_none_or(is_about_size);
        met.take_if(|_| can_go_on);
        can_go_on
    }

    /// Looks at every limit but steps now, for work that holds `bytes` outside the arena.
    pub fn check_limits(&self, bytes: usize) -> Result<()> {
        self.check(bytes, 0)
    }

    fn check(&self, held: usize, wanted: usize) -> Result<()> {
        self.within_limits()?;
        self.measure(held, wanted).map_err(|limit| self.budget.meet(limit))
    }

    /// `held` bytes are outside the arena for now, and `wanted` more are about to be allocated.
    fn measure(&self, held: usize, wanted: usize) -> Result<()> {
        let Budget { limits, deadline, outside, start, headroom, .. } = &self.budget;
        let (in_arena, arena_size) = (self.arena_in_use(), self.arena().allocated_bytes());
        let counted = (outside.get() + self.bytes_being_built()).saturating_add(held);
        let metered = start.allocated.growth().saturating_sub(arena_size.saturating_sub(start.arena_size));
        let stack = native_address().abs_diff(start.native_address);

        let total = |outside: usize| in_arena.saturating_add(wanted).saturating_add(outside) as u64;
        let most_in_all = limits.max_memory.saturating_add((limits.max_memory / 2).max(LEAST_OVERHEAD));
        if total(counted) > limits.max_memory || total(metered + stack) > most_in_all {
            let message = format!("this render needs more than its memory limit of {}", size(limits.max_memory));
            return Err(Problem::limit(Limit::Memory, message).into());
        }
        // An arena that an earlier render left has room to spare, which this one need not ask the system about.
        let arena_size = if arena_size > start.arena_size { arena_size } else { 0 };
        headroom.ensure(arena_size, counted.max(metered).saturating_add(wanted)).map_err(out_of_memory)?;
        if limits.cancelled.is_some_and(platform::is_set) {
            return Err(Problem::new(Kind::Cancelled, "the render was cancelled").into());
        }
        if let (Deadline(Some(deadline)), Some(timeout)) = (deadline.get(), limits.timeout)
            && Instant::now() >= deadline
        {
            let message = format!("this render ran past its time limit of {timeout:?}");
            return Err(Problem::limit(Limit::Time, message).into());
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn refuel(&self, steps: u64, held: usize, wanted: usize) -> Result<()> {
        self.check(held, wanted)?;
        let bytes = held.saturating_add(wanted);
        if bytes > u32::MAX as usize && steps > STEPS_BETWEEN_CHECKS {
            let problem = Problem::fixed_limit(Limit::Size, "a single value must be smaller than 4 GiB");
            return Err(self.budget.meet(problem.into()));
        }
        let Budget { limits, fuel, reserve, ration, .. } = &self.budget;
        let Some(left) = (reserve.get() + fuel.get()).checked_sub(steps) else {
            let message = format!("this render ran past its limit of {} steps", limits.max_steps);
            return Err(self.budget.meet(Problem::limit(Limit::Steps, message).into()));
        };
        let is_timed = limits.timeout.is_some() || limits.cancelled.is_some();
        if is_timed && steps > STEPS_BETWEEN_CHECKS && steps >= steps::to_copy(bytes) as u64 {
            self.budget.ration_to(BYTES_BETWEEN_CHECKS / (bytes as u64 + 1));
        }
        // With a fixed amount, a loop could always run out at the same charge, and never at the one that names its buffer.
        let shortfall = (left.wrapping_mul(SCATTER) >> 32) % (ration.get() / 2 + 1);
        fuel.set(left.min(ration.get() - shortfall));
        reserve.set(left - fuel.get());
        Ok(())
    }
}

fn size(bytes: u64) -> String {
    let unit = [(30, "GiB"), (20, "MiB"), (10, "KiB")]
        .into_iter()
        .find(|(shift, _)| bytes != 0 && bytes.trailing_zeros() >= *shift);
    unit.map_or_else(|| format!("{bytes} bytes"), |(shift, name)| format!("{} {name}", bytes >> shift))
}

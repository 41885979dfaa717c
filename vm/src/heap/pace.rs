//! When to collect.
//!
//! A collection costs about as much as the live data that it looks into. So the next one waits until a like amount has
//! been allocated, which keeps the total work linear and the heap within a small multiple of the live data.
//!
//! A full collection sets a *ceiling* on the heap in that way. Below the ceiling the young generation is collected
//! often, so that the same memory is used again while the processor still has it in its cache.

use std::cell::Cell;

/// What a region may allocate before its first collection. A render that uses less than this never collects.
pub(super) const LEAST_WAIT: usize = if cfg!(debug_assertions) { 64 << 10 } else { 1 << 20 };
/// While memory is of little account, the ceiling is this many times the work away, up to `MOST_GENEROUS_WAIT`.
const GENEROSITY: usize = if cfg!(debug_assertions) { 4 } else { 128 };
const MOST_GENEROUS_WAIT: usize = 4 << 20;
/// The young generation may grow to this many times the work of its last collection.
const YOUNG_WAIT_PER_WORK: usize = 4;
/// Old garbage cuts the free memory into small holes. So a full collection also comes once this many times its cost has
/// been allocated, however far the ceiling is.
const ALLOWANCE_PER_COST: usize = 64;
/// Debug builds collect at every chance until that has cost this much work, so that any test can find a mistake.
const EAGER_WORK: usize = if cfg!(debug_assertions) { 1 << 20 } else { 0 };
/// What a collection counts as, if it looks into less.
const LEAST_WORK: usize = 1 << 10;
/// When collecting at every chance, this many collections of the young generation follow each full one.
const EAGER_YOUNG_COLLECTIONS: usize = 4;

/// How often a VM collects. A template cannot tell, so tests compare them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Collecting {
    #[default]
    WhenDue,
    AtEveryChance,
    Never,
}

pub(super) struct Pace {
    max_memory: usize,
    /// How much a new region may allocate before it is collected.
    pub first_wait: Cell<usize>,
    /// How much more work may go into collecting at every chance.
    eager_work: Cell<usize>,
}

/// What a collection found, all in bytes.
#[derive(Clone, Copy)]
pub(super) struct Survey {
    /// The memory that it covered, and how much of that it kept.
    pub condemned: usize,
    pub kept: usize,
    /// How much it looked into.
    pub work: usize,
    /// What all regions together have now.
    pub in_use: usize,
    /// What it has added to the remembered places that only a full collection can tidy.
    pub remembered: usize,
}

/// When a region's next collections come.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// The bytes in use at which the next one is due, and at which it is a full one.
    pub due_at: usize,
    ceiling: usize,
    /// How much more may be allocated before a full one.
    allowance: usize,
}

impl Plan {
    pub fn is_at_ceiling(self, in_use: usize) -> bool {
        in_use >= self.ceiling
    }

    pub fn is_next_full(self) -> bool {
        self.is_at_ceiling(self.due_at) || self.allowance == 0
    }
}

impl Survey {
    /// Strings are marked but not looked into, so they cost far less than their size.
    fn cost(self) -> usize {
        self.work.max(self.kept / 4)
    }
}

impl Pace {
    pub fn new(max_memory: u64) -> Self {
        let max_memory = max_memory.try_into().unwrap_or(usize::MAX);
        let pace = Self { max_memory, first_wait: Cell::new(0), eager_work: Cell::new(0) };
        pace.set(Collecting::WhenDue);
        pace
    }

    pub fn set(&self, collecting: Collecting) {
        self.set_eager_work(if collecting == Collecting::AtEveryChance { usize::MAX } else { EAGER_WORK });
        if collecting == Collecting::Never {
            self.first_wait.set(usize::MAX);
        }
    }

    fn set_eager_work(&self, work: usize) {
        self.eager_work.set(work);
        self.first_wait.set(if work > 0 { 0 } else { LEAST_WAIT.min(self.max_memory / 8) });
    }

    /// Counts a collection's work, and returns whether to go on collecting at every chance.
    fn stays_eager(&self, survey: Survey) -> bool {
        self.set_eager_work(self.eager_work.get().saturating_sub(survey.work.max(LEAST_WORK)));
        self.eager_work.get() > 0
    }

    pub fn after_full(&self, survey: Survey) -> Plan {
        if self.stays_eager(survey) {
            return Plan { due_at: 0, ceiling: self.ceiling(survey), allowance: EAGER_YOUNG_COLLECTIONS };
        }
        self.plan(survey.in_use, 0, self.ceiling(survey), survey.cost().saturating_mul(ALLOWANCE_PER_COST))
    }

    pub fn after_young(&self, plan: Plan, survey: Survey) -> Plan {
        if self.stays_eager(survey) {
            return Plan { allowance: plan.allowance - 1, ..plan };
        }
        let ceiling = plan.ceiling.saturating_sub(survey.remembered);
        self.plan(survey.in_use, survey.work, ceiling, plan.allowance.saturating_sub(survey.condemned))
    }

    /// When the next collection is due, for a region that has only full ones.
    pub fn only_full_due_at(&self, survey: Survey) -> usize {
        if self.stays_eager(survey) { 0 } else { self.ceiling(survey) }
    }

    fn plan(&self, in_use: usize, young_work: usize, ceiling: usize, allowance: usize) -> Plan {
        let wait = young_work.saturating_mul(YOUNG_WAIT_PER_WORK).max(self.first_wait.get() / 2);
        let allowance = if allowance > wait { allowance } else { 0 };
        Plan { due_at: in_use.saturating_add(wait).min(ceiling), ceiling, allowance }
    }

    /// How far the heap may grow after a full collection.
    fn ceiling(&self, survey: Survey) -> usize {
        let cost = survey.cost();
        let wanted = cost.saturating_mul(GENEROSITY).min(MOST_GENEROUS_WAIT).max(cost);
        // Near the limit on memory, garbage must not be what passes it.
        let affordable = self.max_memory.saturating_sub(survey.in_use) / 4;
        survey.in_use.saturating_add(wanted.min(affordable.max(cost / 8)).max(self.first_wait.get()))
    }
}

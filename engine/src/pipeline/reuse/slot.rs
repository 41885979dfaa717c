//! When a program gets its base render, and how much that may cost.

use std::sync::{
    Arc, Mutex, OnceLock,
    atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
};

use ytt_vm::Deadline;

use super::Base;
use crate::{Format, Request, Reusing, Task, Values, modules::regexp::RegexCache, project::Project, workspace};

/// A base costs about two renders. So a program that is rendered no more often than this loses a quarter at worst.
const RENDERS_BEFORE_A_BASE: u64 = 8;
/// The shared values alone may lead to far more work than any job does. A base may take this many times a job's steps.
const MOST_STEPS_PER_JOB_STEP: u64 = 8;
const LEAST_STEPS: u64 = 100_000;
/// The bytes for the bases of a program and of all that are derived from it.
const ROOM: usize = 64 << 20;

/// The bases that a program's renders can use.
pub(crate) struct Bases {
    own: Arc<Slot>,
    /// That of the program which this one is derived from. It serves until there is one of its own, if ever.
    inherited: Option<Arc<Slot>>,
}

/// The place for one program's base.
struct Slot {
    project: Arc<Project>,
    /// The values that its jobs share, in order.
    values: Vec<Values>,
    /// How many of those come before a job's own.
    values_before_jobs: usize,
    /// What is left of [`ROOM`].
    room: Arc<AtomicUsize>,
    renders: AtomicU64,
    making: Mutex<()>,
    base: OnceLock<Base>,
}

impl Bases {
    pub fn new(project: &Arc<Project>) -> Self {
        Self { own: Slot::new(project, Vec::new(), 0, &Arc::new(AtomicUsize::new(ROOM))), inherited: None }
    }

    /// For a derived program with other files.
    pub fn for_project(&self, project: &Arc<Project>) -> Self {
        self.derived(Slot::new(project, self.own.values.clone(), self.own.values_before_jobs, &self.own.room))
    }

    /// For a derived program whose jobs share other values.
    pub fn for_values(&self, values: Vec<Values>, values_before_jobs: usize) -> Self {
        self.derived(Slot::new(&self.own.project, values, values_before_jobs, &self.own.room))
    }

    fn derived(&self, own: Arc<Slot>) -> Self {
        Self { own, inherited: Some(Arc::clone(&self.own)) }
    }

    /// The best base for `request`, if it can use one.
    pub fn find(&self, request: &Request) -> Option<&Base> {
        let base = self.own.base.get().or_else(|| self.inherited.as_ref()?.base.get())?;
        // Under a lower limit, a render that skips most of the work could pass where a whole one fails.
        (can_reuse(request) && base.size() as u64 <= request.vm_limits().max_memory).then_some(base)
    }

    /// Counts a render that has succeeded in `steps`, and makes a base if one is due.
    pub fn count_render(&self, request: &Request, regexes: &Arc<RegexCache>, steps: u64, deadline: Deadline) {
        if !can_reuse(request) || self.own.base.get().is_some() {
            return;
        }
        // Many programs that are each rendered once gain from a base of the one that they are derived from.
        let inherited = self.inherited.as_ref().filter(|_| self.own.renders.load(Relaxed) == 0);
        for slot in inherited.into_iter().chain([&self.own]) {
            slot.count_render(request, regexes, steps, deadline);
        }
    }
}

/// The other tasks and options follow each value on its way, so they take every step.
fn can_reuse(request: &Request) -> bool {
    matches!(request.task, Task::Render | Task::InspectValues | Task::Test(_))
        && request.format != Format::Positions
        && !(request.profile || request.origins)
        && request.reusing != Reusing::Never
}

impl Slot {
    fn new(
        project: &Arc<Project>,
        values: Vec<Values>,
        values_before_jobs: usize,
        room: &Arc<AtomicUsize>,
    ) -> Arc<Self> {
        let (project, room) = (Arc::clone(project), Arc::clone(room));
        let (renders, making, base) = Default::default();
        Arc::new(Self { project, values, values_before_jobs, room, renders, making, base })
    }

    /// A base is made after a render, in the time that this has left, so one that meets a limit fails no job. It is
    /// tried again after twice as many renders.
    fn count_render(&self, request: &Request, regexes: &Arc<RegexCache>, steps: u64, deadline: Deadline) {
        if self.base.get().is_some() {
            return;
        }
        let count = self.renders.fetch_add(1, Relaxed) + 1;
        if (count >= RENDERS_BEFORE_A_BASE || request.reusing == Reusing::AfterOneRender)
            && count.is_power_of_two()
            && let Ok(_making) = self.making.try_lock()
            && self.base.get().is_none()
        {
            let request = self.request_like(request, steps);
            let make = |_: &_| Base::make(&self.project, regexes, request, self.values_before_jobs, deadline);
            if let Ok(Ok(base)) = workspace::run(make)
                && self.room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(base.size())).is_ok()
            {
                let _ = self.base.set(base);
            }
        }
    }

    fn request_like(&self, job: &Request, steps: u64) -> Request {
        let Request { format, skip_validation, collecting, mut limits, .. } = *job;
        let most = job.vm_limits();
        limits.max_steps = most.max_steps.min(steps.saturating_mul(MOST_STEPS_PER_JOB_STEP).max(LEAST_STEPS));
        limits.max_memory = most.max_memory.min(self.room.load(Relaxed).max(1) as u64);
        let (values, cancel) = (self.values.clone(), job.cancel.clone());
        Request { format, values, skip_validation, collecting, limits, cancel, ..Request::default() }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if let Some(base) = self.base.get() {
            self.room.fetch_add(base.size(), Relaxed);
        }
    }
}

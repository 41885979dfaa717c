//! What a render works in, and hands on to the next: an arena and a native stack.
//!
//! Both are costly to set up and hold nothing of a program, so one pool serves the whole process. An idle program has
//! neither.

use std::{
    num::NonZeroUsize,
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
    thread,
};

use bumpalo::Bump;
use ytt_diagnostics::{Limit, Problem, Result};

use crate::stack::Stack;

/// An arena that grew past this is freed, so that one huge render does not hold its memory for good.
const LARGEST_KEPT_ARENA: usize = 32 << 20;

/// The workspaces that are not in use. The one that was used last is on top, since its pages are the warmest.
static IDLE: Mutex<Vec<Workspace>> = Mutex::new(Vec::new());

struct Workspace {
    arena: Bump,
    stack: Stack,
}

/// Runs `work` on the engine's stack, with an empty arena.
pub(crate) fn run<T>(work: impl FnOnce(&Bump) -> T) -> Result<T> {
    let spare = lock(&IDLE).pop();
    let mut workspace = spare.map_or_else(Workspace::new, Ok)?;
    let result = workspace.stack.run(|| work(&workspace.arena));
    workspace.put_back();
    Ok(result)
}

impl Workspace {
    fn new() -> Result<Self> {
        let stack = Stack::new().map_err(|error| {
            Problem::limit(Limit::SystemMemory, format!("the system has no memory for a render's stack: {error}"))
        })?;
        Ok(Self { arena: Bump::with_capacity(60 << 10), stack })
    }

    fn put_back(mut self) {
        if self.arena.allocated_bytes() > LARGEST_KEPT_ARENA {
            return;
        }
        self.arena.reset();
        let mut idle = lock(&IDLE);
        if has_room(idle.len()) {
            idle.push(self);
        }
    }
}

/// A burst of renders on many threads leaves no more workspaces behind than the cores can keep busy.
fn has_room(idle_count: usize) -> bool {
    const KEPT_FOR_EACH_CORE: usize = 2;
    static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, NonZeroUsize::get));
    // Counting the cores takes several system calls, which the first test spares a lone render.
    idle_count < KEPT_FOR_EACH_CORE || idle_count < KEPT_FOR_EACH_CORE * *CORES
}

/// No work runs while one of these locks is held, so a poisoned one still holds whole values.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

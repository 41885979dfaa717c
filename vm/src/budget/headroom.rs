//! Making sure that the system does not refuse an allocation that cannot fail.
//!
//! Rust ends the process when a `Vec` or a `Box` is refused memory, and a render makes many of those. Two things keep
//! that from happening:
//!
//! - Whenever a render has grown, it tries whether the system has room for all that it could allocate before it next
//!   looks at its limits. That is a *probe*. It includes the room that other renders are counting on.
//! - The process holds a block that it never touches, the *ballast*. If a small allocation is refused all the same,
//!   [`super::Metered`] frees that and tries again. Renders then fail until the ballast can be had back.

use std::{
    cell::Cell,
    collections::TryReserveError,
    hint::black_box,
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
};

use super::meter::{Reading, unmetered};

const BALLAST_SIZE: usize = 16 << 20;
/// A smaller render makes no probe, since the ballast covers whatever it can do next.
const SMALLEST_PROBED: usize = BALLAST_SIZE / 8;
/// Room for the small allocations between two looks at the limits.
const MOST_SLACK: usize = 32 << 20;

/// Empty while it is given up. Its lock is also held during a probe, which takes the very room that others count on.
static BALLAST: Mutex<Vec<u8>> = Mutex::new(Vec::new());
static HAS_BALLAST: AtomicBool = AtomicBool::new(false);
/// The sum of every running render's [`Headroom::promised`].
static PROMISED: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// This thread holds the lock, and expects that its allocation may fail.
    static IS_TRYING: Cell<bool> = const { Cell::new(false) };
}

/// One render's claim on what the system has left.
#[derive(Default)]
pub(super) struct Headroom {
    /// The size of the arena, and of the memory outside it, at the last probe.
    probed: Cell<(usize, usize)>,
    promised: Cell<usize>,
}

impl Headroom {
    /// Fails unless a render of this size can safely go on.
    pub fn ensure(&self, arena_size: usize, outside: usize) -> Result<(), TryReserveError> {
        take_ballast()?;
        let (arena_before, outside_before) = self.probed.get();
        let size = arena_size.saturating_add(outside);
        let has_grown = arena_size > arena_before || outside > outside_before + outside_before / 4;
        if size < SMALLEST_PROBED || !has_grown {
            return Ok(());
        }
        self.probed.set((arena_size, outside));
        // Buffers may grow by a quarter before the next probe, and then double.
        let room = size.saturating_mul(4).min(MOST_SLACK).saturating_add(outside).saturating_add(outside / 2);
        let _lock = lock_ballast();
        let others = PROMISED.load(Relaxed).saturating_sub(self.promised.get());
        try_allocate(others.saturating_add(room))?;
        PROMISED.fetch_add(room.wrapping_sub(self.promised.replace(room)), Relaxed);
        Ok(())
    }
}

impl Drop for Headroom {
    fn drop(&mut self) {
        if self.promised.get() > 0 {
            PROMISED.fetch_sub(self.promised.get(), Relaxed);
        }
    }
}

/// Only [`super::Metered`] can make use of ballast. In WebAssembly it would be real memory, and not just addresses.
fn take_ballast() -> Result<(), TryReserveError> {
    if HAS_BALLAST.load(Relaxed) || !Reading::now().is_metered() || cfg!(target_family = "wasm") {
        return Ok(());
    }
    let mut ballast = lock_ballast();
    if ballast.capacity() == 0 {
        *ballast = unmetered(|| try_allocate(BALLAST_SIZE))?;
        HAS_BALLAST.store(true, Relaxed);
    }
    Ok(())
}

/// For an allocation of `size` bytes that was refused: waits for any probe to end, and gives up the ballast if need be.
/// A large allocation has a caller that can take a refusal, or was covered by a probe.
#[cold]
pub(super) fn retry(size: usize, allocate: &dyn Fn() -> *mut u8) -> *mut u8 {
    if IS_TRYING.get() {
        return std::ptr::null_mut();
    }
    let mut ballast = lock_ballast();
    let block = allocate();
    if !block.is_null() || size > BALLAST_SIZE / 2 {
        return block;
    }
    HAS_BALLAST.store(false, Relaxed);
    unmetered(|| *ballast = Vec::new());
    allocate()
}

/// The caller holds the lock.
fn try_allocate(size: usize) -> Result<Vec<u8>, TryReserveError> {
    let mut block = Vec::new();
    IS_TRYING.set(true);
    let result = black_box(&mut block).try_reserve_exact(size);
    IS_TRYING.set(false);
    result.map(|()| block)
}

fn lock_ballast() -> MutexGuard<'static, Vec<u8>> {
    BALLAST.lock().unwrap_or_else(PoisonError::into_inner)
}

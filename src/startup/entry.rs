//! The entry point, in place of Rust's own. That one reads `/proc` and maps a signal stack so that it can name a stack
//! overflow, which the engine's bounds rule out.

use std::{ffi::c_int, fs::File, mem, panic};

const STATUS_AFTER_PANIC: c_int = 101;

// SAFETY: the crate is `no_main`, so nothing else has this name.
#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    // SAFETY: no other thread runs yet. A closed pipe now fails the write instead of ending the process.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    fill_closed_streams();
    super::memory::prepare();
    panic::catch_unwind(crate::run).map_or(STATUS_AFTER_PANIC, c_int::from)
}

/// Otherwise an output file could get the number of standard error, and a warning would end up in it.
fn fill_closed_streams() {
    // SAFETY: the call only reads the descriptor's flags.
    let is_closed = |stream| unsafe { libc::fcntl(stream, libc::F_GETFD) } == -1;
    while (0..=2).any(is_closed)
        && let Ok(null) = File::options().read(true).write(true).open("/dev/null")
    {
        mem::forget(null);
    }
}

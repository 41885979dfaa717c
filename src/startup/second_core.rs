//! Getting a thread onto another core at once.
//!
//! Linux often queues a new thread behind the one that made it, and moves it only after a millisecond or two, by when a
//! render is over.

use std::{mem, os::unix::thread::JoinHandleExt, thread};

pub fn spawn(work: impl FnOnce() + Send + 'static) {
    const SIZE: usize = size_of::<libc::cpu_set_t>();
    // SAFETY: a set of cores is plain bits, each call gets its size, and the thread is neither joined nor detached yet.
    unsafe {
        let mut allowed: libc::cpu_set_t = mem::zeroed();
        libc::sched_getaffinity(0, SIZE, &mut allowed);
        let mut others = allowed;
        libc::CPU_CLR((libc::sched_getcpu() as usize).min(libc::CPU_SETSIZE as usize - 1), &mut others);
        if libc::CPU_COUNT(&others) == 0 {
            return;
        }
        let spawned = thread::Builder::new().spawn(move || {
            libc::sched_setaffinity(0, SIZE, &allowed);
            super::memory::prepare();
            work();
        });
        // For a thread that has ended, the call would move this one instead.
        if let Some(thread) = spawned.ok().filter(|thread| !thread.is_finished()) {
            libc::pthread_setaffinity_np(thread.as_pthread_t(), SIZE, &others);
        }
    }
}

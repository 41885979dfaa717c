//! Setting up the heap for a short life. Faulting in its pages one by one takes a third of a typical render's time.
#![allow(unsafe_code)]

/// Keeps allocations in one stretch of memory, and asks for huge pages there.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn prepare() {
    const HUGE_PAGE: usize = 2 << 20;
    const STRETCH: usize = 32 << 20;
    // SAFETY: these calls only tune the allocator and advise the kernel; no memory is read or written.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, HUGE_PAGE as libc::c_int * 2);
        libc::mallopt(libc::M_TOP_PAD, STRETCH as libc::c_int);
        libc::mallopt(libc::M_TRIM_THRESHOLD, STRETCH as libc::c_int * 4);
        // A block that is never used grows the heap, and is then cut to end where a huge page can start.
        let filler = libc::malloc(HUGE_PAGE + HUGE_PAGE / 2);
        if filler.is_null() {
            return;
        }
        let boundary = filler.map_addr(|start| (start + 64).next_multiple_of(HUGE_PAGE));
        libc::madvise(boundary, STRETCH - HUGE_PAGE, libc::MADV_HUGEPAGE);
        std::hint::black_box(libc::realloc(filler, boundary.addr() - filler.addr()));
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn prepare() {}

//! Setting up the heap for a short life. Faulting in its pages one by one takes a good part of a typical render's time.

/// Keeps the calling thread's allocations in one stretch of memory, and asks for huge pages there.
pub fn prepare() {
    const HUGE_PAGE: usize = 2 << 20;
    /// Only address space. A block beyond it is mapped on its own, and its ragged ends take small pages.
    const STRETCH: usize = 256 << 20;
    /// More than the heap starts with, so that it has to grow.
    const FIRST_BLOCK: usize = 256 << 10;
    // SAFETY: these calls only tune the allocator and advise the kernel; the block is neither read nor written.
    unsafe {
        if is_limited(libc::RLIMIT_AS) || is_limited(libc::RLIMIT_DATA) {
            // Address space is scarce, and a heap for each thread would reserve 64 MiB of it.
            libc::mallopt(libc::M_ARENA_MAX, 1);
            return;
        }
        libc::mallopt(libc::M_MMAP_THRESHOLD, HUGE_PAGE as libc::c_int * 2);
        libc::mallopt(libc::M_TOP_PAD, STRETCH as libc::c_int);
        libc::mallopt(libc::M_TRIM_THRESHOLD, STRETCH as libc::c_int * 2);
        let filler = libc::malloc(FIRST_BLOCK);
        if filler.is_null() {
            // The system will not promise that much, and would refuse every later allocation too.
            libc::mallopt(libc::M_TOP_PAD, 0);
            return;
        }
        // The block then takes up all that lies before the first place where a huge page can start.
        let boundary = filler.map_addr(|start| (start + FIRST_BLOCK + 64).next_multiple_of(HUGE_PAGE));
        libc::madvise(boundary, STRETCH - 2 * HUGE_PAGE, libc::MADV_HUGEPAGE);
        std::hint::black_box(libc::realloc(filler, boundary.addr() - filler.addr()));
    }
}

fn is_limited(resource: libc::__rlimit_resource_t) -> bool {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the call writes only to `limit`.
    unsafe { libc::getrlimit(resource, &mut limit) };
    limit.rlim_cur != libc::RLIM_INFINITY
}

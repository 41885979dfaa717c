//! Starting the process quickly, since a small render is mostly start-up. On Linux with glibc only.
#![allow(unsafe_code)]

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod entry;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod memory;

/// Makes the calling thread's heap quick to fill.
pub fn prepare_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    memory::prepare();
}

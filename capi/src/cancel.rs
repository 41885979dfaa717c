//! Stopping a render from another thread.

use ytt_engine::Cancel;

use crate::barrier::{self, infallible};

/// A switch that stops renders from another thread. It cannot be reset.
#[derive(Default)]
pub struct ytt_cancel(pub(crate) Cancel);

/// A switch that has not been triggered.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_cancel_new() -> Option<Box<ytt_cancel>> {
    barrier::new()
}

/// Frees a switch, without triggering it.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_cancel_free(cancel: Option<Box<ytt_cancel>>) {
    barrier::free(cancel);
}

/// Makes every render whose request has this switch fail with `YTT_ERROR_CANCELLED`, now or later. It does not wait.
#[unsafe(no_mangle)]
pub extern "C" fn ytt_cancel_trigger(cancel: Option<&ytt_cancel>) {
    infallible(|| cancel.map(|cancel| cancel.0.cancel()));
}

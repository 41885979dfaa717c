//! Ctrl-C and termination cancel a batch, or wait for a write, so that no file or line is left half written.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicUsize, Ordering},
};

use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};
use ytt_engine::Cancel;

use crate::console::{Result, Stop, input_error};

#[derive(Default)]
pub struct Interrupt {
    cancelled: Arc<AtomicBool>,
    signal: Arc<AtomicUsize>,
}

impl Interrupt {
    /// A second signal ends the process at once.
    pub fn listen() -> Result<Self> {
        let interrupt = Self::default();
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, interrupt.cancelled.clone())
                .and_then(|_| flag::register_usize(signal, interrupt.signal.clone(), signal as usize))
                .and_then(|_| flag::register(signal, interrupt.cancelled.clone()))
                .map_err(|error| input_error(format!("cannot listen for signals: {error}")))?;
        }
        Ok(interrupt)
    }

    pub fn cancel(&self) -> Cancel {
        self.cancelled.clone().into()
    }

    /// The number of the signal that came, if one did.
    pub fn signal(&self) -> Option<u8> {
        Some(self.signal.load(Ordering::SeqCst) as u8).filter(|signal| *signal != 0)
    }
}

/// Lets `write` finish before a signal ends the command.
pub fn held_during(write: impl FnOnce() -> Result) -> Result {
    let interrupt = Interrupt::listen()?;
    write()?;
    interrupt.signal().map_or(Ok(()), |signal| Err(Stop::Signalled(signal)))
}

//! The standard streams, and the ways in which a command ends.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use ytt_engine::{Diagnostic, Diagnostics, Kind, Severity};

use crate::settings::Settings;

pub type Result<T = (), E = Stop> = std::result::Result<T, E>;

/// Why a command ends early.
pub enum Stop {
    /// Exit 1, after these.
    Failed(Diagnostics),
    /// Exit 0: whoever read the output has gone.
    BrokenPipe,
    /// Exit as a shell reports this signal.
    Signalled(u8),
}

impl<T: Into<Diagnostics>> From<T> for Stop {
    fn from(diagnostics: T) -> Self {
        Self::Failed(diagnostics.into())
    }
}

/// An error in the arguments, or in what they name.
pub fn input_error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Error, Kind::Input, message)
}

/// Writes to standard output at once.
pub fn print(bytes: &[u8]) -> Result {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Stop::BrokenPipe,
        _ => Diagnostic::new(Severity::Error, Kind::Output, format!("cannot write to standard output: {error}")).into(),
    })
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn log(bytes: &[u8]) {
    _ = io::stderr().write_all(bytes);
}

/// Writes diagnostics to standard error, in the form that the settings and the terminal call for.
pub fn report(diagnostics: &Diagnostics, settings: &Settings) {
    if diagnostics.is_empty() {
        return;
    }
    if settings.json_diagnostics {
        log(diagnostics.iter().map(|diagnostic| diagnostic.to_json() + "\n").collect::<String>().as_bytes());
    } else if AutoStream::choice(&io::stderr()) == ColorChoice::Never {
        log(as_lines(diagnostics.to_string()).as_bytes());
    } else {
        _ = anstream::stderr().write_all(as_lines(diagnostics.to_coloured()).as_bytes());
    }
}

fn as_lines(text: String) -> String {
    if text.ends_with('\n') { text } else { text + "\n" }
}

/// A name from an input, with its control characters spelt out.
pub fn printable(name: &str) -> String {
    ytt_engine::printable(name).replace('\n', "\\n").replace('\t', "\\t")
}

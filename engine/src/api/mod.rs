//! What callers give a program, and what they get back.

mod diagnostic;
mod file;
mod json_values;
mod options;
mod outcome;
mod profile;
mod request;
mod test;
mod values;

pub use diagnostic::{Detail, Diagnostic, Diagnostics, Kind, Limit, Location, Severity, Step};
pub use file::File;
pub(crate) use file::Purpose;
pub use options::{Interface, Options};
pub use outcome::{Excerpt, Origin, Outcome, Output, OutputFile};
pub(crate) use outcome::{Part, PartContent};
pub use profile::{FileTiming, Profile, Timing};
pub use request::{Cancel, Format, Limits, Query, Request, Reusing, SchemaFormat, Task};
pub(crate) use test::TESTS_DIRECTORY;
pub use test::Test;
pub(crate) use values::Form;
pub use values::{Key, Values};

/// The version of this implementation.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The version of Carvel's ytt that this one is tested against, and that `version.require_at_least` sees.
pub const REFERENCE_VERSION: &str = "0.52.0";

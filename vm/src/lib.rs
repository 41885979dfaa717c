//! The heap, values and interpreter that run ytt bytecode.
//!
//! A [`Vm`] serves one render. What it makes lives in a heap, which a collector keeps small. This crate knows nothing of
//! files, overlays or schemas: the engine plugs those in through [`Loader`], [`Object`] and [`Builtin`].

mod budget;
mod build;
mod builtins;
mod error;
mod flow;
mod heap;
mod interpreter;
mod machine;
mod ops;
mod platform;
mod profile;
mod provenance;
mod value;
mod warnings;

pub use budget::{CountedMemory, Deadline, Limits, Metered, steps};
pub use build::{Maps, Portable};
pub use builtins::{Args, Builtin, FromValue, optional, vocabulary};
pub(crate) use builtins::{Callable, Iterable};
pub use error::{Error, Result, deferred, error, too_deep};
pub use flow::{Doubtful, doubt_of, is_same, is_wildcard, sure_key};
pub use heap::{Collecting, Holder, Identity, NewCells, Trace, Tracer, ValueCell};
pub use machine::{Instance, Loader, Vm, with_vm};
pub use ops::Iter;
pub use profile::{Activity, Timer, Timing};
pub use provenance::Reading;
pub use value::{BigInt, Bound, Cells, Closure, Dict, List, Module, Object, Range, Read, Struct, Value};

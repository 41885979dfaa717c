//! `libytt`: the engine behind a C ABI, one module for each handle.
//!
//! Doc comments on public items become `include/ytt.h`, whose rules are in `cbindgen.toml`. Pointers are typed as
//! references and boxes, which C callers promise to honour, so only [`bytes`] and callbacks need `unsafe` blocks.

#![allow(unsafe_code, non_camel_case_types)]

#[cfg(panic = "abort")]
compile_error!("libytt must be built with unwinding, or a panic would end its host");

mod barrier;
mod bytes;
mod status;
mod version;

// In the order that the header lists them.
mod project;

mod program;

mod request;

mod cancel;

mod values;

mod output;

mod report;

mod diagnostic;

mod batch;

mod simple;

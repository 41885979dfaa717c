//! Compiles ytt projects once and renders them many times.
//!
//! This crate never touches the file system, the environment, the network or the terminal.

mod api;
mod batch;
mod modules;
mod overlay;
mod schema;
mod validation;

pub use api::*;
pub use batch::{Batch, Ending, Renderer};

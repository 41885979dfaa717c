//! Compiles ytt projects once and renders them many times.
//!
//! This crate never touches the file system, the environment, the network or the terminal.

mod api;
mod batch;
mod contents;
mod decode;
mod difference;
mod encode;
mod explain;
mod modules;
mod overlay;
mod path;
mod pipeline;
mod program;
mod project;
mod render;
mod report;
mod resource;
mod schema;
mod stack;
mod stateful;
mod tree;
mod weight;
mod workspace;

/// Runs the examples of the manual's page.
#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
struct Manual;

pub use api::*;
pub use batch::{Batch, Ending, Renderer};
pub use program::{Program, format, vocabulary};
pub use ytt_vm::Metered;

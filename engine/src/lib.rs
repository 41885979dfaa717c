//! Compiles ytt projects once and renders them many times.
//!
//! This crate never touches the file system, the environment, the network or the terminal.

mod api;

pub use api::*;

//! The YAML node tree, with its reader, writers and formatter.
//!
//! This crate knows nothing of Starlark, and carries annotations without knowing what they mean.

mod error;
mod format;
mod keys;
mod node;
mod position;
mod resource;
mod scalar;
mod slice;
mod spelling;
mod tail;
mod text;

pub mod read;
pub mod scan;
pub mod sort;
pub mod write;

pub use error::{Error, Excess};
pub use format::format;
pub use keys::{KeyIndex, key_hasher};
pub use node::{
    Annotation, Argument, ArgumentValue, Change, History, Item, Items, Kind, Lineage, Meta, Node, Outline, ReadsAs,
    Source, Sources, Syntax, Trail, Unknown,
};
pub use position::{FileId, Pos};
pub use resource::Resource;
pub use slice::{Bytes, Slice};
pub use spelling::Ambiguity;
pub use tail::{LONG_TAIL, drain_tail, move_tail};

/// How deep YAML, expressions and values may nest.
pub const MAX_DEPTH: usize = 1000;

//! What goes wrong in reading or writing.

use crate::{MAX_DEPTH, Pos};

#[derive(Debug)]
pub struct Error {
    /// The cause. It never quotes a value from a supplied file.
    pub message: String,
    pub pos: Pos,
    /// Counted in bytes from 1.
    pub column: Option<u32>,
    pub hint: Option<String>,
    /// The input is valid, but past a limit.
    pub is_limit: bool,
}

/// Boxed, so that success costs no more than its value.
pub(crate) type Fallible<T> = Result<T, Box<Error>>;

impl Error {
    #[cold]
    pub(crate) fn new(message: impl Into<String>, pos: Pos) -> Box<Self> {
        Box::new(Self { message: message.into(), pos, column: None, hint: None, is_limit: false })
    }

    #[cold]
    pub(crate) fn limit(message: impl Into<String>, pos: Pos) -> Box<Self> {
        Box::new(Self { is_limit: true, ..*Self::new(message, pos) })
    }

    #[cold]
    pub(crate) fn fixed_limit(message: impl Into<String>, pos: Pos) -> Box<Self> {
        Self::limit(message, pos).with_hint("this limit cannot be raised")
    }

    #[cold]
    pub(crate) fn too_deep(pos: Pos) -> Box<Self> {
        Self::fixed_limit(format!("YAML nests more than {MAX_DEPTH} levels deep"), pos)
    }

    pub(crate) fn with_hint(mut self: Box<Self>, hint: impl Into<String>) -> Box<Self> {
        self.hint = Some(hint.into());
        self
    }
}

//! What goes wrong in reading or writing.

use crate::Pos;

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

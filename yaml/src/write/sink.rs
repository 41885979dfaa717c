//! The buffer that every writer fills, and the limits on it.

use super::{Guard, Losses, Reuse};
use crate::error::Fallible;
use crate::{Ambiguity, Error, MAX_DEPTH, Pos, Unknown};

/// The most bytes that are written between two calls of the guard, other than those of one scalar.
const STRIDE: usize = 32 << 10;

pub(super) struct Sink<'w> {
    pub out: &'w mut Vec<u8>,
    pub reuse: Reuse<'w>,
    /// Whether the text must read back as the very same values. See [`super::exact_yaml`].
    pub is_exact: bool,
    /// How many losses there were, with those that repeat the one before.
    pub loss_count: usize,
    losses: Losses,
    guard: Guard<'w>,
    /// The size up to which the guard need not be asked.
    allowed: usize,
}

impl<'w> Sink<'w> {
    pub fn new(out: &'w mut Vec<u8>, guard: Guard<'w>) -> Self {
        Self { out, reuse: Reuse::Nothing, is_exact: false, loss_count: 0, losses: Vec::new(), guard, allowed: 0 }
    }

    pub fn reusing(self, reuse: Reuse<'w>) -> Self {
        Self { reuse, ..self }
    }

    #[inline]
    pub fn run(mut self, write: impl FnOnce(&mut Self) -> Fallible<()>) -> Result<Losses, Error> {
        write(&mut self).map_err(|error| *error)?;
        Ok(self.losses)
    }

    #[cold]
    pub fn note_loss(&mut self, ambiguity: Ambiguity, pos: Pos) {
        self.loss_count += 1;
        if self.losses.last().is_none_or(|(last, last_pos)| (*last, last_pos.file) != (ambiguity, pos.file)) {
            self.losses.push((ambiguity, pos));
        }
    }

    #[inline]
    pub fn put(&mut self, bytes: &[u8]) {
        self.out.extend_from_slice(bytes);
    }

    /// Writes a float with `spell`, which leaves a whole number without a fraction.
    pub fn float(&mut self, value: f64, spell: fn(&mut Vec<u8>, f64)) {
        let start = self.out.len();
        spell(self.out, value);
        if self.is_exact && self.out[start..].iter().all(|&byte| byte == b'-' || byte.is_ascii_digit()) {
            self.put(b".0");
        }
    }

    #[inline]
    pub fn indent(&mut self, width: usize) {
        // A copy of fixed size is a few instructions, where one of any size is a call.
        const SPACES: [u8; 32] = [b' '; 32];
        let end = self.out.len() + width;
        while self.out.len() < end {
            self.out.extend_from_slice(&SPACES);
        }
        self.out.truncate(end);
    }

    /// Asks for room for about `more` bytes.
    #[inline]
    pub fn admit(&mut self, more: usize, pos: Pos) -> Fallible<()> {
        let size = self.out.len() + more;
        if size < self.allowed { Ok(()) } else { self.ask_guard(size, pos) }
    }

    #[cold]
    pub fn ask_guard(&mut self, size: usize, pos: Pos) -> Fallible<()> {
        self.allowed = size + STRIDE;
        if (self.guard)(size) { Ok(()) } else { Err(Error::refused("writing the output went past a limit", pos)) }
    }
}

/// The depth inside a collection that is at `depth`.
#[inline]
pub(super) fn descend(depth: usize, pos: Pos) -> Fallible<usize> {
    if depth < MAX_DEPTH { Ok(depth + 1) } else { Err(Error::too_deep(pos)) }
}

#[cold]
pub(super) fn unknown_error(unknown: &Unknown<'_>, pos: Pos) -> Box<Error> {
    let path = unknown.sources.first().map_or("this item", |source| source.path);
    Error::new(format!("the value of {path} is unknown, so it cannot be written"), pos)
}

//! Hands each comment to its item: the last that starts on its line, or else the first on a later line.

use crate::Item;
use crate::read::{Comment, Template};

/// Items must ask for their comments in the order in which they are written.
pub(super) struct Comments<'t> {
    rest: &'t [Comment<'t>],
    /// The lines of the items that have not asked yet, last first.
    lines: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Owned<'t> {
    pub above: &'t [Comment<'t>],
    pub beside: Option<&'t str>,
}

impl<'t> Comments<'t> {
    pub fn new(file: &'t Template<'t>) -> Self {
        let mut lines = Vec::new();
        collect_lines(file.documents, &mut lines);
        lines.reverse();
        if file.starts_bare {
            lines.pop();
        }
        Self { rest: &file.comments, lines }
    }

    pub fn next_has_any_above(&self) -> bool {
        self.rest.first().zip(self.lines.last()).is_some_and(|(comment, &line)| comment.line < line)
    }

    pub fn take_next(&mut self) -> Owned<'t> {
        let line = self.lines.pop().unwrap_or(u32::MAX);
        let (above, rest) = self.rest.split_at(self.rest.iter().take_while(|comment| comment.line < line).count());
        let beside = rest.first().filter(|comment| comment.line == line && self.lines.last() != Some(&line));
        self.rest = &rest[usize::from(beside.is_some())..];
        Owned { above, beside: beside.map(|comment| comment.text) }
    }
}

fn collect_lines(items: &[Item<'_>], lines: &mut Vec<u32>) {
    for item in items {
        lines.push(item.pos.line);
        collect_lines(item.value.items().unwrap_or_default(), lines);
    }
}

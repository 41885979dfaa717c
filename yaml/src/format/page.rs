//! The formatter's output: words on lines, blank lines between them, and scalars moved to a new indentation.

use crate::text::is_break;

#[derive(Default)]
pub(super) struct Page<'t> {
    pub text: String,
    /// A comment for the end of this line.
    pub beside: Option<&'t str>,
    /// A blank line is due, if anything more is written.
    pub wants_gap: bool,
    /// A `|+` scalar has just ended, and would take a blank line for its own.
    keeps_blank_lines: bool,
    is_line_open: bool,
    /// Past this size the text is given up, and no longer indented.
    most: usize,
}

impl Page<'_> {
    pub fn new(most: usize) -> Self {
        Self { most, ..Self::default() }
    }

    pub fn is_full(&self) -> bool {
        self.text.len() > self.most
    }

    /// Writes a word after a space, or at `indent` if it is the first of its line.
    pub fn word(&mut self, indent: usize, word: &str) {
        if self.is_line_open {
            self.text.push(' ');
        } else {
            if self.wants_gap && !self.keeps_blank_lines {
                self.text.push('\n');
            }
            (self.wants_gap, self.keeps_blank_lines, self.is_line_open) = (false, false, true);
            self.indent(indent);
        }
        self.text.push_str(word);
    }

    pub fn comment(&mut self, indent: usize, comment: &str) {
        self.word(indent, "#");
        self.text.push_str(comment);
        self.end_line();
    }

    pub fn end_line(&mut self) {
        if let Some(comment) = self.beside.take() {
            self.comment(0, comment);
        } else if std::mem::take(&mut self.is_line_open) {
            self.text.push('\n');
        }
    }

    /// Writes a scalar from its source and ends the line. It starts at `indent` if it has a line to itself, and its
    /// later lines are at `inner`.
    pub fn scalar(&mut self, indent: usize, inner: usize, source: &str) {
        let mut lines = source.split_inclusive(is_break);
        let first = lines.next().unwrap_or_default();
        if !first.ends_with(is_break) {
            self.word(indent, first);
            return self.end_line();
        }
        if self.beside.is_some() {
            self.end_line();
        }
        if !first.starts_with(['|', '>']) {
            self.word(indent, first);
            lines.for_each(|line| self.later_line(inner, line.trim_start_matches([' ', '\t'])));
            return self.end_line();
        }
        let (header, comment) = first.split_at(first.find([' ', '\t', '#', '\n']).unwrap_or(first.len()));
        let mut header = header.replace(|c: char| c.is_ascii_digit(), "2");
        // The block ended a file that lacked its last line break. The value must not gain the one that is added here.
        let is_unterminated = !source.ends_with(is_break);
        if is_unterminated {
            header = header.replace(['+', '-'], "") + "-";
        }
        self.word(indent, &header);
        self.text.push_str(comment);
        lines.for_each(|line| self.later_line(inner, line));
        (self.is_line_open, self.keeps_blank_lines) = (is_unterminated, header.contains('+'));
        self.end_line();
    }

    fn later_line(&mut self, indent: usize, line: &str) {
        if !line.starts_with(is_break) {
            self.indent(indent);
        }
        self.text.push_str(line);
    }

    fn indent(&mut self, width: usize) {
        if !self.is_full() {
            self.text.extend(std::iter::repeat_n(' ', width));
        }
    }
}

//! The `-o pos` layout: each item beside the place that it came from.

use std::io::Write;

use super::sink::{Sink, descend};
use crate::error::Fallible;
use crate::{Item, Node, Pos};

/// The spare room that the gutter takes when it has to grow.
const SLACK: usize = 10;

/// The column of positions.
pub(super) struct Gutter<'g> {
    pub describe: &'g dyn Fn(Pos) -> String,
    pub width: &'g mut usize,
}

impl Sink<'_> {
    pub fn positions_document(&mut self, document: &Item<'_>, gutter: &mut Gutter<'_>) -> Fallible<()> {
        // A generated document has a position only so that errors can name one.
        let is_generated = matches!(document.value.items(), Some([first, ..]) if !first.pos.is_known());
        self.gutter(gutter, if is_generated { Pos::NONE } else { document.pos }, 0);
        self.put(b"[doc]\n");
        self.positions_inside(document, gutter, 0)
    }

    /// Writes the value of an item on the lines below it.
    fn positions_inside(&mut self, parent: &Item<'_>, gutter: &mut Gutter<'_>, depth: usize) -> Fallible<()> {
        let Some(items) = parent.value.items() else {
            self.gutter_with(gutter, "", depth + 1);
            return self.yaml_document(parent);
        };
        let depth = descend(depth, parent.pos)?;
        for (index, item) in items.iter().enumerate() {
            self.admit(0, item.pos)?;
            self.gutter(gutter, item.pos, depth);
            if matches!(parent.value, Node::Map(_)) {
                self.positions_key(item.key, item.pos, depth)?;
                self.out.push(b':');
            } else {
                let _ = write!(self.out, "[{index}]");
            }
            if item.value.items().is_some() || !self.positions_on_one_line(item)? {
                self.out.push(b'\n');
                self.positions_inside(item, gutter, depth)?;
            }
        }
        Ok(())
    }

    /// Writes a scalar beside its key, unless it takes several lines.
    fn positions_on_one_line(&mut self, item: &Item<'_>) -> Fallible<bool> {
        let start = self.out.len();
        self.out.push(b' ');
        self.yaml_document(item)?;
        let fits = !self.out[start..self.out.len() - 1].contains(&b'\n');
        if !fits {
            self.out.truncate(start);
        }
        Ok(fits)
    }

    fn positions_key(&mut self, key: Node<'_>, pos: Pos, depth: usize) -> Fallible<()> {
        let Some(items) = key.items() else { return self.word(key, pos) };
        let (is_map, depth) = (matches!(key, Node::Map(_)), descend(depth, pos)?);
        self.out.push(if is_map { b'{' } else { b'[' });
        for (at, item) in items.iter().enumerate() {
            self.put(if at > 0 { b", " } else { b"" });
            if is_map {
                self.positions_key(item.key, pos, depth)?;
                self.put(b": ");
            }
            self.positions_key(item.value, pos, depth)?;
        }
        self.out.push(if is_map { b'}' } else { b']' });
        Ok(())
    }

    /// Starts a line. An item that no input stands behind has no gutter.
    fn gutter(&mut self, gutter: &mut Gutter<'_>, pos: Pos, depth: usize) {
        if pos.is_known() { self.gutter_with(gutter, &(gutter.describe)(pos), depth) } else { self.indent(2 * depth) }
    }

    fn gutter_with(&mut self, gutter: &mut Gutter<'_>, place: &str, depth: usize) {
        if place.len() > *gutter.width {
            *gutter.width = place.len() + SLACK;
        }
        self.indent(*gutter.width - place.len());
        self.put(place.as_bytes());
        self.put(b" | ");
        self.indent(2 * depth);
    }
}

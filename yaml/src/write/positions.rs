//! The `-o pos` layout: each item beside the place that it came from.

use std::io::Write;

use super::sink::{Sink, descend};
use crate::error::Fallible;
use crate::{Item, Node, Pos};

type Describe<'d> = &'d dyn Fn(Pos) -> String;

impl Sink<'_> {
    pub fn positions_document(&mut self, document: &Item<'_>, describe: Describe<'_>) -> Fallible<()> {
        self.gutter(&describe(document.pos), 0);
        self.put(b"[doc]\n");
        self.positions_inside(document, describe, 0)
    }

    /// Writes the value of an item on the lines below it.
    fn positions_inside(&mut self, parent: &Item<'_>, describe: Describe<'_>, depth: usize) -> Fallible<()> {
        let Some(items) = parent.value.items() else {
            self.gutter("", depth + 1);
            return self.yaml_document(parent);
        };
        let depth = descend(depth, parent.pos)?;
        for (index, item) in items.iter().enumerate() {
            self.admit(0, item.pos)?;
            self.gutter(&describe(item.pos), depth);
            if matches!(parent.value, Node::Map(_)) {
                self.positions_key(item.key, item.pos, depth)?;
                self.out.push(b':');
            } else {
                let _ = write!(self.out, "[{index}]");
            }
            if item.value.items().is_some() || !self.positions_on_one_line(item)? {
                self.out.push(b'\n');
                self.positions_inside(item, describe, depth)?;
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

    fn gutter(&mut self, place: &str, depth: usize) {
        let _ = write!(self.out, "{place:>17} | ");
        self.indent(2 * depth);
    }
}

//! The layout of YAML output.
//!
//! The bytes of a collection depend only on its items and its indentation: [`Sink::block`] starts where the first item
//! goes and ends its last line. That is the unit that a memo keeps.

mod comment;

use super::memo::Key;
use super::number::yaml_float;
use super::sink::{Sink, descend, unknown_error};
use super::string::{Style, fits_before_colon};
use crate::error::Fallible;
use crate::{Ambiguity, Item, Node, Pos, spelling};

const STEP: usize = 2;

/// What comes before a node.
#[derive(Clone, Copy, PartialEq, Eq)]
enum After {
    Nothing,
    /// `- `, `? ` or `: `, after which a collection starts on the same line.
    Indicator,
    /// `key:`, after which it starts on the next.
    Key,
}

/// How deep an item stands, with its position for errors.
#[derive(Clone, Copy)]
struct Nesting {
    indent: usize,
    depth: usize,
    pos: Pos,
}

impl Sink<'_> {
    pub fn yaml_document(&mut self, document: &Item<'_>) -> Fallible<()> {
        self.comments(document, 0)?;
        self.value(document, After::Nothing, Nesting { indent: 0, depth: 0, pos: document.pos })
    }

    #[inline(always)]
    fn value(&mut self, item: &Item<'_>, after: After, nesting: Nesting) -> Fallible<()> {
        if let Some(spelling) = item.meta.and_then(|meta| meta.spelling)
            && self.spelled_value(item, spelling, after)?
        {
            return Ok(());
        }
        self.node(item.value, item.meta.and_then(|meta| meta.tag), after, nesting)
    }

    /// Writes a number as it was spelled, and returns whether this was one. Only exact YAML does so for a boolean.
    #[cold]
    fn spelled_value(&mut self, item: &Item<'_>, spelling: &str, after: After) -> Fallible<bool> {
        match item.ambiguity() {
            Some(Ambiguity::Word) if !self.is_exact => self.note_loss(Ambiguity::Word, item.pos),
            Some(Ambiguity::Number | Ambiguity::Word) => {
                self.admit(spelling.len(), item.pos)?;
                self.put(if after == After::Key { b" " } else { b"" });
                self.put(spelling.as_bytes());
                self.out.push(b'\n');
                return Ok(true);
            }
            Some(Ambiguity::Tag) | None => {}
        }
        Ok(false)
    }

    /// Writes a node and ends its last line.
    #[inline(always)]
    fn node(&mut self, node: Node<'_>, tag: Option<&str>, after: After, nesting: Nesting) -> Fallible<()> {
        let (is_map, items) = match node {
            Node::Map(items) if !items.is_empty() => (true, items.get()),
            Node::Array(items) if !items.is_empty() => (false, items.get()),
            _ => {
                if after == After::Key {
                    self.out.push(b' ');
                }
                if !self.leaf(node, style_of(node), tag, nesting)? {
                    self.out.push(b'\n');
                }
                return Ok(());
            }
        };
        let is_indented = after == After::Indicator || after == After::Key && is_map;
        let indent = nesting.indent + if is_indented { STEP } else { 0 };
        if let Some(tag) = tag {
            self.put(if after == After::Key { b" " } else { b"" });
            self.put(tag.as_bytes());
        }
        if after == After::Key || tag.is_some() {
            self.out.push(b'\n');
            self.indent(indent);
        }
        let depth = descend(nesting.depth, nesting.pos)?;
        let key = Key::new(items, is_map, indent, depth);
        self.collection(key, &items[0], |sink| sink.block(items, is_map, indent, depth))
    }

    fn block(&mut self, items: &[Item<'_>], is_map: bool, indent: usize, depth: usize) -> Fallible<()> {
        for (at, item) in items.iter().enumerate() {
            let nesting = Nesting { indent, depth, pos: item.pos };
            if at > 0 {
                self.indent(indent);
            }
            self.comments(item, indent)?;
            let after = if is_map {
                self.key(item, nesting)?
            } else {
                self.put(b"- ");
                After::Indicator
            };
            self.value(item, after, nesting)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn key(&mut self, item: &Item<'_>, nesting: Nesting) -> Fallible<After> {
        if let Some(spelling) = item.meta.and_then(|meta| meta.key_spelling)
            && spelling::spells(spelling, item.key)
            && fits_before_colon(spelling.as_bytes(), Style::Plain, 0)
        {
            self.put(spelling.as_bytes());
            self.out.push(b':');
            return Ok(After::Key);
        }
        let tag = item.meta.and_then(|meta| meta.key_tag);
        let style = if matches!(item.key.as_bytes(), Some(b"<<")) { Style::DoubleQuoted } else { style_of(item.key) };
        let is_simple = match item.key {
            Node::Str(bytes) | Node::BigInt(bytes) => fits_before_colon(&bytes, style, tag.map_or(0, str::len)),
            Node::Map(items) | Node::Array(items) => items.is_empty(),
            _ => true,
        };
        if !is_simple {
            return self.explicit_key(item.key, tag, nesting);
        }
        self.leaf(item.key, style, tag, nesting)?;
        self.out.push(b':');
        Ok(After::Key)
    }

    #[cold]
    fn explicit_key(&mut self, key: Node<'_>, tag: Option<&str>, nesting: Nesting) -> Fallible<After> {
        self.put(b"? ");
        self.node(key, tag, After::Indicator, nesting)?;
        self.indent(nesting.indent);
        self.put(b": ");
        Ok(After::Indicator)
    }

    /// Writes a scalar or an empty collection. Returns whether it has ended its last line.
    #[inline(always)]
    fn leaf(&mut self, node: Node<'_>, style: Style, tag: Option<&str>, nesting: Nesting) -> Fallible<bool> {
        // A node has one tag at most, and bytes cannot do without `!!binary`.
        if let Some(tag) = tag.filter(|_| style != Style::Binary) {
            self.put(tag.as_bytes());
            self.out.push(b' ');
        }
        match node {
            Node::Str(bytes) => self.string(&bytes, style, nesting.indent + STEP, nesting.pos),
            _ => self.word(node, nesting.pos).map(|()| false),
        }
    }

    /// Writes a node that is always spelled the same way: anything but a string or a collection with items.
    pub fn word(&mut self, node: Node<'_>, pos: Pos) -> Fallible<()> {
        self.admit(0, pos)?;
        match node {
            Node::Null => self.put(b"null"),
            Node::Bool(true) => self.put(b"true"),
            Node::Bool(false) => self.put(b"false"),
            Node::Int(value) => self.put(itoa::Buffer::new().format(value).as_bytes()),
            Node::Float(value) => self.float(value, yaml_float),
            Node::BigInt(text) | Node::Str(text) => {
                self.admit(text.len(), pos)?;
                self.put(&text);
            }
            Node::Map(_) => self.put(b"{}"),
            Node::Array(_) => self.put(b"[]"),
            Node::Unknown(unknown) => return Err(unknown_error(unknown, pos)),
        }
        Ok(())
    }
}

#[inline(always)]
fn style_of(node: Node<'_>) -> Style {
    node.as_bytes().map_or(Style::Plain, Style::of)
}

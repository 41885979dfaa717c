//! JSON output.

use std::borrow::Cow;

use super::JsonStyle;
use super::memo::Key;
use super::number::json_float;
use super::sink::{Sink, descend};
use crate::error::Fallible;
use crate::sort::{self, STRINGS_AT_ONCE};
use crate::{Ambiguity, Error, Item, Node, Pos, scan};

/// The printable characters that a string may have to escape.
const NOTABLE: [u8; 5] = *br#""\<>&"#;
/// How many bytes of a string are looked at together.
const BLOCK: usize = 16;

/// Comparing this many bytes of two names takes as long as fetching them.
const SHORT_NAME: usize = 256;

impl Sink<'_> {
    pub fn json(&mut self, item: &Item<'_>, style: JsonStyle, depth: usize) -> Fallible<()> {
        self.admit(0, item.pos)?;
        if let Some(ambiguity @ (Ambiguity::Word | Ambiguity::Tag)) = item.ambiguity() {
            self.note_loss(ambiguity, item.pos);
        }
        match item.value {
            Node::Str(bytes) => self.json_string(&bytes, style, item.pos)?,
            Node::Float(value) if value.is_finite() => self.float(value, json_float),
            Node::Float(_) => return Err(Error::new("JSON cannot hold NaN or infinity", item.pos)),
            Node::Map(items) | Node::Array(items) if !items.is_empty() => {
                let (is_map, depth) = (matches!(item.value, Node::Map(_)), descend(depth, item.pos)?);
                self.collection(Key::new(&items, is_map, 0, depth), &items[0], |sink| {
                    if is_map { sink.json_object(&items, style, depth) } else { sink.json_array(&items, style, depth) }
                })?;
            }
            node => self.word(node, item.pos)?,
        }
        Ok(())
    }

    fn json_array(&mut self, items: &[Item<'_>], style: JsonStyle, depth: usize) -> Fallible<()> {
        for (at, item) in items.iter().enumerate() {
            self.out.push(if at == 0 { b'[' } else { b',' });
            self.json_line(style, depth);
            self.json(item, style, depth)?;
        }
        self.json_line(style, depth - 1);
        self.out.push(b']');
        Ok(())
    }

    fn json_object(&mut self, items: &[Item<'_>], style: JsonStyle, depth: usize) -> Fallible<()> {
        for (at, (name, index)) in self.json_members(items, style)?.iter().enumerate() {
            self.out.push(if at == 0 { b'{' } else { b',' });
            self.json_line(style, depth);
            self.json_string(name, style, items[*index].pos)?;
            self.put(if style.indent == 0 { b":" } else { b": " });
            self.json(&items[*index], style, depth)?;
        }
        self.json_line(style, depth - 1);
        self.out.push(b'}');
        Ok(())
    }

    /// The name and the index of each item, in the order of writing.
    fn json_members<'a>(&mut self, items: &[Item<'a>], style: JsonStyle) -> Fallible<Vec<(Cow<'a, [u8]>, usize)>> {
        let (mut members, mut bytes) = (Vec::with_capacity(items.len()), 0_usize);
        for (index, item) in items.iter().enumerate() {
            self.pace(index, item.pos)?;
            let name = self.json_name(item)?;
            bytes = bytes.saturating_add(name.len());
            members.push((name, index));
        }
        // Long names make for small pieces.
        let piece = if bytes < STRINGS_AT_ONCE {
            usize::MAX
        } else {
            STRINGS_AT_ONCE.div_ceil(1 + bytes / items.len() / SHORT_NAME)
        };
        let (size, pos) = (self.out.len(), items[0].pos);
        sort::in_pieces(&mut members, piece, &Ord::cmp, &mut || self.ask_guard(size, pos))?;
        for (at, pair) in members.windows(2).enumerate() {
            self.pace(at, pos)?;
            if pair[0].0 == pair[1].0 {
                let error = Error::new("two keys of the map would have the same name in JSON", items[pair[1].1].pos);
                return Err(error.with_hint("JSON keys are strings, so 1 and \"1\" are one key"));
            }
        }
        if style.keep_order {
            sort::in_pieces(&mut members, STRINGS_AT_ONCE, &|a, b| a.1.cmp(&b.1), &mut || self.ask_guard(size, pos))?;
        }
        Ok(members)
    }

    /// For each `turn` of a loop over keys that writes nothing.
    #[inline]
    fn pace(&mut self, turn: usize, pos: Pos) -> Fallible<()> {
        if (turn + 1).is_multiple_of(STRINGS_AT_ONCE) { self.ask_guard(self.out.len(), pos) } else { Ok(()) }
    }

    fn json_name<'a>(&mut self, item: &Item<'a>) -> Fallible<Cow<'a, [u8]>> {
        match item.key {
            Node::Str(bytes) => Ok(Cow::Borrowed(bytes.get())),
            Node::Map(_) | Node::Array(_) => Err(Error::new("JSON cannot have a map or an array as a key", item.pos)),
            scalar => {
                let start = self.out.len();
                self.word(scalar, item.pos)?;
                Ok(Cow::Owned(self.out.split_off(start)))
            }
        }
    }

    fn json_line(&mut self, style: JsonStyle, depth: usize) {
        if style.indent > 0 {
            self.out.push(b'\n');
            self.indent(style.indent * depth);
        }
    }

    pub fn json_string(&mut self, mut rest: &[u8], style: JsonStyle, pos: Pos) -> Fallible<()> {
        self.admit(rest.len(), pos)?;
        self.out.push(b'"');
        loop {
            self.admit(0, pos)?;
            // A copy of fixed size is a few instructions, where one of any size is a call.
            let run = if let Some(block) = rest.first_chunk::<BLOCK>() {
                self.put(block);
                let run = scan::skip_printable(block, NOTABLE);
                if run == BLOCK {
                    rest = &rest[BLOCK..];
                    continue;
                }
                self.out.truncate(self.out.len() - BLOCK + run);
                run
            } else {
                let run = scan::skip_printable(rest, NOTABLE);
                self.put(&rest[..run]);
                run
            };
            rest = &rest[run..];
            match rest {
                [] => break,
                [b'\n', after @ ..] => {
                    self.put(br"\n");
                    rest = after;
                }
                _ => rest = &rest[self.json_character(rest, style)..],
            }
        }
        self.out.push(b'"');
        Ok(())
    }

    /// Writes the character, or the stray byte, that `bytes` starts with, and returns its length.
    fn json_character(&mut self, bytes: &[u8], style: JsonStyle) -> usize {
        let (Some(c), length) = bstr::decode_utf8(bytes) else {
            self.put(br"\ufffd");
            return 1;
        };
        match c {
            '"' | '\\' => self.put(&[b'\\', c as u8]),
            '\x08' | '\t' | '\n' | '\x0C' | '\r' => self.put(&[b'\\', b"btn fr"[c as usize - 8]]),
            '<' | '>' | '&' if style.keep_html => self.put(&[c as u8]),
            ..='\x7F' | '\u{2028}' | '\u{2029}' => {
                self.put(br"\u");
                self.put(&[12, 8, 4, 0].map(|shift| b"0123456789abcdef"[c as usize >> shift & 0xF]));
            }
            _ => self.put(&bytes[..length]),
        }
        length
    }
}

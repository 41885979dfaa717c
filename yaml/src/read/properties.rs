//! Anchors, aliases and tags.

use super::cursor::Mark;
use super::parser::{Mode, Parsed, Parser};
use super::value::Content;
use super::{ALIAS_ALLOWANCE, ALIAS_GROWTH};
use crate::error::Fallible;
use crate::{Error, Item, Meta, Syntax};

const STANDARD_PREFIX: &str = "tag:yaml.org,2002:";

/// What may be written before a node.
#[derive(Clone, Copy)]
pub(super) struct Properties<'a> {
    pub anchor: Option<u32>,
    pub tag: Option<Tag<'a>>,
    pub start: Mark,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tag<'a> {
    /// As in `!Ref`.
    Local(&'a str),
    /// The name after `!!`.
    Standard(&'a str),
    Other,
}

impl Tag<'_> {
    /// Whether, with nothing after it, this is more likely a string that lacks its quotes.
    pub fn may_be_text(self) -> bool {
        !matches!(self, Self::Standard("str" | "null" | "binary" | "map" | "seq"))
    }
}

#[derive(Default)]
pub(super) struct Anchors<'a> {
    numbers: foldhash::HashMap<&'a str, u32>,
    all: Vec<Anchor<'a>>,
    /// The bytes of source that the aliases so far stand for.
    expansion: u64,
    /// The bytes of the items that `<<` has copied.
    copied: u64,
}

enum Anchor<'a> {
    /// Its node is being read, and started this far into the text with aliases written out.
    Open {
        offset: u64,
    },
    Closed {
        node: Parsed<'a>,
        size: u64,
    },
}

impl Anchors<'_> {
    pub fn count(&self) -> u32 {
        self.all.len() as u32
    }

    /// An alias shares its node, but `<<` copies the items, which take more memory than their source.
    pub fn count_copies(&mut self, items: usize) {
        self.copied += (items * size_of::<Item>()) as u64;
    }

    pub fn forget_names(&mut self) {
        if !self.numbers.is_empty() {
            self.numbers = Default::default();
        }
    }
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

impl<'a> Parser<'a, '_> {
    /// Reads an anchor and a tag, if they are there. In a block it stays on the line.
    #[inline]
    pub fn properties(&mut self, in_flow: bool) -> Fallible<Option<Properties<'a>>> {
        let mut all = None;
        while matches!(self.cursor.peek(), b'&' | b'!') {
            let next = self.property()?;
            all = self.join(all.as_ref(), Some(next))?;
            self.cursor.in_indentation = false;
            if in_flow { self.cursor.skip_in_flow() } else { self.cursor.skip_blanks() }
        }
        Ok(all)
    }

    fn property(&mut self) -> Fallible<Properties<'a>> {
        let start = self.cursor.mark();
        if self.cursor.peek() == b'!' {
            return Ok(Properties { anchor: None, tag: Some(self.tag()?), start });
        }
        let (name, number) = (self.anchor_name()?, self.anchors.count());
        self.anchors.numbers.insert(name, number);
        self.anchors.all.push(Anchor::Open { offset: self.expanded_offset() });
        Ok(Properties { anchor: Some(number), tag: None, start })
    }

    pub fn join(
        &self,
        first: Option<&Properties<'a>>,
        next: Option<Properties<'a>>,
    ) -> Fallible<Option<Properties<'a>>> {
        let (Some(first), Some(next)) = (first, next) else { return Ok(next.or(first.copied())) };
        if first.anchor.and(next.anchor).is_some() || first.tag.and(next.tag).is_some() {
            return Err(self.cursor.error_at(next.start, "a value can have only one anchor and one tag"));
        }
        Ok(Some(Properties { anchor: first.anchor.or(next.anchor), tag: first.tag.or(next.tag), start: first.start }))
    }

    /// Gives a finished node its local tag, and makes it the target of its anchor.
    pub fn attach(&mut self, properties: &Properties<'a>, mut parsed: Parsed<'a>) -> Parsed<'a> {
        let tag = if let Some(Tag::Local(tag)) = properties.tag { Some(tag) } else { None };
        parsed.meta = self.meta(
            Meta { tag, ..parsed.meta.copied().unwrap_or_default() },
            Syntax { anchor: properties.anchor, ..Syntax::default() },
        );
        let end = self.expanded_offset();
        if let Some(anchor) = properties.anchor.map(|number| &mut self.anchors.all[number as usize])
            && let Anchor::Open { offset } = *anchor
        {
            *anchor = Anchor::Closed { node: parsed, size: end - offset };
        }
        parsed
    }

    fn meta(&self, spelling: Meta<'a>, syntax: Syntax) -> Option<&'a Meta<'a>> {
        let syntax = if self.mode == Mode::Template { syntax } else { Syntax::default() };
        Meta { syntax, ..Meta::BLANK.with_spelling_of(spelling) }.kept_in(self.arena)
    }

    fn expanded_offset(&self) -> u64 {
        self.cursor.at as u64 + self.anchors.expansion
    }

    pub fn alias(&mut self) -> Fallible<Content<'a>> {
        let start = self.cursor.mark();
        let name = self.anchor_name()?;
        let fault = |fault| {
            let name = self.cursor.quote(self.cursor.since(start.at).as_bytes(), "here");
            self.cursor.error_at(start, format!("the alias {name} {fault}"))
        };
        let Some(&number) = self.anchors.numbers.get(name) else {
            let hint =
                "an anchor must come before its alias, in the same document; quote a string that starts with '*'";
            return Err(fault("has no anchor").with_hint(hint));
        };
        let Anchor::Closed { node, size } = self.anchors.all[number as usize] else {
            return Err(fault("is inside the value that it stands for"));
        };
        self.anchors.expansion += size;
        let most = ALIAS_ALLOWANCE + ALIAS_GROWTH * self.cursor.text.len() as u64;
        if self.anchors.expansion.max(self.anchors.copied) > most {
            let message = format!("aliases expand to more than {} MiB, too much for a file of this size", most >> 20);
            return Err(Error::too_large(message, self.cursor.pos(start.line)));
        }
        let meta =
            self.meta(node.meta.copied().unwrap_or_default(), Syntax { alias: Some(number), ..Syntax::default() });
        Ok(Content::Alias(Parsed { meta, ..node }))
    }

    /// Reads a `&` or `*` and the name after it.
    fn anchor_name(&mut self) -> Fallible<&'a str> {
        let cursor = &mut self.cursor;
        cursor.at += 1;
        let name = cursor.take_while(is_name_byte);
        if name.is_empty() || !(cursor.is_space(cursor.at) || b"?:,]}%@`".contains(&cursor.peek())) {
            let error = cursor.error("the name of an anchor or alias is made of letters, digits, '_' and '-'");
            return Err(error.with_hint("quote a string that starts with '&' or '*'"));
        }
        Ok(name)
    }

    fn tag(&mut self) -> Fallible<Tag<'a>> {
        let start = self.cursor.mark();
        let (handle, suffix, is_whole) = if self.cursor.byte(start.at + 1) == b'<' {
            self.cursor.at += 2;
            let uri = self.tag_uri()?;
            ("", uri, !uri.is_empty() && self.cursor.eat(b'>'))
        } else {
            let (handle, suffix) = (self.tag_handle(), self.tag_uri()?);
            (handle, suffix, handle == "!" || !suffix.is_empty())
        };
        if !is_whole || !self.cursor.is_space(self.cursor.at) {
            let error = self.cursor.error_at(start, "expected a tag and a space after '!'");
            return Err(error.with_hint("quote a string that starts with '!'"));
        }
        let name = match (handle, self.tag_handles.get(handle)) {
            _ if suffix.is_empty() => return Ok(Tag::Other),
            (_, Some(prefix)) => self.expand_tag(prefix, suffix, start)?,
            ("", _) => suffix,
            ("!", _) => self.cursor.since(start.at),
            ("!!", _) => return Ok(Tag::Standard(suffix)),
            _ => return Err(self.cursor.error_at(start, "no %TAG directive declares the handle of this tag")),
        };
        Ok(match name.strip_prefix(STANDARD_PREFIX) {
            Some(name) => Tag::Standard(name),
            None if name.len() > 1 && name.starts_with('!') => Tag::Local(self.in_short_form(name)),
            None => Tag::Other,
        })
    }

    /// A local tag as it is written with no `%TAG` or `!<…>`. There, `!a!b` would start with the handle `!a!`.
    fn in_short_form(&self, name: &'a str) -> &'a str {
        match name[1..].split_once('!') {
            Some((start, rest)) if start.bytes().all(is_name_byte) => {
                self.arena.alloc_str(&format!("!{start}%21{rest}"))
            }
            _ => name,
        }
    }

    fn expand_tag(&self, prefix: &str, suffix: &str, start: Mark) -> Fallible<&'a str> {
        // Each use copies the prefix, so a long one would let a small file fill the memory.
        const LONGEST_PREFIX: usize = 256;
        if prefix.len() > LONGEST_PREFIX {
            let message = format!("the prefix of the tag is longer than {LONGEST_PREFIX} bytes");
            return Err(Error::too_large(message, self.cursor.pos(start.line)));
        }
        Ok(self.arena.alloc_str(&[prefix, suffix].concat()))
    }

    /// Reads `!name!`, `!!` or `!`, or else nothing.
    pub fn tag_handle(&mut self) -> &'a str {
        let cursor = &mut self.cursor;
        let start = cursor.at;
        if cursor.eat(b'!') {
            cursor.take_while(is_name_byte);
            if !cursor.eat(b'!') {
                cursor.at = start + 1;
            }
        }
        cursor.since(start)
    }

    pub fn tag_uri(&mut self) -> Fallible<&'a str> {
        let uri = self.cursor.take_while(|byte| is_name_byte(byte) || b";/?:@&=+$,.!~*'()[]%".contains(&byte));
        let unescape =
            |rest: &str| rest.get(..2).filter(|hex| !hex.starts_with('+')).map(|hex| u8::from_str_radix(hex, 16));
        let escaped: Option<Vec<u8>> = uri.split('%').skip(1).map(|rest| unescape(rest)?.ok()).collect();
        match escaped {
            Some(bytes) if str::from_utf8(&bytes).is_ok() => Ok(uri),
            _ => Err(self.cursor.error("a '%' in a tag must start an escape of UTF-8, as in %20")),
        }
    }
}

//! How a string is written in YAML: choosing among five styles, and writing each.

use std::io::Write;

use base64::Engine;

use super::sink::Sink;
use crate::error::Fallible;
use crate::scalar::{self, Meaning, Timestamp};
use crate::text::{self, is_break};
use crate::{Pos, scan};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
    Binary,
}

const NEWLINE: u8 = 1;
/// Only an escape can stand for it.
const UNPRINTABLE: u8 = 2;
const NON_ASCII: u8 = 4;
/// `: ` or ` #`, which would end a plain scalar.
const SEPARATOR: u8 = 8;
/// At the end of a line, where it would be lost or unseen.
const TRAILING_SPACE: u8 = 16;
/// U+2028 or U+2029.
const RARE_BREAK: u8 = 32;
const SPACE_AFTER_BREAK: u8 = 64;

/// What a byte, given the one after it, means for the style.
#[inline(always)]
const fn traits_of(byte: u8, next: u8) -> u8 {
    const fn flag(condition: bool, flag: u8) -> u8 {
        (condition as u8).wrapping_neg() & flag
    }
    flag(byte == b'\n', NEWLINE)
        | flag((byte < b' ') & (byte != b'\n') | (byte == 0x7F), UNPRINTABLE)
        | flag(byte >= 0x80, NON_ASCII)
        | flag((byte == b':') & (next == b' ') | (byte == b' ') & (next == b'#'), SEPARATOR)
        | flag((byte == b' ') & (next == b'\n'), TRAILING_SPACE)
}

impl Style {
    #[inline(always)]
    pub fn of(bytes: &[u8]) -> Self {
        let is_word =
            scalar::is_surely_string(bytes) && bytes[0].is_ascii_alphabetic() && scan::is_graphic_without(bytes, b':');
        if is_word { Self::Plain } else { Self::of_any(bytes) }
    }

    #[inline(never)]
    fn of_any(bytes: &[u8]) -> Self {
        let Some(&last) = bytes.last() else { return Self::DoubleQuoted };
        let mut traits = ascii_traits(bytes) | traits_of(last, b' ');
        if traits & NON_ASCII != 0 {
            let Ok(text) = str::from_utf8(bytes) else { return Self::Binary };
            traits |= unicode_traits(text);
        }
        if traits & (UNPRINTABLE | TRAILING_SPACE) != 0 {
            Self::DoubleQuoted
        } else if traits & NEWLINE != 0 {
            if last == b' ' { Self::DoubleQuoted } else { Self::Literal }
        } else if traits & SPACE_AFTER_BREAK != 0 || reads_as_another_type(bytes) {
            Self::DoubleQuoted
        } else if traits & (SEPARATOR | RARE_BREAK) != 0 || last == b' ' || starts_with_indicator(bytes) {
            Self::SingleQuoted
        } else {
            Self::Plain
        }
    }
}

/// The traits of every byte but the last. Windows of a fixed size compile to vector instructions.
fn ascii_traits(bytes: &[u8]) -> u8 {
    const LANES: usize = 16;
    let Some(tail) = bytes.last_chunk::<{ LANES + 1 }>() else {
        return bytes.windows(2).fold(0, |all, pair| all | traits_of(pair[0], pair[1]));
    };
    let mut lanes = [0; LANES];
    let mut add = |window: &[u8; LANES + 1]| {
        for (at, lane) in lanes.iter_mut().enumerate() {
            *lane |= traits_of(window[at], window[at + 1]);
        }
    };
    let mut rest = bytes;
    while let Some(window) = rest.first_chunk() {
        add(window);
        rest = &rest[LANES..];
    }
    add(tail);
    lanes.iter().fold(0, |all, lane| all | lane)
}

fn unicode_traits(text: &str) -> u8 {
    let mut traits = 0;
    for (at, c) in text.char_indices().filter(|(_, c)| !c.is_ascii()) {
        if !is_printable(c) {
            return UNPRINTABLE;
        }
        if is_break(c) {
            traits |= RARE_BREAK;
            traits |= if text[..at].ends_with(' ') { TRAILING_SPACE } else { 0 };
            traits |= if text[at + c.len_utf8()..].starts_with(' ') { SPACE_AFTER_BREAK } else { 0 };
        }
    }
    traits
}

fn is_printable(c: char) -> bool {
    matches!(c, ' '..='~' | '\u{A0}'..='\u{FFFD}') && c != '\u{FEFF}'
}

fn reads_as_another_type(bytes: &[u8]) -> bool {
    let is_timestamp = || matches!(Timestamp::of(bytes), time if time.is_valid || time.has_shape);
    !scalar::is_surely_string(bytes)
        && (scalar::meaning(bytes) != Meaning::Str || scalar::is_base_60(bytes) || is_timestamp())
}

fn starts_with_indicator(bytes: &[u8]) -> bool {
    match bytes {
        [b'-' | b'?'] | [b'-' | b'?', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => true,
        [b' ' | b'#' | b',' | b'[' | b']' | b'{' | b'}' | b'&' | b'*' | b'!' | b'|' | b'>', ..] => true,
        _ => matches!(bytes, [b'\'' | b'"' | b'%' | b'@' | b'`', ..]),
    }
}

/// Whether a string can be a key with no `?`, given the length of its tag.
#[inline]
pub(super) fn fits_before_colon(bytes: &[u8], style: Style, tag_length: usize) -> bool {
    const LONGEST: usize = 128;
    match style {
        Style::Plain => bytes.len() + tag_length <= LONGEST,
        Style::Binary => bytes.len() <= BINARY_ON_ONE_LINE,
        _ => bytes.len() + tag_length <= LONGEST && (0..bytes.len()).all(|at| text::break_length(&bytes[at..]) == 0),
    }
}

const BINARY_ON_ONE_LINE: usize = 51;

impl Sink<'_> {
    /// Writes a string, indenting any later lines. Returns whether it has ended its last line.
    #[inline(always)]
    pub fn string(&mut self, bytes: &[u8], style: Style, indent: usize, pos: Pos) -> Fallible<bool> {
        self.admit(bytes.len(), pos)?;
        if style == Style::Plain {
            self.put(bytes);
            return Ok(false);
        }
        self.decorated_string(bytes, style, indent, pos)
    }

    #[inline(never)]
    fn decorated_string(&mut self, bytes: &[u8], style: Style, indent: usize, pos: Pos) -> Fallible<bool> {
        match style {
            Style::Literal => return self.literal(bytes, indent, pos),
            Style::Binary => return self.binary(bytes, indent, pos),
            Style::SingleQuoted => self.single_quoted(bytes, indent, pos)?,
            _ => self.double_quoted(bytes, pos)?,
        }
        Ok(false)
    }

    fn binary(&mut self, bytes: &[u8], indent: usize, pos: Pos) -> Fallible<bool> {
        const LINE: usize = 70;
        self.put(b"!!binary ");
        let encoded = base64::prelude::BASE64_STANDARD.encode(bytes).into_bytes();
        if bytes.len() <= BINARY_ON_ONE_LINE {
            return self.string(&encoded, Style::of(&encoded), indent, pos);
        }
        let lines: Vec<u8> = encoded.chunks(LINE).flat_map(|line| line.iter().chain(b"\n")).copied().collect();
        self.literal(&lines, indent, pos)
    }

    fn literal(&mut self, bytes: &[u8], indent: usize, pos: Pos) -> Fallible<bool> {
        self.out.push(b'|');
        if bytes[0] == b' ' || text::break_length(bytes) > 0 {
            self.out.push(b'2');
        }
        let before_last_break = without_last_break(bytes);
        match before_last_break {
            None => self.out.push(b'-'),
            Some(rest) if rest.is_empty() || without_last_break(rest).is_some() => self.out.push(b'+'),
            Some(_) => {}
        }
        self.out.push(b'\n');
        let mut rest = bytes;
        while !rest.is_empty() {
            self.admit(0, pos)?;
            if text::break_length(rest) == 0 {
                self.indent(indent);
            }
            let (line, after) = rest.split_at(line_length(rest));
            self.put(line);
            rest = after;
        }
        Ok(before_last_break.is_some())
    }

    fn single_quoted(&mut self, bytes: &[u8], indent: usize, pos: Pos) -> Fallible<()> {
        self.out.push(b'\'');
        let mut from = 0;
        for at in scan::find_all(bytes, [b'\'', 0xE2]) {
            let end = at + text::break_length(&bytes[at..]).max(1);
            self.put(&bytes[from..end]);
            from = end;
            if bytes[at] == b'\'' {
                self.out.push(b'\'');
            } else if end > at + 1 && end < bytes.len() && text::break_length(&bytes[end..]) == 0 {
                self.admit(indent, pos)?;
                self.indent(indent);
            }
        }
        self.put(&bytes[from..]);
        self.out.push(b'\'');
        Ok(())
    }

    fn double_quoted(&mut self, bytes: &[u8], pos: Pos) -> Fallible<()> {
        // The style is chosen only for valid UTF-8, so this borrows.
        let text = bstr::ByteSlice::to_str_lossy(bytes);
        // ytt escapes the whole of a string that starts with a byte order mark.
        let escapes_all = text.starts_with('\u{FEFF}');
        let needs_escape = |c| escapes_all || !is_printable(c) || is_break(c) || c == '"' || c == '\\';
        self.out.push(b'"');
        let mut from = 0;
        for (at, c) in text.char_indices().filter(|&(_, c)| needs_escape(c)) {
            self.admit(at - from, pos)?;
            self.put(&bytes[from..at]);
            self.escape(c);
            from = at + c.len_utf8();
        }
        self.put(&bytes[from..]);
        self.out.push(b'"');
        Ok(())
    }

    fn escape(&mut self, c: char) {
        let letter = match c {
            '\0' => b'0',
            '\x07'..='\r' => b"abtnvfr"[c as usize - 7],
            '\x1B' => b'e',
            '"' | '\\' => c as u8,
            '\u{85}' => b'N',
            '\u{A0}' => b'_',
            '\u{2028}' => b'L',
            '\u{2029}' => b'P',
            _ => {
                let _ = match u32::from(c) {
                    code @ ..=0xFF => write!(self.out, "\\x{code:02X}"),
                    code @ ..=0xFFFF => write!(self.out, "\\u{code:04X}"),
                    code => write!(self.out, "\\U{code:08X}"),
                };
                return;
            }
        };
        self.put(&[b'\\', letter]);
    }
}

fn without_last_break(bytes: &[u8]) -> Option<&[u8]> {
    match bytes {
        [rest @ .., b'\n'] | [rest @ .., 0xE2, 0x80, 0xA8 | 0xA9] => Some(rest),
        _ => None,
    }
}

/// The length of the first line of printable text, with its break.
fn line_length(bytes: &[u8]) -> usize {
    let end = |at: usize| Some(at + text::break_length(&bytes[at..])).filter(|&end| end > at);
    scan::find_all(bytes, [b'\n', 0xE2]).find_map(end).unwrap_or(bytes.len())
}

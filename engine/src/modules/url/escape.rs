//! Percent-encoding, by the rules of Go's `net/url`.

use ytt_vm::{Error, Result, Value, Vm, error};

/// A part of a URL. Each has its own bytes that need no escape.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    User,
    Host,
    Path,
    Segment,
    Query,
    Fragment,
}

impl Part {
    pub fn allows(self, byte: u8) -> bool {
        let punctuation: &[u8] = match self {
            Self::User => b"$&+,;=",
            Self::Host => b"!$&'()*+,;=:[]<>\"",
            Self::Path => b"$&+,/:;=@",
            Self::Segment => b"$&+:=@",
            Self::Query => b"",
            Self::Fragment => b"$&+,/:;=?@!()*",
        };
        byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.' | b'~') || punctuation.contains(&byte)
    }

    pub fn escape(self, vm: &Vm<'_>, out: &mut Vec<u8>, text: &[u8]) -> Result<()> {
        vm.charge_holding(1 + text.len() / 8, out.len() + 3 * text.len())?;
        let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
        for &byte in text {
            match byte {
                _ if self.allows(byte) => out.push(byte),
                b' ' if self == Self::Query => out.push(b'+'),
                _ => out.extend([b'%', digit(byte >> 4), digit(byte & 15)]),
            }
        }
        Ok(())
    }

    pub fn unescape<'v>(self, vm: &Vm<'v>, text: &'v [u8]) -> Result<&'v [u8]> {
        self.unescape_if(vm, text, |_| true)
    }

    /// Refuses the escape of a byte that does not pass `may_be_escaped`.
    pub fn unescape_if<'v>(
        self,
        vm: &Vm<'v>,
        mut text: &'v [u8],
        may_be_escaped: impl Fn(u8) -> bool,
    ) -> Result<&'v [u8]> {
        vm.charge_holding(1 + text.len() / 8, text.len())?;
        if memchr::memchr2(b'%', b'+', text).is_none() {
            return Ok(text);
        }
        let unescaped = vm.string_with(|out| {
            while let Some(&byte) = text.first() {
                let (byte, width) = match byte {
                    b'%' => (
                        escaped_byte(text).filter(|&byte| may_be_escaped(byte)).ok_or_else(|| bad_escape(vm, text))?,
                        3,
                    ),
                    b'+' if self == Self::Query => (b' ', 1),
                    _ => (byte, 1),
                };
                out.push(byte);
                text = &text[width..];
            }
            Ok(())
        });
        unescaped?.to("text")
    }
}

fn escaped_byte(escape: &[u8]) -> Option<u8> {
    let digit = |at: usize| char::from(*escape.get(at)?).to_digit(16);
    Some((digit(1)? << 4 | digit(2)?) as u8)
}

fn bad_escape<'v>(vm: &Vm<'v>, escape: &'v [u8]) -> Error {
    error(format!("invalid URL escape {}", vm.describe(Value::bytes(&escape[..escape.len().min(3)])))).into()
}

//! `int()` and `float()`.

use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};
use smallvec::SmallVec;
use ytt_diagnostics::quote;

use crate::{Args, Result, Value, Vm, fail, steps};

pub(super) fn int<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    match args.unpack(["x"], ["base"])? {
        ([Value::Str(text)], [None]) => vm.parse_int(&text, 10),
        ([Value::Str(text)], [Some(Value::Int(base @ (0 | 2..=36)))]) => vm.parse_int(&text, base as u32),
        ([Value::Str(_)], [Some(_)]) => fail!("base must be an integer >= 2 && <= 36"),
        (_, [Some(_)]) => fail!("can't convert non-string with explicit base"),
        ([Value::Bool(bool)], [None]) => Ok(Value::Int(bool.into())),
        ([number], [None]) => vm.truncate(number),
    }
}

impl<'v> Vm<'v> {
    /// A number without its fraction.
    pub fn truncate(&self, number: Value<'v>) -> Result<Value<'v>> {
        match number {
            Value::Int(_) | Value::BigInt(_) => Ok(number),
            Value::Float(float) => match (float.to_i64(), float.is_nan()) {
                (Some(int), _) => Ok(Value::Int(int)),
                (_, true) => fail!("cannot convert float NaN to integer"),
                _ => match BigInt::from_f64(float) {
                    Some(big) => self.integer(&big),
                    None => fail!("cannot convert float infinity to integer"),
                },
            },
            _ => Err(number.wrong_type(format!("cannot convert {} to int", number.type_name()))),
        }
    }

    /// Reading an integer takes quadratic time.
    fn charge_parsing(&self, digits: &[u8]) -> Result<()> {
        // Each digit multiplies all that came before it.
        const DIGIT_PAIRS_PER_STEP: usize = 1024;
        self.charge(digits.len().saturating_pow(2) / DIGIT_PAIRS_PER_STEP)
    }

    /// The integer that `text` spells. Base 0 means that of the prefix, as in a literal.
    pub fn parse_int(&self, text: &[u8], base: u32) -> Result<Value<'v>> {
        self.charge_parsing(text)?;
        let (is_negative, unsigned) = split_sign(text);
        let prefixed = match unsigned {
            [b'0', b'x' | b'X', _, ..] => Some(16),
            [b'0', b'o' | b'O', _, ..] => Some(8),
            [b'0', b'b' | b'B', _, ..] => Some(2),
            _ => None,
        };
        let (radix, digits) = match (prefixed, base) {
            (Some(radix), _) if base == 0 || base == radix => (radix, &unsigned[2..]),
            (None, 0) if unsigned.iter().all(|&digit| digit == b'0') || unsigned[0] != b'0' => (10, unsigned),
            (None, 1..) => (base, unsigned),
            _ => fail!("invalid literal with base {base}: {}", quote::bare(text)),
        };
        let mut small = Some(0i64);
        let is_valid = digits.iter().all(|&digit| {
            let digit = char::from(digit).to_digit(radix);
            small = small.and_then(|sum| sum.checked_mul(radix.into())?.checked_add(digit?.into()));
            digit.is_some()
        });
        match small {
            _ if !is_valid || digits.is_empty() => fail!("invalid literal with base {radix}: {}", quote::bare(text)),
            Some(int) => Ok(Value::Int(if is_negative { -int } else { int })),
            None => self.integer(&self.long_from_digits(is_negative, digits, radix)?),
        }
    }
}

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

pub(super) fn float<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    let ([], [value]) = args.between()?;
    Ok(Value::Float(match value.unwrap_or(Value::Int(0)) {
        Value::Bool(bool) => f64::from(bool),
        value @ Value::Str(text) => {
            vm.charge(steps::to_scan(text.len()))?;
            // Parsing makes two copies.
            vm.ask_for_memory(2 * text.len())?;
            match parse_float(&text) {
                Some(float) if float.is_finite() || !text.iter().any(u8::is_ascii_digit) => float,
                Some(_) => fail!("parsing {}: value out of range", vm.describe(value)),
                None => fail!("parsing {}: invalid syntax", vm.describe(value)),
            }
        }
        other => match other.as_float() {
            Some(float) => float,
            None => fail!("float got {}, want number or string", other.type_name()),
        },
    }))
}

/// Go's syntax: Rust's, with hexadecimal floats, underscores between digits, and no sign on NaN.
fn parse_float(text: &[u8]) -> Option<f64> {
    let (is_negative, unsigned) = split_sign(text);
    let is_hex = matches!(unsigned, [b'0', b'x' | b'X', ..]);
    let is_digit =
        |at: usize| text.get(at).is_some_and(|&byte| char::from(byte).is_digit(if is_hex { 16 } else { 10 }));
    let follows_digit = |at: usize| at > 0 && (is_digit(at - 1) || is_hex && text[at - 1] | 0x20 == b'x');
    let is_misplaced = |at: usize| text[at] == b'_' && !(follows_digit(at) && is_digit(at + 1));
    if (0..text.len()).any(is_misplaced) || split_sign(unsigned).1 != unsigned {
        return None;
    }
    let bare: SmallVec<[u8; 32]> = unsigned.iter().filter(|&&byte| byte != b'_').map(u8::to_ascii_lowercase).collect();
    let bare = str::from_utf8(&bare).ok()?;
    let magnitude = if is_hex { parse_hex_float(&bare[2..])? } else { bare.parse().ok()? };
    (!f64::is_nan(magnitude) || unsigned == text).then_some(if is_negative { -magnitude } else { magnitude })
}

fn parse_hex_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let int = BigInt::parse_bytes(digits.as_bytes(), 16).filter(|_| digits.bytes().all(|b| b.is_ascii_hexdigit()))?;
    let exponent = (i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64).clamp(-2044, 2046) as i32;
    // In two steps, since the whole power of two may be out of range when the result is not.
    Some(int.to_f64()? * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

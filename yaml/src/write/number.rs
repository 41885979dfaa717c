//! Floats, spelled as Go spells them.

use std::io::{self, Write};

/// Appends a float as Go's `strconv.FormatFloat` does with verb `e`, `f` or `g`. No precision means the shortest digits.
pub fn float(out: &mut Vec<u8>, value: f64, verb: u8, precision: Option<usize>) {
    if !value.is_finite() {
        let word = if value.is_nan() {
            "NaN"
        } else if value > 0.0 {
            "+Inf"
        } else {
            "-Inf"
        };
        return out.extend_from_slice(word.as_bytes());
    }
    match verb {
        b'f' => fixed(out, value, precision),
        b'e' => {
            let exponent = mantissa(out, value, precision);
            put_exponent(out, exponent);
        }
        _ => general(out, value, precision.map(|digits| digits.max(1))),
    }
}

fn fixed(out: &mut Vec<u8>, value: f64, decimals: Option<usize>) {
    rounding_ties_to_even(out, value, decimals, |out, decimals| match decimals {
        Some(decimals) => write!(out, "{value:.decimals$}"),
        None => write!(out, "{value}"),
    });
}

/// When two shortest spellings are equally near, Rust takes the larger and Go the even one, as Rust does if given a precision.
fn rounding_ties_to_even(
    out: &mut Vec<u8>,
    value: f64,
    decimals: Option<usize>,
    spell: impl Fn(&mut Vec<u8>, Option<usize>) -> io::Result<()>,
) {
    let start = out.len();
    // Writing to a `Vec` cannot fail.
    let _ = spell(out, decimals);
    let end = out.len();
    // Only 16 digits or more can tie, and only after the point.
    if decimals.is_none()
        && end - start > 16
        && let Some(point) = out[start..].iter().position(|&byte| byte == b'.')
    {
        let decimals = out[start + point + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let _ = spell(out, Some(decimals));
        let reads_back = str::from_utf8(&out[end..]).is_ok_and(|text| text.parse() == Ok(value));
        out.drain(if reads_back { start..end } else { end..out.len() });
    }
}

/// Appends the part of scientific notation before the `e`, and returns the exponent.
fn mantissa(out: &mut Vec<u8>, value: f64, decimals: Option<usize>) -> i32 {
    rounding_ties_to_even(out, value, decimals, |out, decimals| match decimals {
        Some(decimals) => write!(out, "{value:.decimals$e}"),
        None => write!(out, "{value:e}"),
    });
    let e = out.iter().rposition(|&byte| byte == b'e').unwrap_or_default();
    let exponent = str::from_utf8(&out[e + 1..]).ok().and_then(|digits| digits.parse().ok());
    out.truncate(e);
    exponent.unwrap_or_default()
}

fn put_exponent(out: &mut Vec<u8>, exponent: i32) {
    let _ = write!(out, "e{exponent:+03}");
}

fn general(out: &mut Vec<u8>, value: f64, digits: Option<usize>) {
    let start = out.len();
    // Most floats need no rounding and no exponent, and their shortest spelling is far quicker to find.
    if (1e-4..1e6).contains(&value.abs()) {
        let _ = write!(out, "{value}");
        let most_digits = digits.unwrap_or(usize::MAX).min(f64::DIGITS as usize);
        if out[start..].iter().filter(|byte| byte.is_ascii_digit()).count() <= most_digits {
            return;
        }
        out.truncate(start);
    }
    let exponent = mantissa(out, value, digits.map(|digits| digits - 1));
    let is_scientific = exponent < -4 || exponent >= digits.map_or(6, |digits| digits as i32);
    if !is_scientific {
        out.truncate(start);
        fixed(out, value, digits.map(|digits| (digits as i32 - 1 - exponent) as usize));
    }
    if out[start..].contains(&b'.') {
        while out.pop_if(|byte| *byte == b'0').is_some() {}
        out.pop_if(|byte| *byte == b'.');
    }
    if is_scientific {
        put_exponent(out, exponent);
    }
}

pub(super) fn yaml_float(out: &mut Vec<u8>, value: f64) {
    match value {
        f64::INFINITY => out.extend_from_slice(b".inf"),
        f64::NEG_INFINITY => out.extend_from_slice(b"-.inf"),
        _ if value.is_nan() => out.extend_from_slice(b".nan"),
        _ => general(out, value, None),
    }
}

/// Appends a finite float as JavaScript would.
pub(super) fn json_float(out: &mut Vec<u8>, value: f64) {
    if value == 0.0 || (1e-6..1e21).contains(&value.abs()) {
        return fixed(out, value, None);
    }
    let exponent = mantissa(out, value, None);
    let _ = write!(out, "e{exponent:+}");
}

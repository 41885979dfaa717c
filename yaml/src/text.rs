//! YAML's classes of characters, and searches that take eight bytes at a time.

const ONES: u64 = u64::from_ne_bytes([1; 8]);

/// The length of the line break that `bytes` starts with, or 0. YAML 1.1 counts U+0085, U+2028 and U+2029.
#[inline]
pub(crate) fn break_length(bytes: &[u8]) -> usize {
    match bytes {
        [b'\r', b'\n', ..] | [0xC2, 0x85, ..] => 2,
        [b'\n' | b'\r', ..] => 1,
        [0xE2, 0x80, 0xA8 | 0xA9, ..] => 3,
        _ => 0,
    }
}

pub(crate) fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

#[inline]
pub(crate) fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// The index of the first of `needles` at or after `from`, or the length. For the short runs that make up
/// most of YAML, this beats a call to `memchr`.
#[inline(always)]
pub(crate) fn find<const N: usize>(bytes: &[u8], mut from: usize, needles: [u8; N]) -> usize {
    while let Some(word) = word_at(bytes, from) {
        let mut hits = 0;
        for needle in needles {
            let differences = word ^ (ONES * u64::from(needle));
            hits |= differences.wrapping_sub(ONES) & !differences;
        }
        hits &= ONES << 7;
        if hits != 0 {
            return from + hits.trailing_zeros() as usize / 8;
        }
        from += 8;
    }
    from + bytes[from..].iter().take_while(|byte| !needles.contains(byte)).count()
}

/// The index of the first byte at or after `from` that is not a space, or the length.
#[inline(always)]
pub(crate) fn skip_spaces(bytes: &[u8], mut from: usize) -> usize {
    while let Some(word) = word_at(bytes, from) {
        let differences = word ^ (ONES * u64::from(b' '));
        if differences != 0 {
            return from + differences.trailing_zeros() as usize / 8;
        }
        from += 8;
    }
    from + bytes[from..].iter().take_while(|&&byte| byte == b' ').count()
}

#[inline(always)]
fn word_at(bytes: &[u8], at: usize) -> Option<u64> {
    bytes.get(at..at + 8)?.try_into().ok().map(u64::from_le_bytes)
}

//! Searches that take sixteen bytes at a time.
//!
//! For the short runs that make up most of a template, these beat a call to `memchr`. Its first call also asks the
//! processor what it can do, which in a virtual machine takes as long as reading 30 KB.

use std::ops::RangeInclusive;

use wide::u8x16;

const LANES: usize = 16;

/// The index of the first of `needles` at or after `from`, or the length.
#[inline(always)]
pub fn find<const N: usize>(bytes: &[u8], from: usize, needles: [u8; N]) -> usize {
    let hits = |lanes: u8x16| needles.iter().fold(u8x16::ZERO, |hits, &it| hits | lanes.simd_eq(u8x16::splat(it)));
    first(bytes, from, hits, |byte| needles.contains(&byte))
}

/// The index of each of `needles`.
#[inline]
pub fn find_all<const N: usize>(bytes: &[u8], needles: [u8; N]) -> impl Iterator<Item = usize> {
    let mut from = 0;
    std::iter::from_fn(move || {
        Some(find(bytes, from, needles)).filter(|&at| at < bytes.len()).inspect(|at| from = at + 1)
    })
}

/// Where each line starts. A final `\n` starts an empty one.
#[inline]
pub fn line_starts(bytes: &[u8]) -> impl Iterator<Item = usize> {
    std::iter::once(0).chain(find_all(bytes, *b"\n").map(|at| at + 1))
}

/// Whether `pair` is anywhere in `bytes`.
#[inline]
pub fn has_pair(bytes: &[u8], pair: [u8; 2]) -> bool {
    let [first, second] = pair.map(u8x16::splat);
    match bytes {
        [] | [_] => false,
        _ => any_of([&bytes[..bytes.len() - 1], &bytes[1..]], |[a, b]| a.simd_eq(first) & b.simd_eq(second)),
    }
}

/// The index of the first byte at or after `from` that is not a space, or the length.
#[inline(always)]
pub(crate) fn skip_spaces(bytes: &[u8], from: usize) -> usize {
    first(bytes, from, |lanes| !lanes.simd_eq(u8x16::splat(b' ')), |byte| byte != b' ')
}

/// The index of the first byte that is below a space, past ASCII or one of `needles`, or the length.
#[inline(always)]
pub(crate) fn skip_printable<const N: usize>(bytes: &[u8], needles: [u8; N]) -> usize {
    let hits = |lanes: u8x16| {
        let outside = !lanes.max(u8x16::splat(b' ')).min(u8x16::splat(0x7f)).simd_eq(lanes);
        needles.iter().fold(outside, |hits, &it| hits | lanes.simd_eq(u8x16::splat(it)))
    };
    first(bytes, 0, hits, |byte| !(b' '..=0x7f).contains(&byte) || needles.contains(&byte))
}

/// Whether any byte is outside `allowed` and not `excused`, or is `refused`. There must be at least one.
#[inline(always)]
pub(crate) fn has_other_than(
    bytes: &[u8],
    allowed: RangeInclusive<u8>,
    excused: Option<u8>,
    refused: Option<u8>,
) -> bool {
    any_of([bytes], |[lanes]| {
        let is = |byte: Option<u8>| byte.map_or(u8x16::ZERO, |byte| lanes.simd_eq(u8x16::splat(byte)));
        let clamped = lanes.max(u8x16::splat(*allowed.start())).min(u8x16::splat(*allowed.end()));
        !(clamped.simd_eq(lanes) | is(excused)) | is(refused)
    })
}

/// Whether `hits` finds anything in `rows`, which have one length, and that not 0.
#[inline(always)]
fn any_of<const N: usize>(rows: [&[u8]; N], hits: impl Fn([u8x16; N]) -> u8x16) -> bool {
    let Some(last) = rows[0].len().checked_sub(LANES) else { return hits(rows.map(spread)).any() };
    let at = |start: usize| rows.map(|row| u8x16::from_array(*row[start..].first_chunk().unwrap_or(&[0; LANES])));
    let mut start = 0;
    while start < last {
        if hits(at(start)).any() {
            return true;
        }
        start += LANES;
    }
    hits(at(last)).any()
}

/// Each of 1 to 16 bytes in at least one lane, and nothing else. It has no loop, whose end would be mispredicted.
#[inline(always)]
fn spread(bytes: &[u8]) -> u8x16 {
    let last = bytes.len() - 1;
    if bytes.len() < 4 {
        return u8x16::from_array(std::array::from_fn(|lane| bytes[[0, last / 2, last, last][lane % 4]]));
    }
    let starts = [0, 4, 8, 12].map(|start: usize| start.min(last - 3));
    let words = starts.map(|start| u32::from_ne_bytes(*bytes[start..].first_chunk().unwrap_or(&[0; 4])));
    wide::bytemuck::cast(words)
}

#[inline(always)]
fn first(bytes: &[u8], mut from: usize, hits: impl Fn(u8x16) -> u8x16, is_hit: impl Fn(u8) -> bool) -> usize {
    while let Some(&lanes) = bytes.get(from..from + LANES).and_then(<[u8]>::first_chunk) {
        match hits(u8x16::from_array(lanes)).to_bitmask() {
            0 => from += LANES,
            mask => return from + mask.trailing_zeros() as usize,
        }
    }
    from + bytes[from..].iter().take_while(|&&byte| !is_hit(byte)).count()
}

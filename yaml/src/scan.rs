//! Searches that take sixteen bytes at a time.
//!
//! For the short runs that make up most of a template, these beat a call to `memchr`. Its first call also asks the
//! processor what it can do, which in a virtual machine takes as long as reading 30 KB.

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

/// Whether `pair` is anywhere in `bytes`.
pub fn has_pair(bytes: &[u8], pair: [u8; 2]) -> bool {
    find_all(bytes, [pair[1]]).any(|at| bytes[..at].last() == Some(&pair[0]))
}

/// The index of the first byte at or after `from` that is not a space, or the length.
#[inline(always)]
pub(crate) fn skip_spaces(bytes: &[u8], from: usize) -> usize {
    first(bytes, from, |lanes| !lanes.simd_eq(u8x16::splat(b' ')), |byte| byte != b' ')
}

/// Whether every byte is visible ASCII other than `excluded`. There must be at least one.
#[inline(always)]
pub(crate) fn is_graphic_without(bytes: &[u8], excluded: u8) -> bool {
    let passes = |lanes: u8x16| {
        let graphic = lanes.max(u8x16::splat(b'!')).min(u8x16::splat(b'~')).simd_eq(lanes);
        (graphic & !lanes.simd_eq(u8x16::splat(excluded))).all()
    };
    match bytes.last_chunk() {
        Some(&last) => {
            bytes.as_chunks().0.iter().all(|&lanes| passes(u8x16::from_array(lanes))) && passes(u8x16::from_array(last))
        }
        None => passes(spread(bytes)),
    }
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

//! The words of a text that could be ids.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

/// The fewest characters that an id has.
pub(super) const MIN_ID_CHARS: usize = 4;

const BLOCK: usize = 64;

/// Gives `visit` each longest run of plain characters in `text` that has a digit and is long enough
/// for an id, after the offset at which it ends. Plain are ASCII letters, digits and `_-.:`.
pub(super) fn for_each_word<'t>(text: &'t str, mut visit: impl FnMut(usize, &'t str)) {
    dispatch!(Level::new(), simd => scan(simd, text, &mut visit));
}

/// Works on 64 bytes at a time, as one bit for each, so that words without a digit cost nothing.
#[inline(always)]
fn scan<'t, S: Simd>(simd: S, text: &'t str, visit: &mut impl FnMut(usize, &'t str)) {
    let (blocks, rest) = text.as_bytes().as_chunks::<BLOCK>();
    let mut last = [b' '; BLOCK];
    last[..rest.len()].copy_from_slice(rest);
    // Where the run starts that goes on from the block before, and whether it has a digit so far.
    let (mut open_start, mut open_has_digit) = (0, false);
    for (block, base) in blocks.iter().chain([&last]).zip((0..).step_by(BLOCK)) {
        let bytes = u8x64::load_array_ref(simd, block);
        let digits = (bytes - b'0').simd_le(9).to_bitmask();
        let letters = ((bytes | 0x20) - b'a').simd_le(25);
        let signs = (bytes - b'-').simd_le(1) | bytes.simd_eq(b'_') | bytes.simd_eq(b':');
        let plain = digits | (letters | signs).to_bitmask();
        // Adding a digit's bit carries through the rest of its run, to the byte after it.
        let (sum, overflows) = plain.overflowing_add(digits);
        let (sum, overflows_too) = sum.overflowing_add(open_has_digit.into());
        let is_long = |back: usize| plain << back | !(u64::MAX << back);
        let mut ends = (1..=MIN_ID_CHARS).fold(sum & !plain, |ends, back| ends & is_long(back));
        while ends != 0 {
            let end = ends.trailing_zeros() as usize;
            let start = match !plain & ((1 << end) - 1) {
                0 => open_start,
                gaps => base + BLOCK - gaps.leading_zeros() as usize,
            };
            if base + end - start >= MIN_ID_CHARS {
                visit(base + end, &text[start..base + end]);
            }
            ends &= ends - 1;
        }
        open_has_digit = overflows | overflows_too;
        if plain != u64::MAX {
            open_start = base + BLOCK - plain.leading_ones() as usize;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_are_those_of_a_plain_split_wherever_a_block_ends() {
        let long = "x".repeat(130);
        let sample =
            format!("a1 ab12 1234,abcd 1-2.3:4_é9999 1{long} {long}1 {long} 123/z@[`{{9zz9");
        for shift in 0..BLOCK * 2 {
            let text = " ".repeat(shift) + &sample;
            let runs = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-.:".contains(c));
            let is_id = |run: &&str| run.len() >= 4 && run.contains(|c: char| c.is_ascii_digit());
            let mut words = Vec::new();
            for_each_word(&text, |end, word| words.push(&text[end - word.len()..end]));
            assert_eq!(words, Vec::from_iter(runs.filter(is_id)));
        }
    }
}

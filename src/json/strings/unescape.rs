//! Turning a valid string into its text.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x64};

use super::{BLOCK, Escapes, Marks, is_simple_letter, load, look_up};

/// By the low four bits of a simple letter, what it stands for after a backslash.
const MEANINGS: [u8; 16] = *b"..\r.\t.\x0c.....\\.\n/";

/// The text of a valid string that is `spelled` so between its quotes.
#[inline]
pub fn unescape(level: Level, spelled: &str) -> String {
    append_unescaped(level, String::with_capacity(spelled.len() + BLOCK), spelled)
}

/// `start`, followed by what [`unescape`] gives.
#[allow(unsafe_code)] // Checking the result again would cost a third of the unescaping.
pub fn append_unescaped(level: Level, start: String, spelled: &str) -> String {
    let (mut text, spelled) = (start.into_bytes(), spelled.as_bytes());
    text.reserve(spelled.len() + BLOCK);
    let text = dispatch!(level, simd => unescape_with(simd, spelled, text));
    debug_assert!(str::from_utf8(&text).is_ok());
    // SAFETY: after those of `start`, the bytes are those of `spelled`, with only ASCII removed, or
    // replaced by ASCII or by an encoded `char`. That holds for any input, valid JSON or not,
    // since two backslashes that escape are never neighbours.
    unsafe { String::from_utf8_unchecked(text) }
}

/// How many bytes [`unescape`] would give.
pub fn unescaped_length(spelled: &str) -> usize {
    let level = Level::new();
    let escapes = dispatch!(level, simd => count_short_escapes(simd, spelled.as_bytes()));
    escapes.map_or_else(
        || unescape(level, spelled).len(),
        |count| spelled.len() - count,
    )
}

#[inline(always)]
fn unescape_with<S: Simd>(simd: S, spelled: &[u8], mut text: Vec<u8>) -> Vec<u8> {
    let (mut at, mut is_dense) = (0, false);
    while at < spelled.len() {
        // Moved for as long as no call needs its address, so that its length stays in a register.
        let (mut simple_text, mut escapes) = (text, Escapes::default());
        let letter = loop {
            let bytes = load(simd, spelled, at);
            let Marks { escaping, escaped } = escapes.next(bytes);
            let start = simple_text.len();
            // Most blocks of prose have no escape. In JSON, which of them do cannot be foreseen.
            let is_usual = escaping | escaped | u64::from(is_dense) == 0;
            if size_of::<S::u8s>() < BLOCK && is_usual && at + BLOCK < spelled.len() {
                assert!(simple_text.capacity() - start >= BLOCK);
                simple_text.extend_from_slice(bytes.as_array());
                at += BLOCK;
                continue;
            }
            let is_letter = is_simple_letter(bytes);
            let unusual = escaped & !(is_letter | bytes.simd_eq(b'"')).to_bitmask();
            let translated = (mask8x64::from_bitmask(simd, escaped) & is_letter)
                .select(look_up(MEANINGS, bytes), bytes);
            push_without(&mut simple_text, translated, escaping);
            if unusual == 0 && at + BLOCK < spelled.len() {
                is_dense |= escaping.count_ones() > 4;
                at += BLOCK;
                continue;
            }
            let length = (unusual.trailing_zeros() as usize).min(spelled.len() - at);
            let dropped = (escaping & (u64::MAX >> (BLOCK - length.max(1)))).count_ones();
            simple_text.truncate(start + length.saturating_sub(dropped as usize));
            break at + length;
        };
        text = simple_text;
        at = match letter < spelled.len() {
            true => push_unusual(spelled, letter, &mut text),
            false => letter,
        };
    }
    text
}

/// Appends `bytes` without those that are `dropped`, of which no two are neighbours.
#[inline(always)]
#[allow(unsafe_code)] // Appending lane by lane would take half as long again.
fn push_without<S: Simd>(text: &mut Vec<u8>, bytes: u8x64<S>, dropped: u64) {
    const LANE: usize = 16;
    let (simd, start) = (bytes.simd, text.len());
    assert!(text.capacity() - start >= BLOCK);
    if size_of::<S::u8s>() == BLOCK {
        let kept = bytes.compress(mask8x64::from_bitmask(simd, !dropped));
        text.extend_from_slice(kept.as_array());
        return text.truncate(start + BLOCK - dropped.count_ones() as usize);
    }
    // Narrower vectors take twice as long to compress, so each lane closes its own gaps.
    let zeros = u8x64::splat(simd, 0);
    let mut gaps = mask8x64::from_bitmask(simd, dropped).select(zeros + 1, zeros);
    gaps += zeros.slide_within_blocks::<{ LANE - 1 }>(gaps);
    gaps += zeros.slide_within_blocks::<{ LANE - 2 }>(gaps);
    gaps += zeros.slide_within_blocks::<{ LANE - 4 }>(gaps);
    gaps += zeros.slide_within_blocks::<{ LANE - 8 }>(gaps);
    // A byte comes from as far ahead as there are gaps up to there. Each guess at least halves
    // the error, which is at most 8, so the fourth is right.
    let places = u8x64::load_array(simd, std::array::from_fn(|at| (at % LANE) as u8));
    let mut sources = places + gaps;
    for _ in 0..3 {
        sources = places + gaps.swizzle_dyn_within_blocks(sources);
    }
    let closed = bytes.swizzle_dyn_within_blocks(sources);
    let (room, mut length) = (&mut text.spare_capacity_mut()[..BLOCK], 0);
    for (nth, lane) in closed.as_array().as_chunks::<LANE>().0.iter().enumerate() {
        room[length..][..LANE].write_copy_of_slice(lane);
        length += (!(dropped >> (nth * LANE)) as u16).count_ones() as usize;
    }
    // SAFETY: each lane was written where the one before it ended, and adds no more than its length.
    unsafe { text.set_len(start + length) };
}

/// How many escapes there are, unless one is a `\uXXXX`.
#[inline(always)]
fn count_short_escapes<S: Simd>(simd: S, spelled: &[u8]) -> Option<usize> {
    // Until a backslash or a `u` follows one, every backslash starts a short escape.
    let (mut start, mut count) = (0, 0);
    let blocks_from = |at| spelled.get(at..).unwrap_or_default().as_chunks::<BLOCK>().0;
    for (bytes, after) in blocks_from(0).iter().zip(blocks_from(1)) {
        let backslashes = u8x64::load_array_ref(simd, bytes).simd_eq(b'\\');
        let after = u8x64::load_array_ref(simd, after);
        if (backslashes & (after.simd_eq(b'\\') | after.simd_eq(b'u'))).any_true() {
            break;
        }
        count += backslashes.to_bitmask().count_ones() as usize;
        start += BLOCK;
    }
    let (mut escapes, mut code_units) = (Escapes::default(), 0);
    for at in (start..spelled.len()).step_by(BLOCK) {
        let bytes = load(simd, spelled, at);
        let Marks { escaping, escaped } = escapes.next(bytes);
        count += escaping.count_ones() as usize;
        code_units |= escaped & bytes.simd_eq(b'u').to_bitmask();
    }
    (code_units == 0).then_some(count)
}

/// Appends what the run of `\uXXXX` stands for whose first `u` is at `letter`, or else a `\b`.
/// Gives the offset after it.
#[inline(always)]
fn push_unusual(spelled: &[u8], letter: usize, text: &mut Vec<u8>) -> usize {
    let unit_at = |at: usize| match spelled.get(at..)?.first_chunk::<6>()? {
        [b'\\', b'u', digits @ ..] => hex_value(u32::from_be_bytes(*digits)),
        _ => None,
    };
    let mut at = letter - 1;
    while let Some(unit) = unit_at(at) {
        at += 6;
        match unit {
            // Nearly all of the scripts that are escaped throughout. Its length is known here.
            0x800..0xd800 => {
                let bytes = [
                    0xe0 | unit >> 12,
                    0x80 | unit >> 6 & 0x3f,
                    0x80 | unit & 0x3f,
                ];
                text.extend_from_slice(&bytes.map(|byte| byte as u8));
            }
            0xd800..0xdc00 => {
                let low = unit_at(at).inspect(|_| at += 6).unwrap_or(0);
                push_point(text, 0x1_0000 + ((unit & 0x3ff) << 10) + (low & 0x3ff));
            }
            _ => push_point(text, unit),
        }
    }
    if at < letter && spelled.get(letter) == Some(&b'b') {
        text.push(0x08);
        return letter + 1;
    }
    at.max(letter)
}

fn push_point(text: &mut Vec<u8>, point: u32) {
    let character = char::from_u32(point).unwrap_or(char::REPLACEMENT_CHARACTER);
    text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
}

/// The number that four hexadecimal digits spell. None if they are not even ASCII.
#[inline(always)]
fn hex_value(bytes: u32) -> Option<u32> {
    // A letter has bit 6 set, and is worth nine more than its low four bits.
    let values = (bytes & 0x0f0f_0f0f) + 9 * ((bytes >> 6) & 0x0101_0101);
    let pairs = (values | (values >> 4)) & 0x00ff_00ff;
    (bytes & 0x8080_8080 == 0).then_some((pairs | (pairs >> 8)) & 0xffff)
}

#[cfg(test)]
mod tests {
    use super::super::levels;
    use super::*;

    #[test]
    fn every_pattern_of_gaps_is_closed_in_every_lane() {
        let bytes: [u8; BLOCK] = std::array::from_fn(|at| at as u8);
        let patterns = (0..1_u64 << 16).filter(|pattern| pattern & pattern >> 1 == 0);
        for dropped in patterns.flat_map(|pattern| [0, 7, 16, 32, 48].map(|by| pattern << by)) {
            let kept = Vec::from_iter(bytes.into_iter().filter(|at| dropped >> at & 1 == 0));
            for level in levels() {
                let mut text = Vec::with_capacity(BLOCK);
                dispatch!(level, simd => push_without(&mut text, u8x64::load_array(simd, bytes), dropped));
                assert_eq!(text, kept, "{dropped:#b} with {level:?}");
            }
        }
    }
}

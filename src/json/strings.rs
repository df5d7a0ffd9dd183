//! The two vector kernels for JSON strings: one finds where a string ends, and one unescapes it.
//!
//! Records are mostly long prose and JSON within strings, where a parser that stops at every
//! escape spends most of its time. These work on 64 bytes at a time, as one bit for each byte.
//! They only ever accept: a string that is wrong or unusual is left to the parser.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i8x16, mask8x64, u8x16, u8x32, u8x64};

/// How many bytes are looked at together.
pub const BLOCK: usize = 64;

/// By the low four bits of the letter after a backslash: that letter, and what the two stand for.
/// A quote needs no table. `\b` has the bits of `\r`, and is rare enough to be left out.
const LETTERS: [u8; 16] = *b"\xff\xffr\xfft\xfff\xff\xff\xff\xff\xff\\\xffn/";
const MEANINGS: [u8; 16] = *b"..\r.\t.\x0c.....\\.\n/";
/// The same for the letters that prose has after a backslash. A backslash is not among them.
const PROSE_LETTERS: [u8; 16] = *b"\xff\xff\"\xfft\xff\xff\xff\xff\xff\xff\xff\xff\xffn/";

/// The extent of a valid string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    /// How many bytes come before its closing quote.
    pub length: usize,
    /// Whether it has a backslash.
    pub has_escapes: bool,
    /// True only if its text is ASCII, without any control character but LF and tab.
    pub is_plain_ascii: bool,
}

/// The length of the string whose opening quote is just before `start`, if it is short and has no
/// escapes. That is true of nearly all keys, ids and times, and is told without a call.
#[inline(always)]
pub fn glance(json: &[u8], start: usize) -> Option<usize> {
    const STEP: usize = 16;
    // The quotes alone give the length, so that the reader's next step need not wait for the rest.
    let marks_in = |bytes: &[u8; STEP]| {
        dispatch!(Level::baseline(), simd => {
            let bytes = u8x16::load_array_ref(simd, bytes);
            [bytes.simd_eq(b'"').to_bitmask(), (bytes.simd_eq(b'\\') | bytes.simd_le(0x1f)).to_bitmask()]
        })
    };
    let rest = json.get(start..)?;
    let [quotes, others] = match rest.as_chunks::<STEP>().0 {
        [first, second, ..] => match marks_in(first) {
            [0, 0] => marks_in(second).map(|marks| marks << STEP),
            marks => marks,
        },
        [only] => marks_in(only),
        [] => marks_in(json.last_chunk()?).map(|marks| marks >> (STEP - rest.len())),
    };
    (quotes != 0 && others & (quotes ^ (quotes - 1)) == 0)
        .then_some(quotes.trailing_zeros() as usize)
}

/// What `bytes` start with, up to the first quote, backslash, control character or non-ASCII byte.
#[inline(always)]
#[allow(unsafe_code)] // Cutting it from the text would take a fifth of the work on each key.
pub fn ascii_start(bytes: &[u8; 16]) -> &str {
    let stops = dispatch!(Level::baseline(), simd => {
        let bytes = i8x16::load_array(simd, bytes.map(u8::cast_signed));
        // With that bit turned over, a quote is small too. Bytes beyond ASCII are negative.
        ((bytes ^ 0x02).simd_lt(0x21) | bytes.simd_eq(b'\\'.cast_signed())).to_bitmask()
    });
    let length = foreseen((stops as u16).trailing_zeros() as u8);
    // SAFETY: every byte before the first stop is ASCII.
    unsafe { str::from_utf8_unchecked(&bytes[..length]) }
}

/// The same `length`, by way of a jump. Keys recur, so the processor foresees that jump and goes on
/// at once, whereas it would wait a dozen cycles for the vector. Without `black_box` the compiler
/// would remove the jump, and the `%` tells it again how large the length can be.
#[inline(always)]
fn foreseen(length: u8) -> usize {
    macro_rules! by_jump {
        ($($short:literal)*) => {
            match length {
                $($short => usize::from(black_box::<u8>($short) % 16),)*
                _ => length.into(),
            }
        };
    }
    by_jump!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
}

/// Measures the string whose opening quote is just before `start`. None leaves it to the parser.
#[inline(never)]
pub fn measure(level: Level, json: &[u8], start: usize) -> Option<Extent> {
    dispatch!(level, simd => measure_with(simd, json, start))
}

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
    // replaced by ASCII or by an encoded `char`. That holds for any input, valid JSON or not.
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

/// Each level of vector instructions that this processor has, for tests to try them all.
pub fn levels() -> Vec<Level> {
    let best = Level::new();
    #[allow(unused_mut)]
    let mut levels = vec![Level::baseline(), best];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_avx2().map(Level::Avx2),
        ]
        .into_iter()
        .flatten(),
    );
    levels
}

#[inline(always)]
fn measure_with<S: Simd>(simd: S, json: &[u8], start: usize) -> Option<Extent> {
    // Until a backslash is itself escaped, a byte is escaped just if the one before is a backslash.
    let (mut at, mut any_escaped, mut all_bits) = (start, 0, u8x64::splat(simd, 0));
    let blocks_from = |at: usize| json[at..].as_chunks::<BLOCK>().0.iter();
    for (bytes, before) in blocks_from(start).zip(blocks_from(start - 1)) {
        let bytes = u8x64::load_array_ref(simd, bytes);
        let escaped = u8x64::load_array_ref(simd, before)
            .simd_eq(b'\\')
            .to_bitmask();
        // With that bit turned over, only a quote and the control characters are this small.
        let special = (bytes ^ 0x02).simd_le(0x20).to_bitmask();
        let usual_letters = look_up(PROSE_LETTERS, bytes).simd_eq(bytes).to_bitmask();
        let stops = (special & !escaped) | (escaped & !usual_letters);
        all_bits |= bytes;
        if stops == 0 {
            (at, any_escaped) = (at + BLOCK, any_escaped | escaped);
            continue;
        }
        let end = at + stops.trailing_zeros() as usize;
        if json[end] != b'"' {
            break;
        }
        return Some(Extent {
            length: end - start,
            has_escapes: any_escaped | (escaped & (stops ^ (stops - 1))) != 0,
            is_plain_ascii: all_bits.simd_ge(0x80).all_false(),
        });
    }
    at -= usize::from(json[at - 1] == b'\\');
    measure_rest(simd, json, start, at, any_escaped)
}

/// Goes on from `at`, which is not escaped, through a string with escapes of any kind.
#[inline(always)]
fn measure_rest<S: Simd>(
    simd: S,
    json: &[u8],
    start: usize,
    mut at: usize,
    mut any_escaped: u64,
) -> Option<Extent> {
    let mut escapes = Escapes::default();
    while at < json.len() {
        let bytes = load(simd, json, at);
        let quotes = bytes.simd_eq(b'"').to_bitmask();
        let escaped = escapes.next(bytes).escaped;
        let closing = quotes & !escaped;
        let unusual = escaped & !quotes & !is_simple_letter(bytes);
        let controls = bytes.simd_le(0x1f).to_bitmask();
        if closing | unusual | controls == 0 {
            (at, any_escaped) = (at + BLOCK, any_escaped | escaped);
            continue;
        }
        // The bits up to the first closing quote, or all if there is none.
        let within = closing ^ closing.wrapping_sub(1);
        any_escaped |= escaped & within;
        if (unusual | controls) & within != 0 {
            let whole =
                whole_code_units(bytes, unusual & within).filter(|_| controls & within == 0)?;
            if whole < BLOCK {
                (at, escapes) = (at + whole, Escapes::default());
                continue;
            }
        }
        if closing != 0 {
            return Some(Extent {
                length: at - start + closing.trailing_zeros() as usize,
                has_escapes: any_escaped != 0,
                is_plain_ascii: false,
            });
        }
        at += BLOCK;
    }
    None
}

/// Checks that the escaped letters at `letters` all start valid `\uXXXX`, with surrogates in
/// pairs. Gives how much of the block that holds for: one near its end is left for the next.
#[inline(always)]
fn whole_code_units<S: Simd>(bytes: u8x64<S>, letters: u64) -> Option<usize> {
    // From here on, a pair that starts with its `u` would not fit.
    const NEAR_END: u64 = !0 << (BLOCK - r"uD83D\uDE42".len() + 1);
    let lower = bytes | 0x20;
    let digits = (bytes - b'0').simd_le(9).to_bitmask();
    let hex = digits | (lower - b'a').simd_le(5).to_bitmask();
    let has_digits = (hex >> 1) & (hex >> 2) & (hex >> 3) & (hex >> 4);
    let surrogates =
        letters & (lower.simd_eq(b'd').to_bitmask() >> 1) & (lower.simd_ge(b'8').to_bitmask() >> 2);
    let low = surrogates & (lower.simd_ge(b'c').to_bitmask() >> 2) & has_digits;
    let put_off = letters & !low & NEAR_END;
    let checked = letters & put_off.wrapping_sub(1) & !put_off;
    let is_valid = checked & !(bytes.simd_eq(b'u').to_bitmask() & has_digits) == 0
        && (surrogates & !low & checked) << r"\uD83D".len() == low & checked;
    let whole = match put_off {
        0 => BLOCK,
        _ => put_off.trailing_zeros() as usize - 1,
    };
    is_valid.then_some(whole)
}

#[inline(always)]
fn unescape_with<S: Simd>(simd: S, spelled: &[u8], mut text: Vec<u8>) -> Vec<u8> {
    let mut at = 0;
    while at < spelled.len() {
        // Moved for as long as no call needs its address, so that its length stays in a register.
        let (mut simple_text, mut escapes) = (text, Escapes::default());
        let letter = loop {
            let bytes = load(simd, spelled, at);
            let Marks { escaping, escaped } = escapes.next(bytes);
            let start = simple_text.len();
            assert!(simple_text.capacity() - start >= BLOCK);
            // Most blocks of prose have no escape, and narrow vectors take many steps to compact one.
            if size_of::<S::u8s>() < BLOCK && escaping | escaped == 0 && at + BLOCK < spelled.len()
            {
                simple_text.extend_from_slice(bytes.as_array());
                at += BLOCK;
                continue;
            }
            let simple = escaped & is_simple_letter(bytes);
            let unusual = escaped & !simple & !bytes.simd_eq(b'"').to_bitmask();
            let meanings = look_up(MEANINGS, bytes);
            let translated = mask8x64::from_bitmask(simd, simple).select(meanings, bytes);
            let kept = translated.compress(mask8x64::from_bitmask(simd, !escaping));
            simple_text.extend_from_slice(kept.as_array());
            if unusual == 0 && at + BLOCK < spelled.len() {
                simple_text.truncate(start + BLOCK - escaping.count_ones() as usize);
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

/// How many escapes there are, unless one is a `\uXXXX`.
#[inline(always)]
fn count_short_escapes<S: Simd>(simd: S, spelled: &[u8]) -> Option<usize> {
    let (mut escapes, mut count, mut code_units) = (Escapes::default(), 0, 0);
    for at in (0..spelled.len()).step_by(BLOCK) {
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

/// The block of `bytes` that starts at `at`, with zeros after their end.
#[inline(always)]
pub fn load<S: Simd>(simd: S, bytes: &[u8], at: usize) -> u8x64<S> {
    if let Some(block) = bytes[at..].first_chunk() {
        return u8x64::load_array_ref(simd, block);
    }
    // Loading what was just stored in pieces stalls the processor, so that is the last resort.
    if let Some(last) = bytes.last_chunk() {
        let lanes = u8x64::load_array(simd, std::array::from_fn(|lane| lane as u8));
        let overlap = (at + BLOCK - bytes.len()) as u8;
        return u8x64::load_array_ref(simd, last).swizzle_dyn_precise(lanes + overlap);
    }
    if let Some((first, last)) = bytes[at..].first_chunk().zip(bytes.last_chunk()) {
        let [first, last] = [first, last].map(|half| u8x32::load_array_ref(simd, half));
        let lanes = u8x32::load_array(simd, std::array::from_fn(|lane| lane as u8));
        return first.combine(last.swizzle_dyn_precise(lanes + (at + BLOCK - bytes.len()) as u8));
    }
    let mut padded = [0; BLOCK];
    padded[..bytes.len() - at].copy_from_slice(&bytes[at..]);
    u8x64::load_array(simd, padded)
}

#[inline(always)]
fn look_up<S: Simd>(table: [u8; 16], bytes: u8x64<S>) -> u8x64<S> {
    u8x64::block_splat(u8x16::load_array(bytes.simd, table)).swizzle_dyn_within_blocks(bytes & 0x0f)
}

#[inline(always)]
fn is_simple_letter<S: Simd>(bytes: u8x64<S>) -> u64 {
    look_up(LETTERS, bytes).simd_eq(bytes).to_bitmask()
}

/// Tells, block after block, which backslashes escape and which are escaped themselves.
#[derive(Default)]
struct Escapes {
    /// 1 if the block before ended with a backslash that escapes.
    carry: u64,
}

struct Marks {
    /// The backslashes that start an escape.
    escaping: u64,
    /// The bytes after those.
    escaped: u64,
}

impl Escapes {
    #[inline(always)]
    fn next<S: Simd>(&mut self, bytes: u8x64<S>) -> Marks {
        const ODD: u64 = 0xaaaa_aaaa_aaaa_aaaa;
        let all = bytes.simd_eq(b'\\').to_bitmask();
        let backslashes = all & !self.carry;
        // In a run of backslashes every other one escapes, from the first. If the run starts on an
        // even bit, the subtraction borrows all through it and sets it. Otherwise it clears it.
        let even_runs = ((all << 1) | ODD).wrapping_sub(backslashes);
        let escaping = backslashes & (even_runs ^ ODD);
        let escaped = (escaping << 1) + self.carry;
        self.carry = escaping >> 63;
        Marks { escaping, escaped }
    }
}

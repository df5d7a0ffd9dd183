//! Finding where a string ends, and that it is valid.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i8x16, mask8x64, u8x16, u8x64};

use super::{BLOCK, Escapes, is_simple_letter, load, look_up};

/// The letters that prose has after a backslash, by their low four bits. A backslash is not among them.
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
                $($short => black_box::<usize>($short) % 16,)*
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

#[inline(always)]
fn measure_with<S: Simd>(simd: S, json: &[u8], start: usize) -> Option<Extent> {
    // Until a backslash is itself escaped, a byte is escaped just if the one before is a backslash.
    let (mut at, mut all_bits) = (start, u8x64::splat(simd, 0));
    let mut any_escaped = mask8x64::splat(simd, false);
    let blocks_from = |at: usize| json[at..].as_chunks::<BLOCK>().0.iter();
    for (bytes, before) in blocks_from(start).zip(blocks_from(start - 1)) {
        let bytes = u8x64::load_array_ref(simd, bytes);
        let escaped = u8x64::load_array_ref(simd, before).simd_eq(b'\\');
        let is_usual_letter = look_up(PROSE_LETTERS, bytes).simd_eq(bytes).to_vector();
        // With that bit turned over, only a quote and the control characters are this small.
        let stops = (escaped.select(is_usual_letter.cast_unsigned(), bytes ^ 0x02)).simd_le(0x20);
        all_bits |= bytes;
        if stops.all_false() {
            (at, any_escaped) = (at + BLOCK, any_escaped | escaped);
            continue;
        }
        let stops = stops.to_bitmask();
        let end = at + stops.trailing_zeros() as usize;
        if json[end] != b'"' {
            break;
        }
        let last_escaped = escaped.to_bitmask() & (stops ^ (stops - 1));
        return Some(Extent {
            length: end - start,
            has_escapes: any_escaped.any_true() | (last_escaped != 0),
            is_plain_ascii: all_bits.simd_ge(0x80).all_false(),
        });
    }
    at -= usize::from(json[at - 1] == b'\\');
    measure_rest(simd, json, start, at, any_escaped.any_true().into())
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
        let unusual = escaped & !quotes & !is_simple_letter(bytes).to_bitmask();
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

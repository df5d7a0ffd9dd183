//! The two vector kernels for JSON strings: one finds where a string ends, and one unescapes it.
//!
//! Records are mostly long prose and JSON within strings, where a parser that stops at every
//! escape spends most of its time. These work on 64 bytes at a time, as one bit for each byte.
//! They only ever accept: a string that is wrong or unusual is left to the parser.

mod measure;
mod unescape;

use fearless_simd::prelude::*;
use fearless_simd::{Level, mask8x64, u8x16, u8x32, u8x64};

pub use measure::{Extent, ascii_start, glance, measure};
pub use unescape::{append_unescaped, unescape, unescaped_length};

/// How many bytes are looked at together.
pub const BLOCK: usize = 64;

/// The letters that may follow a backslash, by their low four bits. A quote needs no table. `\b` has
/// the bits of `\r`, and is rare enough to be left out.
const LETTERS: [u8; 16] = *b"\xff\xffr\xfft\xfff\xff\xff\xff\xff\xff\\\xffn/";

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

/// Which of `bytes` are among the [`LETTERS`].
#[inline(always)]
fn is_simple_letter<S: Simd>(bytes: u8x64<S>) -> mask8x64<S> {
    look_up(LETTERS, bytes).simd_eq(bytes)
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

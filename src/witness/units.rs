//! Looking at a text's code units 64 bytes at a time, whatever their width.

use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64, u16x32, u32x16};

use crate::json::strings::{BLOCK, load};

/// Whether any of `units` is a surrogate.
#[inline(always)]
pub fn has_surrogate<U: Pod + Into<u32>>(units: &[U]) -> bool {
    let is_surrogate = |&unit: &U| (0xd800..=0xdfff).contains(&unit.into());
    size_of::<U>() > 1
        && has_surrogate_pattern(bytemuck::cast_slice(units))
        && units.iter().any(is_surrogate)
}

/// Whether any two bytes spell a surrogate, though they may be only half of a wider unit.
#[inline(always)]
fn has_surrogate_pattern(bytes: &[u8]) -> bool {
    dispatch!(Level::new(), simd => {
        // The least value in each lane tells for them all.
        let mut least = counted(load(simd, bytes, 0));
        if bytes.len() > BLOCK {
            // Between the two ends, no load straddles two lines of the cache.
            let aligned = &bytes[BLOCK - bytes.as_ptr().addr() % BLOCK..];
            for pair in aligned.as_chunks::<BLOCK>().0.as_chunks::<2>().0 {
                let [first, second] = [0, 1].map(|nth| u8x64::load_array_ref(simd, &pair[nth]));
                least = least.min(counted(first).min(counted(second)));
            }
            for from_end in [2 * BLOCK, BLOCK] {
                least = least.min(counted(load(simd, bytes, bytes.len().saturating_sub(from_end))));
            }
        }
        least.simd_lt(0x800).any_true()
    })
}

/// Each pair of bytes, counted from the first surrogate. As a closure this might not be inlined, and
/// would then make a call for each vector instruction.
#[inline(always)]
fn counted<S: Simd>(block: u8x64<S>) -> u16x32<S> {
    block.bitcast::<u16x32<S>>() - 0xd800
}

/// Gives `take` blocks that cover the first line of `units`, each after its offset, and then tells
/// where the line's LF is. The last block may go on past the line, and past the end of the text.
#[inline(always)]
pub fn first_line_by_blocks<U: Pod>(
    simd: impl Simd,
    units: &[U],
    mut take: impl FnMut(usize, &[U]),
) -> Option<usize> {
    let bytes: &[u8] = bytemuck::cast_slice(units);
    // The last block overlaps the one before it, which is quicker than padding it.
    let (mut at, last) = (0, bytes.len().saturating_sub(BLOCK));
    loop {
        let (block, offset) = (load(simd, bytes, at), at / size_of::<U>());
        take(
            offset,
            bytemuck::cast_slice(block.bitcast::<u32x16<_>>().as_array()),
        );
        let line_feeds = line_feeds_in::<U, _>(block);
        if line_feeds != 0 {
            return Some(offset + line_feeds.trailing_zeros() as usize);
        }
        if at == last {
            return None;
        }
        at = last.min(at + BLOCK);
    }
}

/// A bit for each unit of `block` that is an LF.
#[inline(always)]
fn line_feeds_in<U, S: Simd>(block: u8x64<S>) -> u64 {
    match size_of::<U>() {
        1 => block.simd_eq(0x0a).to_bitmask(),
        2 => block.bitcast::<u16x32<S>>().simd_eq(0x0a).to_bitmask(),
        _ => block.bitcast::<u32x16<S>>().simd_eq(0x0a).to_bitmask(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agrees_with_a_plain_count<U: Pod + Into<u32>>(units: &[U]) {
        let points = Vec::from_iter(units.iter().map(|&unit| unit.into()));
        assert_eq!(
            has_surrogate(units),
            points.iter().any(|point| (0xd800..0xe000).contains(point))
        );

        let mut taken = Vec::new();
        let end = dispatch!(Level::new(), simd => first_line_by_blocks(simd, units, |offset, block| {
            assert!(offset <= taken.len());
            taken.truncate(offset);
            taken.extend(block.iter().map(|&unit| unit.into()));
        }));
        assert_eq!(end, points.iter().position(|&point| point == 0x0a));
        assert!(taken.starts_with(&points[..end.unwrap_or(points.len())]));
    }

    #[test]
    fn every_width_agrees_with_a_plain_count_wherever_a_block_ends() {
        let samples: [&[u32]; 6] = [
            &[],
            &[10, 48],
            &[57, 10, 10, 58],
            &[0x4e0a, 0x0a31],
            &[0xdfff],
            &[0x1_d800, 0xd7ff, 0xe000],
        ];
        for (sample, before) in samples
            .iter()
            .flat_map(|sample| (0..140).map(move |n| (sample, n)))
        {
            for after in [0, 1, 31, 32, 63, 64, 70, 200] {
                let points = [&vec![97; before], *sample, &vec![97; after]].concat();
                agrees_with_a_plain_count(&points);
                agrees_with_a_plain_count(&Vec::from_iter(
                    points.iter().map(|&point| point as u16),
                ));
                agrees_with_a_plain_count(&Vec::from_iter(points.iter().map(|&point| point as u8)));
            }
        }
    }
}

//! Looking at a text's code units 64 bytes at a time, whatever their width.

use std::ops::RangeInclusive;

use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64, u16x32, u32x16};

use crate::json::strings::{BLOCK, load};

/// What one pass over a text tells of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Survey {
    /// How many LFs it has.
    pub line_feeds: usize,
    /// How many of its lines open with a digit.
    pub numbered_lines: usize,
}

impl Survey {
    /// Surveys `units`.
    #[inline(always)]
    pub fn of<U: Pod>(units: &[U]) -> Self {
        dispatch!(Level::new(), simd => {
            let (bytes, mut survey, mut opens_line) = (bytemuck::cast_slice(units), Self::default(), 1);
            for at in (0..bytes.len()).step_by(BLOCK) {
                let block = load(simd, bytes, at);
                let line_feeds = among::<U, _>(block, 0x0a..=0x0a);
                let numbered = (line_feeds << 1 | opens_line) & among::<U, _>(block, 0x30..=0x39);
                opens_line = line_feeds >> (BLOCK / size_of::<U>() - 1);
                survey.line_feeds += line_feeds.count_ones() as usize;
                survey.numbered_lines += numbered.count_ones() as usize;
            }
            survey
        })
    }
}

/// Whether any of `units` is a surrogate.
#[inline(always)]
pub fn has_surrogate<U: Pod>(units: &[U]) -> bool {
    let bytes = bytemuck::cast_slice(units);
    size_of::<U>() > 1
        && dispatch!(Level::new(), simd => {
            let (blocks, rest) = bytes.as_chunks::<BLOCK>();
            let last = load(simd, bytes, bytes.len() - rest.len());
            let blocks = blocks.iter().map(|block| u8x64::load_array_ref(simd, block));
            match size_of::<U>() {
                // Shifted so that surrogates are the least of all.
                2 => {
                    let shifted = |block: u8x64<_>| block.bitcast::<u16x32<_>>() - 0xd800;
                    blocks.fold(shifted(last), |least, block| least.min(shifted(block))).simd_lt(0x800).any_true()
                }
                _ => {
                    let shifted = |block: u8x64<_>| block.bitcast::<u32x16<_>>() - 0xd800;
                    blocks.fold(shifted(last), |least, block| least.min(shifted(block))).simd_lt(0x800).any_true()
                }
            }
        })
}

/// Gives `take` each block of the first line of `units` after its offset, and then tells where the
/// line's LF is. The last block goes on past the line, with zeros after the end of the text.
#[inline(always)]
pub fn first_line_by_blocks<U: Pod>(
    units: &[U],
    mut take: impl FnMut(usize, &[U]),
) -> Option<usize> {
    dispatch!(Level::new(), simd => {
        let bytes = bytemuck::cast_slice(units);
        for at in (0..bytes.len()).step_by(BLOCK) {
            let (block, offset) = (load(simd, bytes, at), at / size_of::<U>());
            take(offset, bytemuck::cast_slice(block.bitcast::<u32x16<_>>().as_array()));
            let line_feeds = among::<U, _>(block, 0x0a..=0x0a);
            if line_feeds != 0 {
                return Some(offset + line_feeds.trailing_zeros() as usize);
            }
        }
        None
    })
}

/// A bit for each unit of `block` that is within `range`.
#[inline(always)]
fn among<U, S: Simd>(block: u8x64<S>, range: RangeInclusive<u16>) -> u64 {
    let (least, span) = (*range.start(), range.end() - range.start());
    match size_of::<U>() {
        1 => (block - least as u8).simd_le(span as u8).to_bitmask(),
        2 => (block.bitcast::<u16x32<S>>() - least)
            .simd_le(span)
            .to_bitmask(),
        _ => (block.bitcast::<u32x16<S>>() - u32::from(least))
            .simd_le(u32::from(span))
            .to_bitmask(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agrees_with_a_plain_count<U: Pod + Into<u32>>(units: &[U]) {
        let points = Vec::from_iter(units.iter().map(|&unit| unit.into()));
        let lines = || points.split(|&point| point == 0x0a);
        let survey = Survey {
            line_feeds: lines().count() - 1,
            numbered_lines: lines()
                .filter(|line| matches!(line, [0x30..=0x39, ..]))
                .count(),
        };
        assert_eq!(Survey::of(units), survey);
        assert_eq!(
            has_surrogate(units),
            points.iter().any(|point| (0xd800..0xe000).contains(point))
        );

        let mut taken = Vec::new();
        let end = first_line_by_blocks(units, |offset, block| {
            assert_eq!(offset, taken.len());
            taken.extend(block.iter().map(|&unit| unit.into()));
        });
        assert_eq!(end, points.iter().position(|&point| point == 0x0a));
        assert!(taken.starts_with(lines().next().unwrap()));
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
            for after in [0, 1, 70] {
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

//! Cutting a whole batch into lines.
//!
//! A batch's lines are short, and of lengths that a processor cannot foresee. So the LFs of many
//! lines are listed in one go, which takes no branch that depends on where they stand.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::chars::Chars;
use crate::json::strings::{BLOCK, load};

/// The pieces of a text between its LFs.
pub struct Lines<'t, C: ?Sized> {
    text: &'t C,
    /// Where the next line starts. None after the last.
    start: Option<usize>,
    /// The stretch of the text's bytes that was searched last.
    searched: (usize, usize),
    /// The offsets within that stretch of the bytes that have an LF's value.
    found: [u16; 2 * BLOCK],
    /// Which of `found` are still to be used.
    waiting: std::ops::Range<usize>,
}

impl<'t, C: Chars + ?Sized> Lines<'t, C> {
    #[inline(always)]
    pub fn new(text: &'t C) -> Self {
        Self {
            text,
            start: Some(0),
            searched: (0, 0),
            found: [0; 2 * BLOCK],
            waiting: 0..0,
        }
    }

    #[inline(always)]
    fn next_line_feed(&mut self) -> Option<usize> {
        let (units, width) = (self.text.units(), size_of::<C::Unit>());
        loop {
            if let Some(index) = self.waiting.next() {
                let at = (self.searched.0 + usize::from(self.found[index])) / width;
                if width == 1 || units[at].into() == 0x0a {
                    return Some(at);
                }
                continue;
            }
            let start = self.searched.1;
            let rest = bytemuck::cast_slice(units)
                .get(start..)
                .filter(|rest| !rest.is_empty())?;
            let (length, count) =
                dispatch!(Level::new(), simd => search(simd, rest, &mut self.found));
            (self.searched, self.waiting) = ((start, start + length), 0..count);
        }
    }
}

impl<'t, C: Chars + ?Sized> Iterator for Lines<'t, C> {
    type Item = &'t C;

    #[inline(always)]
    fn next(&mut self) -> Option<&'t C> {
        let start = self.start?;
        let end = self.next_line_feed();
        self.start = end.map(|end| end + 1);
        Some(&self.text[start..end.unwrap_or(self.text.size())])
    }
}

/// Lists the first LFs of `bytes` in `found`. Gives how many bytes it searched, and how many it found.
#[inline(always)]
fn search<S: Simd>(simd: S, bytes: &[u8], found: &mut [u16; 2 * BLOCK]) -> (usize, usize) {
    const USUAL_IN_BLOCK: usize = 2;
    let (mut at, mut count, end) = (0, 0, bytes.len().min(1 << 15));
    while at < end && count <= BLOCK {
        let mut line_feeds = load(simd, bytes, at).simd_eq(b'\n').to_bitmask();
        let room = &mut found[count..count + BLOCK];
        count += line_feeds.count_ones() as usize;
        for slots in room.as_chunks_mut::<USUAL_IN_BLOCK>().0 {
            for slot in slots {
                *slot = (at + line_feeds.trailing_zeros() as usize) as u16;
                line_feeds &= line_feeds.wrapping_sub(1);
            }
            if line_feeds == 0 {
                break;
            }
        }
        at += BLOCK;
    }
    (at, count)
}

//! Text as a slice of code units, so that one batch codec serves every way of storing it.
//!
//! Records are UTF-8, but Python holds a `str` as code points of one, two or four bytes.
//! Converting those to UTF-8 and back costs several times what rendering or parsing them does.

use std::borrow::Cow;
use std::ops::{Index, Range, RangeFrom, RangeTo};

use bytemuck::Pod;

/// `str`, or a slice of whole code points. Offsets count code units.
pub trait Chars:
    ToOwned<Owned: Append<Self>>
    + Index<Range<usize>, Output = Self>
    + Index<RangeFrom<usize>, Output = Self>
    + Index<RangeTo<usize>, Output = Self>
{
    /// What the text is stored in. An ASCII character is always one unit, of its own value.
    type Unit: Pod + Into<u32>;

    /// The text as it is stored.
    fn units(&self) -> &[Self::Unit];

    /// The length of the longest start of the text that is at most `bytes` in UTF-8.
    fn fitting(&self, bytes: usize) -> usize;

    /// The text as a `str`, for messages and labels.
    fn to_text(&self) -> Cow<'_, str>;

    /// An empty text with room for `units`.
    fn buffer(units: usize) -> Self::Owned;

    /// Empties `out`, and leaves it room for `units`.
    fn reset(out: &mut Self::Owned, units: usize);

    /// The number of code units.
    #[inline(always)]
    fn size(&self) -> usize {
        self.units().len()
    }

    /// The unit at `at` for comparing with ASCII. No other unit equals an ASCII byte.
    #[inline(always)]
    fn byte(&self, at: usize) -> Option<u8> {
        self.units()
            .get(at)
            .map(|&unit| unit.into().min(0xff) as u8)
    }

    /// How many units from `start` on pass `test`.
    #[inline(always)]
    fn run(&self, start: usize, test: impl Fn(u8) -> bool) -> usize {
        (start..)
            .take_while(|&at| self.byte(at).is_some_and(&test))
            .count()
    }

    /// What follows `ascii`, if the text opens with it.
    #[inline(always)]
    fn after(&self, ascii: &str) -> Option<&Self> {
        let opening = self.units().get(..ascii.len())?.iter();
        let same = opening
            .zip(ascii.bytes())
            .all(|(&unit, byte)| unit.into() == u32::from(byte));
        same.then(|| &self[ascii.len()..])
    }

    /// The offsets of the LFs.
    #[inline(always)]
    fn line_feeds(&self) -> impl DoubleEndedIterator<Item = usize> {
        let (units, width) = (self.units(), size_of::<Self::Unit>());
        let candidates = memchr::memchr_iter(b'\n', bytemuck::cast_slice(units));
        let candidates = candidates.map(move |at| at / width);
        candidates.filter(move |&at| width == 1 || units[at].into() == 0x0a)
    }

    /// The first line with its LF, and the rest. None if there is no LF.
    #[inline(always)]
    fn split_line(&self) -> Option<(&Self, &Self)> {
        // An empty line is common, and not worth starting a search for.
        let end = match self.byte(0)? {
            b'\n' => 1,
            _ => self.line_feeds().next()? + 1,
        };
        Some((&self[..end], &self[end..]))
    }
}

/// Text that is being put together.
pub trait Builder {
    /// Appends ASCII.
    fn push_ascii(&mut self, ascii: &str);
}

/// A [`Builder`] that takes text which is stored as `C`.
pub trait Append<C: Chars + ?Sized>: Builder {
    /// Appends `text`.
    fn append(&mut self, text: &C);
}

/// Appends the first line of `text` with its LF, and gives the rest. None if there is no LF.
#[inline(always)]
pub fn append_line<'t, C: Chars + ?Sized>(out: &mut impl Append<C>, text: &'t C) -> Option<&'t C> {
    let split = text.split_line();
    out.append(split.map_or(text, |(line, _)| line));
    split.map(|(_, rest)| rest)
}

impl Builder for String {
    #[inline(always)]
    fn push_ascii(&mut self, ascii: &str) {
        self.push_str(ascii);
    }
}

impl Append<str> for String {
    #[inline(always)]
    fn append(&mut self, text: &str) {
        self.push_str(text);
    }
}

impl<U: From<u8>> Builder for Vec<U> {
    #[inline(always)]
    fn push_ascii(&mut self, ascii: &str) {
        self.extend(ascii.bytes().map(U::from));
    }
}

impl<U: Pod + Into<u32> + From<u8>> Append<[U]> for Vec<U> {
    #[inline(always)]
    fn append(&mut self, text: &[U]) {
        self.extend_from_slice(text);
    }
}

impl Chars for str {
    type Unit = u8;

    #[inline(always)]
    fn units(&self) -> &[u8] {
        self.as_bytes()
    }

    fn fitting(&self, bytes: usize) -> usize {
        self.floor_char_boundary(bytes)
    }

    #[inline(always)]
    fn after(&self, ascii: &str) -> Option<&Self> {
        self.strip_prefix(ascii)
    }

    fn to_text(&self) -> Cow<'_, str> {
        self.into()
    }

    fn buffer(units: usize) -> String {
        String::with_capacity(units)
    }

    fn reset(out: &mut String, units: usize) {
        out.clear();
        out.reserve(units);
    }
}

impl<U: Pod + Into<u32> + From<u8>> Chars for [U] {
    type Unit = U;

    #[inline(always)]
    fn units(&self) -> &[U] {
        self
    }

    fn fitting(&self, bytes: usize) -> usize {
        const STEP: usize = 256;
        let width = |&unit: &U| {
            let unit: u32 = unit.into();
            1 + u16::from(unit >= 0x80) + u16::from(unit >= 0x800) + u16::from(unit >= 0x1_0000)
        };
        if self.len() <= bytes / (size_of::<U>() + 1).min(4) {
            return self.len();
        }
        let (mut fitted, mut room) = (0, bytes);
        // Whole steps are summed with vector instructions, and only the last is walked.
        for step in [STEP, 1] {
            for chunk in self[fitted..].chunks(step) {
                let Some(left) = room.checked_sub(chunk.iter().map(width).sum::<u16>().into())
                else {
                    break;
                };
                (fitted, room) = (fitted + chunk.len(), left);
            }
        }
        fitted
    }

    fn to_text(&self) -> Cow<'_, str> {
        let to_char =
            |&unit: &U| char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER);
        self.iter().map(to_char).collect()
    }

    fn buffer(units: usize) -> Vec<U> {
        Vec::with_capacity(units)
    }

    fn reset(out: &mut Vec<U>, units: usize) {
        out.clear();
        out.reserve(units);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::witness::lines::Lines;

    #[test]
    fn code_points_agree_with_utf8() {
        // U+4E0A and U+0A0A hold the byte of an LF.
        let text = "a\n上é\u{a0a}🙂\n".repeat(60);
        let points: Vec<u32> = text.chars().map(u32::from).collect();
        let lines: Vec<_> = Lines::new(&points[..]).map(Chars::to_text).collect();
        assert_eq!(lines, text.split('\n').collect::<Vec<_>>());
        for bytes in 0..4 * points.len() + 2 {
            assert_eq!(
                points[..points.fitting(bytes)].to_text(),
                text[..text.fitting(bytes)]
            );
        }
    }
}

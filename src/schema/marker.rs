//! The marker that an amendment leaves in place of what it redacts.

use std::fmt::{self, Display};

/// `[redacted by AMD-YYYY-NNNN]`, which may stand for any value.
#[derive(Clone, Copy, Debug)]
pub struct Marker {
    number: u32,
    year: u16,
    /// How many digits spell the number.
    width: u8,
}

impl Marker {
    /// The marker that `text` is, if it is one.
    pub fn parse(text: &str) -> Option<Self> {
        let amendment = text.strip_prefix("[redacted by AMD-")?.strip_suffix(']')?;
        let (year, number) = amendment.split_once('-')?;
        let mut digits = year.bytes().chain(number.bytes());
        let fits = year.len() == 4 && (4..=9).contains(&number.len());
        (fits && digits.all(|byte| byte.is_ascii_digit())).then_some(Self {
            number: number.parse().ok()?,
            year: year.parse().ok()?,
            width: number.len() as u8,
        })
    }
}

impl Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (year, number, width) = (self.year, self.number, usize::from(self.width));
        write!(f, "[redacted by AMD-{year:04}-{number:0width$}]")
    }
}

/// Whether `text` is a [`Marker`].
pub fn is_marker(text: &str) -> bool {
    Marker::parse(text).is_some()
}

//! The ids and types of entries.

use std::fmt::{self, Debug, Display};

use super::strict::expected;
use crate::diagnostic::Result;
use crate::json::Reader;

/// An entry's id, such as `GOV-2026-0001`: a series of three or four letters, a year and a number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct EntryId([u8; Self::MAX_BYTES]);

impl EntryId {
    const MAX_BYTES: usize = 14;

    /// None if `text` is no id.
    pub fn parse(text: &str) -> Option<Self> {
        let (series, rest) = text.split_once('-')?;
        let (year, number) = rest.split_once('-')?;
        let is_number = |part: &str| part.len() == 4 && part.bytes().all(|b| b.is_ascii_digit());
        let is_series =
            matches!(series.len(), 3 | 4) && series.bytes().all(|b| b.is_ascii_uppercase());
        (is_series && is_number(year) && is_number(number)).then(|| {
            let mut padded = [b' '; Self::MAX_BYTES];
            padded[..text.len()].copy_from_slice(text.as_bytes());
            Self(padded)
        })
    }

    /// Whether `text` is an id.
    pub fn is_valid(text: &str) -> bool {
        Self::parse(text).is_some()
    }

    /// Reads it from a string.
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let text = reader.string()?;
        Self::parse(&text).ok_or_else(|| expected("an entry id such as GOV-2026-0001", &text))
    }

    /// The id as text.
    pub fn as_str(&self) -> &str {
        str::from_utf8(self.0.trim_ascii_end()).expect("an id is ASCII")
    }

    fn series(&self) -> &str {
        self.as_str()
            .trim_end_matches(|c: char| !c.is_ascii_uppercase())
    }
}

impl Display for EntryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Debug for EntryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

/// The known types, each with the series of ids that it alone may use, if it has one.
const TYPES: [(&str, Option<&str>); 12] = [
    ("council_decision", None),
    ("appeals_court_decision", None),
    ("emergency_action", None),
    ("policy_change", None),
    ("steward_veto", None),
    (EntryType::AMENDMENT, Some("AMD")),
    (EntryType::KEY_ROTATION, Some("KEY")),
    (EntryType::OBLIGATION, Some("OBL")),
    ("steward_record", Some("REC")),
    ("data_set", Some("DATA")),
    ("test", Some("TEST")),
    ("anchor", Some("ANC")),
];

/// An entry's type, which may be one of a later release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryType(Box<str>);

impl EntryType {
    pub(super) const AMENDMENT: &str = "amendment";
    pub(super) const KEY_ROTATION: &str = "key_rotation";
    pub(super) const OBLIGATION: &str = "obligation";

    /// Reads it from a string.
    pub fn read(reader: &mut Reader) -> Result<Self> {
        reader.string().map(|name| Self(name.into()))
    }

    /// The spelling in JSON.
    pub fn name(&self) -> &str {
        &self.0
    }

    pub(super) fn is_known(&self) -> bool {
        TYPES.iter().any(|&(name, _)| name == self.name())
    }

    /// Why an entry of this type may not have `id`, if it may not.
    pub(super) fn misfit(&self, id: EntryId) -> Option<String> {
        TYPES.iter().find_map(|&(owner, series)| {
            let series = series?;
            ((owner == self.name()) != (series == id.series()))
                .then(|| format!("entries of the type `{owner}`, and no others, have {series} ids"))
        })
    }
}

//! Seats, and the ids of witnesses and questions.

use std::borrow::{Borrow, Cow};
use std::fmt::{self, Display};

use crate::diagnostic::{Fault, Result, quote};
use crate::json::{Reader, Words, Writer};
use crate::schema::choice::load_respelled;
use crate::schema::{Load, Save};

/// A question's number. One sequence serves all of an agenda item's witnesses.
pub type QuestionId = std::num::NonZeroU32;

/// One of the Council's four seats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Seat {
    Artist,
    Philosopher,
    Lawyer,
    Engineer,
}

impl Seat {
    /// The seats in the order that a batch lists them.
    pub const ALL: [Self; 4] = [
        Self::Artist,
        Self::Philosopher,
        Self::Lawyer,
        Self::Engineer,
    ];

    const NAMES: [&str; 4] = ["artist", "philosopher", "lawyer", "engineer"];

    /// The spelling in JSON.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The line that opens the seat's questions in a batch.
    pub fn heading(self) -> &'static str {
        [
            "### Artist",
            "### Philosopher",
            "### Lawyer",
            "### Engineer",
        ][self as usize]
    }

    /// The seat that JSON spells as `name`.
    #[inline(always)]
    pub fn parse(name: &str) -> Result<Self> {
        let seat = Self::ALL.into_iter().find(|seat| seat.name() == name);
        seat.ok_or_else(|| {
            let seats = "artist, philosopher, lawyer or engineer";
            Fault::schema(format_args!("{} is no seat: expected {seats}", quote(name)))
        })
    }
}

/// A witness's id in its one written spelling, such as `night-owl`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WitnessId<'a>(Cow<'a, str>);

impl<'a> WitnessId<'a> {
    const MAX_BYTES: usize = 64;

    /// Reads an id, forgiving surrounding space, capitals and underscores.
    #[inline(always)]
    pub fn parse(text: Cow<'a, str>) -> Result<Self> {
        match Self::is_canonical(&text) {
            true => Ok(Self(text)),
            false => Self::respell(&text),
        }
    }

    #[cold]
    fn respell(text: &str) -> Result<Self> {
        let id = text.trim().to_ascii_lowercase().replace('_', "-");
        if Self::is_canonical(&id) {
            return Ok(Self(id.into()));
        }
        Err(Fault::schema(format_args!(
            "{} is no witness id: expected a letter, then letters, digits or hyphens, {} at most",
            quote(text),
            Self::MAX_BYTES,
        )))
    }

    /// The witness whose testimony an attachment called `name` holds, however that is spelled,
    /// and also if it was renamed as a copy: `Witness-Night_Owl (1).json`.
    pub fn of_attachment(name: &'a str) -> Option<Self> {
        let (opening, rest) = name.split_at_checked("witness-".len())?;
        let (stem, suffix) = rest.split_at_checked(rest.len().checked_sub(".json".len())?)?;
        let id = stem.trim().split([' ', '(', '.']).next()?;
        let is_named_so =
            opening.eq_ignore_ascii_case("witness-") && suffix.eq_ignore_ascii_case(".json");
        is_named_so.then(|| Self::parse(id.into()).ok())?
    }

    /// The name under which a decision attaches this witness's testimony.
    pub fn attachment_name(&self) -> String {
        format!("witness-{self}.json")
    }

    /// Whether `name` is exactly its [`WitnessId::attachment_name`].
    pub fn is_named_by(&self, name: &str) -> bool {
        let stem = name
            .strip_prefix("witness-")
            .and_then(|rest| rest.strip_suffix(".json"));
        stem == Some(self.as_str())
    }

    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    #[inline]
    fn is_canonical(id: &str) -> bool {
        const IS_ALLOWED: [bool; 256] = {
            let (mut table, mut byte) = ([false; 256], 0);
            while byte < table.len() {
                table[byte] = matches!(byte as u8, b'a'..=b'z' | b'0'..=b'9' | b'-');
                byte += 1;
            }
            table
        };
        let mut bytes = id.bytes();
        id.len() <= Self::MAX_BYTES
            && bytes.next().is_some_and(|first| first.is_ascii_lowercase())
            && bytes.all(|byte| IS_ALLOWED[usize::from(byte)])
    }
}

impl Borrow<str> for WitnessId<'_> {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl Display for WitnessId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Load<'_> for Seat {
    #[inline(always)]
    fn load(reader: &mut Reader) -> Result<Self> {
        match reader.word(&const { Words::new(Self::NAMES) }) {
            Some(index) => Ok(Self::ALL[index]),
            None => load_respelled(reader, Self::parse),
        }
    }
}

impl Save for Seat {
    fn save(&self, out: &mut Writer) {
        out.string(self.name());
    }
}

impl<'j> Load<'j> for WitnessId<'j> {
    #[inline(always)]
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        Self::parse(reader.string()?)
    }
}

impl Save for WitnessId<'_> {
    fn save(&self, out: &mut Writer) {
        out.string(self.as_str());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn witness_ids_are_respelled_or_refused() {
        let read = |text: &str| WitnessId::parse(text.into()).ok().map(|id| id.to_string());
        assert_eq!(read(" Night_Owl\n").as_deref(), Some("night-owl"));
        assert_eq!(read(&"a".repeat(64)), Some("a".repeat(64)));
        for wrong in ["", "9lives", "-a", "a b", "é", "\u{212a}", &"a".repeat(65)] {
            assert_eq!(read(wrong), None, "{wrong:?}");
        }
    }
}

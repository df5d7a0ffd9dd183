//! The JSON forms of numbers, text, UUIDs and times.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fmt::{self, Display};
use std::num::NonZeroU32;

use chrono::{DateTime, Datelike, SecondsFormat, Utc};
use uuid::Uuid;

use super::{Load, Save};
use crate::diagnostic::{Fault, Result, quote};
use crate::json::{Reader, Text, Writer};

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Load<'_> for $type {
            #[inline(always)]
            fn load(reader: &mut Reader) -> Result<Self> {
                let refuse = |number: &str| not_in_range(number, Self::MIN, Self::MAX);
                match reader.small_integer() {
                    Some(small) => small.try_into().map_err(|_| refuse(&small.to_string())),
                    None => reader.number().and_then(|number| number.parse().map_err(|_| refuse(number))),
                }
            }
        }

        impl Save for $type {
            fn save(&self, out: &mut Writer) {
                out.unsigned(u32::from(*self).into());
            }
        }
    )*};
}
integers!(u32, NonZeroU32);

/// The fault for a `number` that is no integer, or is out of range.
#[cold]
pub fn not_in_range<T: Display>(number: &str, min: T, max: T) -> Box<Fault> {
    Fault::schema(format_args!(
        "expected an integer from {min} to {max}, found {number:.40}"
    ))
}

impl<'j> Load<'j> for Text<'j> {
    #[inline(always)]
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        reader.text()
    }
}

impl Save for Text<'_> {
    fn save(&self, out: &mut Writer) {
        out.text(self);
    }
}

/// Text that is empty when its key is missing, and is always written.
#[derive(Clone, Debug)]
pub struct Defaulted<'j>(pub Text<'j>);

impl<'j> Load<'j> for Defaulted<'j> {
    #[inline(always)]
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        reader.text().map(Self)
    }

    fn absent() -> Option<Self> {
        Some(Self("".into()))
    }
}

impl Save for Defaulted<'_> {
    fn save(&self, out: &mut Writer) {
        out.text(&self.0);
    }
}

/// Text that the checks read, and so is unescaped as it is loaded.
pub type Unescaped<'j> = Cow<'j, str>;

impl<'j> Load<'j> for Unescaped<'j> {
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        reader.string()
    }
}

impl Save for Unescaped<'_> {
    fn save(&self, out: &mut Writer) {
        out.string(self);
    }
}

/// Long text that only some jobs read. It is unescaped once, when the first does.
#[derive(Clone, Debug)]
pub struct LazyText<'j>(Text<'j>, OnceCell<String>);

impl<'j> LazyText<'j> {
    /// The text itself.
    pub fn get(&self) -> &str {
        match self.0.has_escapes() {
            true => self.1.get_or_init(|| self.0.get().into_owned()),
            false => self.0.spelling(),
        }
    }
}

impl<'j> From<Text<'j>> for LazyText<'j> {
    fn from(text: Text<'j>) -> Self {
        Self(text, OnceCell::new())
    }
}

impl<'j> Load<'j> for LazyText<'j> {
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        reader.text().map(Self::from)
    }
}

impl Save for LazyText<'_> {
    fn save(&self, out: &mut Writer) {
        out.text(&self.0);
    }
}

/// Any JSON value, kept as it is.
#[derive(Clone, Copy, Debug)]
pub struct Raw<'j>(&'j str);

impl<'j> Raw<'j> {
    /// The value's JSON text.
    pub fn json(self) -> &'j str {
        self.0
    }

    /// Reads a value with `value`, and keeps it too.
    pub fn around<T>(
        reader: &mut Reader<'j>,
        value: impl FnOnce(&mut Reader<'j>) -> Result<T>,
    ) -> Result<(T, Self)> {
        reader
            .spanned(value)
            .map(|(value, json)| (value, Self(json)))
    }
}

impl<'j> Load<'j> for Raw<'j> {
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        reader.raw().map(Self)
    }

    fn blank() -> Option<Self> {
        Some(Self("null"))
    }
}

impl Save for Raw<'_> {
    fn save(&self, out: &mut Writer) {
        let copied = out.copy(&mut Reader::new(self.0));
        copied.expect("the value was checked as it was loaded");
    }
}

/// Reads a UUID that is hyphenated, bare, braced or a URN, in any letter case.
pub fn parse_uuid(text: &str) -> Result<Uuid> {
    Uuid::try_parse(text)
        .or_else(|_| Uuid::try_parse(&text.to_ascii_lowercase()))
        // The text is not quoted, as it may come from a witness's source.
        .map_err(|_| Fault::schema("expected a UUID"))
}

impl Load<'_> for Uuid {
    fn load(reader: &mut Reader) -> Result<Self> {
        parse_uuid(&reader.string()?)
    }

    fn blank() -> Option<Self> {
        Some(Self::nil())
    }
}

impl Save for Uuid {
    fn save(&self, out: &mut Writer) {
        out.string(self.hyphenated().encode_lower(&mut Self::encode_buffer()));
    }
}

/// An instant, to the nanosecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(DateTime<Utc>);

impl Timestamp {
    /// Reads RFC 3339 with any offset.
    pub fn parse(text: &str) -> Result<Self> {
        let time = DateTime::parse_from_rfc3339(text).ok();
        time.and_then(|time| Self::writable(time.to_utc()))
            .ok_or_else(|| {
                Fault::schema(format_args!(
                    "expected an RFC 3339 time with an offset, found {}",
                    quote(text)
                ))
            })
    }

    /// The instant `nanoseconds` after a second of Unix time. A leap second's run past 10^9.
    pub fn from_unix(seconds: i64, nanoseconds: u32) -> Result<Self> {
        let time = DateTime::from_timestamp(seconds, nanoseconds).and_then(Self::writable);
        time.ok_or_else(|| Fault::schema("the time is out of range"))
    }

    /// Undoes [`Timestamp::from_unix`].
    pub fn to_unix(self) -> (i64, u32) {
        (self.0.timestamp(), self.0.timestamp_subsec_nanos())
    }

    fn writable(time: DateTime<Utc>) -> Option<Self> {
        (0..=9999)
            .contains(&time.naive_utc().year())
            .then_some(Self(time))
    }
}

impl Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.to_rfc3339_opts(SecondsFormat::AutoSi, true))
    }
}

impl Load<'_> for Timestamp {
    fn load(reader: &mut Reader) -> Result<Self> {
        Self::parse(&reader.string()?)
    }
}

impl Save for Timestamp {
    fn save(&self, out: &mut Writer) {
        out.string(&self.to_string());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_written_in_utc_with_the_fewest_digits() {
        for (read, written) in [
            ("2026-11-02T03:00:11.000+01:00", "2026-11-02T02:00:11Z"),
            ("2026-11-02T02:00:11.12Z", "2026-11-02T02:00:11.120Z"),
            (
                "2026-11-02T02:00:11.0234567Z",
                "2026-11-02T02:00:11.023456700Z",
            ),
            ("2016-12-31T23:59:60Z", "2016-12-31T23:59:60Z"),
        ] {
            let (seconds, nanoseconds) = Timestamp::parse(read).unwrap().to_unix();
            let time = Timestamp::from_unix(seconds, nanoseconds).unwrap();
            assert_eq!(time.to_string(), written);
        }
        assert!(Timestamp::parse("2026-11-02T02:00:11").is_err());
        assert!(Timestamp::parse("9999-12-31T23:00:00-02:00").is_err());
    }
}

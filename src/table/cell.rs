//! One value of a row.

use std::borrow::Cow;

use crate::json::Text;
use crate::schema::{Field, Timestamp};

/// What a column holds, besides nulls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Type {
    Text,
    /// A list of texts.
    Texts,
    Integer,
    Float,
    Boolean,
    Time,
}

/// A value of one of the [`Type`]s, or null.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Cell<'a> {
    Null,
    Text(Cow<'a, str>),
    /// Text as its record spells it, so that it can be unescaped straight into its column.
    Spelled(Text<'a>),
    Texts(&'a [Cow<'a, str>]),
    Integer(u64),
    Float(f64),
    Boolean(bool),
    Time(Timestamp),
}

impl<'a> Cell<'a> {
    /// A number of things.
    pub fn count(count: usize) -> Self {
        Self::Integer(count as u64)
    }

    /// The text that `spell` makes of a field, or the marker that stands in its place.
    pub fn text<T, S: Into<Self>>(field: &'a Field<T>, spell: impl FnOnce(&'a T) -> S) -> Self {
        match field {
            Field::Known(value) => spell(value).into(),
            Field::Redacted(marker) => Self::Text(marker.to_string().into()),
            Field::Invalid => Self::Null,
        }
    }

    /// The same value, without a copy of its text.
    pub fn borrowed(&self) -> Cell<'_> {
        match self {
            Self::Text(text) => Cell::Text(Cow::Borrowed(text)),
            other => other.clone(),
        }
    }
}

macro_rules! cells_from {
    ($($type:ty => $variant:ident,)*) => {$(
        impl<'a> From<$type> for Cell<'a> {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
cells_from! {
    &'a str => Text,
    Cow<'a, str> => Text,
    Text<'a> => Spelled,
    u32 => Integer,
    f64 => Float,
    bool => Boolean,
    Timestamp => Time,
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

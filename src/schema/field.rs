//! How a value is loaded and saved, and how it may be redacted, wrong or absent.

use super::Marker;
use crate::diagnostic::Result;
use crate::json::{Kind, Reader, Writer};

/// A type with a JSON form to read.
pub trait Load<'j>: Sized {
    /// Consumes the reader's next value.
    fn load(reader: &mut Reader<'j>) -> Result<Self>;

    /// What a missing key means. None makes the key required.
    fn absent() -> Option<Self> {
        None
    }

    /// What stands in for a required key that is missing. None makes its whole object wrong.
    fn invalid() -> Option<Self> {
        None
    }
}

/// A type with a JSON form to write.
pub trait Save {
    /// Writes one value.
    fn save(&self, out: &mut Writer);

    /// Whether the key is left out instead.
    fn is_absent(&self) -> bool {
        false
    }
}

/// A value, or why it is not known.
#[derive(Clone, Copy, Debug)]
pub enum Field<T> {
    /// The value.
    Known(T),
    /// An amendment left this in its place.
    Redacted(Marker),
    /// It is wrong or missing. The reader has noted the fault.
    Invalid,
}

/// Why a [`Field`] is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// An amendment redacted it.
    Redacted,
    /// It is wrong or missing, and that has been reported.
    Invalid,
}

impl<T> Field<T> {
    /// The value, if it is known.
    #[inline]
    pub fn known(&self) -> Option<&T> {
        self.get().ok()
    }

    /// The value, or why it is not known.
    #[inline]
    pub fn get(&self) -> std::result::Result<&T, Gap> {
        match self {
            Self::Known(value) => Ok(value),
            Self::Redacted(_) => Err(Gap::Redacted),
            Self::Invalid => Err(Gap::Invalid),
        }
    }

    /// What `make` makes of the value, or the same gap.
    #[inline]
    pub fn and_then<U>(self, make: impl FnOnce(T) -> Field<U>) -> Field<U> {
        match self {
            Self::Known(value) => make(value),
            Self::Redacted(marker) => Field::Redacted(marker),
            Self::Invalid => Field::Invalid,
        }
    }

    /// The same field, with its value borrowed.
    #[inline]
    pub fn as_ref(&self) -> Field<&T> {
        match self {
            Self::Known(value) => Field::Known(value),
            Self::Redacted(marker) => Field::Redacted(*marker),
            Self::Invalid => Field::Invalid,
        }
    }

    /// Reads a marker, or else the value that `known` reads. A wrong one is noted in the reader.
    #[inline(always)]
    pub fn read<'j>(
        reader: &mut Reader<'j>,
        known: impl FnOnce(&mut Reader<'j>) -> Result<T>,
    ) -> Result<Self> {
        if reader.peek()? == Kind::String
            && matches!(
                reader.rest(),
                [_, b'[', ..] | [_, b'\\', b'u', b'0', b'0', b'5', ..]
            )
            && let Some(marker) = take_marker(reader)?
        {
            return Ok(Self::Redacted(marker));
        }
        match reader.attempt(known)? {
            Ok(value) => Ok(Self::Known(value)),
            Err(fault) => reader.note(fault).map(|()| Self::Invalid),
        }
    }
}

#[cold]
fn take_marker(reader: &mut Reader) -> Result<Option<Marker>> {
    let text = Reader::new(reader.rest_text()).string();
    let marker = text.ok().and_then(|text| Marker::parse(&text));
    marker.map_or(Ok(None), |marker| reader.skip().map(|()| Some(marker)))
}

/// Remembers whether a redaction hid anything that a check needed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Redactions(bool);

impl Redactions {
    /// The value of `field`, if it is known.
    #[inline]
    pub fn need<'f, T>(&mut self, field: &'f Field<T>) -> Option<&'f T> {
        field.get().map_err(|gap| self.note(gap)).ok()
    }

    /// Notes that something needed was not known.
    #[inline]
    pub fn note(&mut self, gap: Gap) {
        self.0 |= gap == Gap::Redacted;
    }

    /// Whether any redaction was in the way.
    pub fn any(self) -> bool {
        self.0
    }
}

impl<'j, T: Load<'j>> Load<'j> for Field<T> {
    #[inline(always)]
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        Self::read(reader, T::load)
    }

    fn absent() -> Option<Self> {
        T::absent().map(Self::Known)
    }

    fn invalid() -> Option<Self> {
        Some(Self::Invalid)
    }
}

impl<T: Save> Save for Field<T> {
    fn save(&self, out: &mut Writer) {
        match self {
            Self::Known(value) => value.save(out),
            Self::Redacted(marker) => out.string(&marker.to_string()),
            Self::Invalid => unreachable!("a record with a wrong value is never saved"),
        }
    }
}

impl<'j, T: Load<'j>> Load<'j> for Option<T> {
    #[inline]
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        if reader.null()? {
            return Ok(None);
        }
        T::load(reader).map(Some)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

impl<T: Save> Save for Option<T> {
    fn save(&self, out: &mut Writer) {
        match self {
            Some(value) => value.save(out),
            None => out.token("null"),
        }
    }

    fn is_absent(&self) -> bool {
        self.is_none()
    }
}

impl<'j, T: Load<'j>> Load<'j> for Vec<T> {
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        let mut items = Self::new();
        reader.array(|item| T::load(item).map(|item| items.push(item)))?;
        Ok(items)
    }
}

impl<T: Save> Save for Vec<T> {
    fn save(&self, out: &mut Writer) {
        out.array(|out| self.iter().for_each(|item| item.save(out)));
    }
}

/// An array that may be redacted whole, or item by item.
pub type List<T> = Field<Vec<Field<T>>>;

impl<T> List<T> {
    /// Its items. A redacted or wrong list has none.
    pub fn items(&self) -> &[Field<T>] {
        self.known().map_or(&[], Vec::as_slice)
    }

    /// The items that are known, each with its index.
    pub fn known_items(&self) -> impl Iterator<Item = (usize, &T)> {
        let items = self.items().iter().enumerate();
        items.filter_map(|(index, item)| Some((index, item.known()?)))
    }
}

/// A list whose key is left out when it is empty.
#[derive(Clone, Debug)]
pub struct OptionalList<T>(pub List<T>);

impl<'j, T: Load<'j>> Load<'j> for OptionalList<T> {
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        let list: Option<List<T>> = Load::load(reader)?;
        Ok(Self(list.unwrap_or(Field::Known(Vec::new()))))
    }

    fn absent() -> Option<Self> {
        Some(Self(Field::Known(Vec::new())))
    }
}

impl<T: Save> Save for OptionalList<T> {
    fn save(&self, out: &mut Writer) {
        self.0.save(out);
    }

    fn is_absent(&self) -> bool {
        self.0.known().is_some_and(Vec::is_empty)
    }
}

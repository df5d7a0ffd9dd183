//! How a value is loaded and saved, and how it may be redacted or absent.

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

/// Whether `text` is `[redacted by AMD-YYYY-NNNN]`, which may stand for any value.
pub fn is_marker(text: &str) -> bool {
    let digits = |text: &str| text.len() >= 4 && text.bytes().all(|byte| byte.is_ascii_digit());
    let amendment = text.strip_prefix("[redacted by AMD-");
    amendment
        .and_then(|rest| rest.strip_suffix(']')?.split_once('-'))
        .is_some_and(|(year, number)| year.len() == 4 && digits(year) && digits(number))
}

/// A value, or the marker that an amendment left in its place.
#[derive(Clone, Debug)]
pub enum Field<T> {
    /// The value.
    Known(T),
    /// The marker.
    Redacted(Box<str>),
}

impl<T> Field<T> {
    /// The value, unless it is redacted.
    #[inline]
    pub fn known(&self) -> Option<&T> {
        match self {
            Self::Known(value) => Some(value),
            Self::Redacted(_) => None,
        }
    }

    /// Reads a marker, or else the value that `known` reads.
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
        known(reader).map(Self::Known)
    }
}

#[cold]
fn take_marker(reader: &mut Reader) -> Result<Option<Box<str>>> {
    let mut ahead = reader.clone();
    let text = ahead.string()?;
    Ok(is_marker(&text).then(|| {
        *reader = ahead;
        text.into()
    }))
}

impl<'j, T: Load<'j>> Load<'j> for Field<T> {
    #[inline(always)]
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        Self::read(reader, T::load)
    }

    fn absent() -> Option<Self> {
        T::absent().map(Self::Known)
    }
}

impl<T: Save> Save for Field<T> {
    fn save(&self, out: &mut Writer) {
        match self {
            Self::Known(value) => value.save(out),
            Self::Redacted(marker) => out.string(marker),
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
    /// Its items. A redacted list has none.
    pub fn items(&self) -> &[Field<T>] {
        self.known().map_or(&[], Vec::as_slice)
    }

    /// The items that are not redacted, each with its index.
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

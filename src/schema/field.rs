//! How a value is loaded and saved, and how it may be redacted, wrong or absent.

use super::Marker;
use crate::diagnostic::Result;
use crate::json::{Reader, Writer};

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

    /// What stands in a value's place until [`Load::load_into`] fills it, or if its key is missing.
    #[inline(always)]
    fn blank() -> Option<Self> {
        Self::absent().or_else(Self::invalid)
    }

    /// Like [`Load::load`], in the place of a blank. Moving each value into the object around it,
    /// and that into the next, would take a fifth of the time on small records.
    #[inline(always)]
    fn load_into(&mut self, reader: &mut Reader<'j>) -> Result<()> {
        *self = Self::load(reader)?;
        Ok(())
    }
}

/// [`Load::load`] for a type that has a blank, and its own [`Load::load_into`].
#[inline(always)]
pub fn load_in_place<'j, T: Load<'j>>(reader: &mut Reader<'j>) -> Result<T> {
    let mut value = T::blank().expect("every field of an object has a blank");
    value.load_into(reader).map(|()| value)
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
        let mut field = Self::Invalid;
        field.fill(
            reader,
            #[inline(always)]
            |field, reader| known(reader).map(|value| *field = Self::Known(value)),
        )?;
        Ok(field)
    }

    /// Like [`Field::read`], in place. `known` makes the field known.
    #[inline(always)]
    fn fill<'j>(
        &mut self,
        reader: &mut Reader<'j>,
        known: impl FnOnce(&mut Self, &mut Reader<'j>) -> Result<()>,
    ) -> Result<()> {
        if matches!(reader.rest(), [b'"', b'[' | b'\\', ..])
            && let Some(marker) = take_marker(reader)?
        {
            *self = Self::Redacted(marker);
        } else if let Err(fault) = reader.attempt(
            #[inline(always)]
            |reader| known(self, reader),
        )? {
            *self = Self::Invalid;
            reader.note(fault)?;
        }
        Ok(())
    }
}

#[cold]
fn take_marker(reader: &mut Reader) -> Result<Option<Marker>> {
    if !matches!(
        reader.rest(),
        [b'"', b'[', ..] | [b'"', b'\\', b'u', b'0', b'0', b'5', ..]
    ) {
        return Ok(None);
    }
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
        load_in_place(reader)
    }

    fn absent() -> Option<Self> {
        T::absent().map(Self::Known)
    }

    fn invalid() -> Option<Self> {
        Some(Self::Invalid)
    }

    #[inline(always)]
    fn load_into(&mut self, reader: &mut Reader<'j>) -> Result<()> {
        self.fill(
            reader,
            #[inline(always)]
            |field, reader| match T::blank() {
                Some(blank) => {
                    *field = Self::Known(blank);
                    let Self::Known(value) = field else {
                        unreachable!()
                    };
                    value.load_into(reader)
                }
                None => T::load(reader).map(|value| *field = Self::Known(value)),
            },
        )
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
        load_in_place(reader)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }

    #[inline(always)]
    fn load_into(&mut self, reader: &mut Reader<'j>) -> Result<()> {
        match T::blank() {
            _ if reader.null()? => Ok(()),
            Some(blank) => self.insert(blank).load_into(reader),
            None => T::load(reader).map(|value| *self = Some(value)),
        }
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
        load_in_place(reader)
    }

    #[inline(always)]
    fn blank() -> Option<Self> {
        Some(Self::new())
    }

    #[inline(never)]
    fn load_into(&mut self, reader: &mut Reader<'j>) -> Result<()> {
        // The allocator serves sizes up to this the quickest, and most lists then never grow.
        const FIRST_BYTES: usize = 1024;
        reader.array(
            #[inline(always)]
            |item| {
                if self.capacity() == 0 {
                    *self = Self::with_capacity((FIRST_BYTES / size_of::<T>().max(1)).clamp(1, 8));
                }
                let Some(blank) = T::blank() else {
                    return T::load(item).map(|item| self.push(item));
                };
                self.push(blank);
                self.last_mut().map_or(Ok(()), |last| last.load_into(item))
            },
        )
    }
}

impl<'j, T: Load<'j>> Load<'j> for Box<T> {
    #[inline(always)]
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        let Some(mut boxed) = T::blank().map(Self::new) else {
            return T::load(reader).map(Self::new);
        };
        T::load_into(&mut boxed, reader).map(|()| boxed)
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
        load_in_place(reader)
    }

    fn absent() -> Option<Self> {
        Some(Self(Field::Known(Vec::new())))
    }

    #[inline(always)]
    fn load_into(&mut self, reader: &mut Reader<'j>) -> Result<()> {
        match reader.null()? {
            true => Ok(()),
            false => self.0.load_into(reader),
        }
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

//! The one interface through which the rules read both JSON text and the caller's own values.

use std::borrow::Cow;

use crate::diagnostic::Result;
use crate::json::{Kind, Reader};

/// A position at a JSON-like value. Every method but [`Source::kind`] consumes the value.
pub trait Source<'a>: Sized {
    /// A value put aside, to be read later or handed back as it is.
    type Kept: Clone;

    /// Whether a kept value stays as it is, so that what was found in it holds for good.
    const IMMUTABLE: bool;

    /// A position at a kept value.
    fn open(kept: &Self::Kept) -> Self;

    /// The type of the value.
    fn kind(&mut self) -> Result<Kind>;

    /// Passes over the value.
    fn skip(&mut self) -> Result<()>;

    /// Reads the value with `read`, and keeps it too.
    fn keeping<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Self::Kept)>;

    /// Reads a value that may be wrong, so that reading can go on after it.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Result<T>>;

    /// Lends a string to `read`. Any other value gives `None`.
    fn with_str<T>(&mut self, read: impl FnOnce(&str) -> T) -> Result<Option<T>>;

    /// Reads a string.
    fn string(&mut self) -> Result<Cow<'a, str>>;

    /// Reads a boolean. Any other value gives `None`.
    fn flag(&mut self) -> Result<Option<bool>>;

    /// Reads a number. Any other value gives `None`.
    fn float(&mut self) -> Result<Option<f64>>;

    /// Reads an array: `item` consumes each item.
    fn array(&mut self, item: impl FnMut(&mut Self) -> Result<()>) -> Result<()>;

    /// Reads an object: `member` gets each key and consumes its value.
    fn object(&mut self, member: impl FnMut(&mut Self, &str) -> Result<()>) -> Result<()>;

    /// Reads one member of an object with `read`, if it has that member.
    #[inline]
    fn member<T>(
        &mut self,
        wanted: &str,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut member = None;
        self.object(|value, key| match key == wanted {
            true => read(value).map(|read| member = Some(read)),
            false => value.skip(),
        })?;
        Ok(member)
    }

    /// Consumes the value only if it is null.
    fn null(&mut self) -> Result<bool>;

    /// Passes over the value and keeps it.
    #[inline]
    fn keep(&mut self) -> Result<Self::Kept> {
        Ok(self.keeping(Self::skip)?.1)
    }

    /// Reads the value with `read`, unless it is null.
    #[inline]
    fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.null()? {
            return Ok(None);
        }
        read(self).map(Some)
    }
}

impl<'j> Source<'j> for Reader<'j> {
    type Kept = &'j str;

    const IMMUTABLE: bool = true;

    #[inline]
    fn open(kept: &&'j str) -> Self {
        Reader::new(kept)
    }

    #[inline]
    fn kind(&mut self) -> Result<Kind> {
        self.peek()
    }

    #[inline]
    fn skip(&mut self) -> Result<()> {
        Reader::skip(self)
    }

    #[inline]
    fn keeping<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, &'j str)> {
        self.spanned(read)
    }

    #[inline]
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Result<T>> {
        Reader::attempt(self, read)
    }

    #[inline]
    fn with_str<T>(&mut self, read: impl FnOnce(&str) -> T) -> Result<Option<T>> {
        match self.peek()? {
            Kind::String => Ok(Some(read(&Reader::string(self)?))),
            _ => Reader::skip(self).map(|()| None),
        }
    }

    #[inline]
    fn string(&mut self) -> Result<Cow<'j, str>> {
        Reader::string(self)
    }

    fn flag(&mut self) -> Result<Option<bool>> {
        match self.peek()? {
            Kind::Bool => self.boolean().map(Some),
            _ => Reader::skip(self).map(|()| None),
        }
    }

    fn float(&mut self) -> Result<Option<f64>> {
        match self.peek()? {
            Kind::Number => Ok(self.number()?.parse().ok()),
            _ => Reader::skip(self).map(|()| None),
        }
    }

    #[inline]
    fn array(&mut self, item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        Reader::array(self, item)
    }

    #[inline]
    fn object(&mut self, mut member: impl FnMut(&mut Self, &str) -> Result<()>) -> Result<()> {
        Reader::object(self, |value, key| member(value, key))
    }

    #[inline]
    fn null(&mut self) -> Result<bool> {
        Reader::null(self)
    }
}

//! The one interface through which rules read both JSON text and a caller's own values.

use std::borrow::Cow;
use std::ops::Deref;

use super::{Kind, Reader, Text};
use crate::diagnostic::Result;

/// A position at a JSON-like value. Every method but [`Cursor::kind`] consumes the value.
pub trait Cursor: Sized {
    /// A value put aside, to be read later or handed back as it is.
    type Kept: Clone;

    /// The text of a string.
    type Str: Deref<Target = str> + From<String> + Into<String> + Clone;

    /// Whether values are JSON text, which costs time to skip and which no one can change.
    const IS_TEXT: bool;

    /// A position at a kept value.
    fn open(kept: &Self::Kept) -> Self;

    /// The JSON of a kept value, if values are text.
    fn spelling(kept: &Self::Kept) -> Option<&str>;

    /// The text of a kept value that is known to be a string.
    #[inline]
    fn kept_string(kept: &Self::Kept) -> Result<Self::Str> {
        Self::open(kept).string()
    }

    /// The type of the value.
    fn kind(&mut self) -> Result<Kind>;

    /// Skips the value.
    fn skip(&mut self) -> Result<()>;

    /// Reads the value with `read`, and keeps it too.
    fn keeping<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Self::Kept)>;

    /// Reads a value that may be wrong, so that reading can go on after it. The outer error is
    /// one that is fatal.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Result<T>>;

    /// Lends a string to `read`. Any other value gives `None`.
    fn with_str<T>(&mut self, read: impl FnOnce(&str) -> T) -> Result<Option<T>>;

    /// Reads a string.
    fn string(&mut self) -> Result<Self::Str>;

    /// Reads a boolean. Any other value gives `None`.
    fn flag(&mut self) -> Result<Option<bool>>;

    /// Reads a number. Any other value gives `None`.
    fn float(&mut self) -> Result<Option<f64>>;

    /// Reads an integer that fits. Any other value, such as `7.0`, gives `None`.
    fn unsigned(&mut self) -> Result<Option<u64>>;

    /// Reads an array: `item` consumes each item.
    fn array(&mut self, item: impl FnMut(&mut Self) -> Result<()>) -> Result<()>;

    /// Reads an object: `member` gets each key and consumes its value.
    fn object(&mut self, member: impl FnMut(&mut Self, &str) -> Result<()>) -> Result<()>;

    /// Consumes the value only if it is null.
    fn null(&mut self) -> Result<bool>;

    /// Reads one member with `read`, if the value is an object that has it.
    #[inline(always)]
    fn member<T>(
        &mut self,
        wanted: &str,
        mut read: impl FnMut(&mut Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        if self.json_kind()? != Some(Kind::Object) {
            return self.skip().map(|()| None);
        }
        let mut member = None;
        self.object(
            #[inline(always)]
            |value, key| match key == wanted {
                true => read(value).map(|read| member = read),
                false => value.skip(),
            },
        )?;
        Ok(member)
    }

    /// The type of the value, or `None` for a value of the caller's that JSON has no type for.
    fn json_kind(&mut self) -> Result<Option<Kind>>;

    /// Skips the value and keeps it.
    #[inline(always)]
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

impl<'j> Cursor for Reader<'j> {
    type Kept = &'j str;
    type Str = Cow<'j, str>;

    const IS_TEXT: bool = true;

    #[inline]
    fn open(kept: &&'j str) -> Self {
        Reader::new(kept)
    }

    #[inline]
    fn spelling<'k>(kept: &'k &'j str) -> Option<&'k str> {
        Some(kept)
    }

    /// The string was checked when it was kept, so only its escapes are left to deal with.
    #[inline(always)]
    fn kept_string(token: &&'j str) -> Result<Cow<'j, str>> {
        // Most are a few letters, for which a call would take longer than the search.
        let any_in = |bytes: &[u8]| bytes.iter().fold(false, |any, &byte| any | (byte == b'\\'));
        let has_escapes = match token.as_bytes() {
            bytes if bytes.len() < 16 => any_in(bytes),
            bytes if bytes.len() <= 32 => any_in(&bytes[..16]) | any_in(&bytes[bytes.len() - 16..]),
            bytes => memchr::memchr(b'\\', bytes).is_some(),
        };
        Ok(Text::from_token(token, has_escapes).get())
    }

    #[inline]
    fn kind(&mut self) -> Result<Kind> {
        self.peek()
    }

    #[inline(always)]
    fn json_kind(&mut self) -> Result<Option<Kind>> {
        self.peek().map(Some)
    }

    #[inline(always)]
    fn skip(&mut self) -> Result<()> {
        Reader::skip(self)
    }

    #[inline(always)]
    fn keeping<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, &'j str)> {
        self.spanned(read)
    }

    #[inline]
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Result<T>> {
        Reader::attempt(self, read)
    }

    #[inline(always)]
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
        Ok(self.raw()?.parse().ok())
    }

    fn unsigned(&mut self) -> Result<Option<u64>> {
        Ok(self.raw()?.parse().ok())
    }

    #[inline]
    fn array(&mut self, item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        Reader::array(self, item)
    }

    #[inline(always)]
    fn object(&mut self, mut member: impl FnMut(&mut Self, &str) -> Result<()>) -> Result<()> {
        let object = self.open_object()?;
        self.other_members(
            object,
            #[inline(always)]
            |value, key| member(value, key),
        )
    }

    #[inline]
    fn null(&mut self) -> Result<bool> {
        Reader::null(self)
    }
}

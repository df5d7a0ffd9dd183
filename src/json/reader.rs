//! A pull reader that limits depth and gives every fault a path.

use std::borrow::Cow;

use jiter::{Jiter, JiterError, Peek};

use super::Text;
use crate::diagnostic::Position;
use crate::diagnostic::{Code, Fault, Result};

/// The most arrays and objects that may be open at once.
pub const MAX_DEPTH: usize = 128;

/// The type of a JSON value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

impl Kind {
    /// The type as a message names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Array => "an array",
            Self::Object => "an object",
        }
    }
}

/// Checks that `bytes` are UTF-8.
pub fn utf8(bytes: &[u8]) -> Result<&str> {
    simdutf8::basic::from_utf8(bytes).map_err(|_| {
        let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        bad_json("not UTF-8", valid.len())
    })
}

/// Reads all of `json` as one value. Bad JSON anywhere outranks a wrong value before it.
pub fn read<'j, T>(json: &'j str, value: impl FnOnce(&mut Reader<'j>) -> Result<T>) -> Result<T> {
    let mut reader = Reader::new(json);
    let result = reader
        .attempt(value)
        .and_then(|result| reader.finish().and(result));
    result.map_err(|fault| fault.locate(json.as_bytes(), Position::START))
}

/// A position in JSON text. Each method consumes one whole value, or fails.
#[derive(Clone)]
pub struct Reader<'j> {
    jiter: Jiter<'j>,
    json: &'j str,
    depth: usize,
    /// Keys to look out for in the outermost object, and a bit for each one met.
    watched: &'static [&'static str],
    met: u32,
}

impl<'j> Reader<'j> {
    /// A reader at the start of `json`.
    pub fn new(json: &'j str) -> Self {
        Self {
            jiter: Jiter::new(json.as_bytes()),
            json,
            depth: 0,
            watched: &[],
            met: 0,
        }
    }

    /// How many bytes have been consumed. After [`Reader::peek`], where the next value starts.
    #[inline]
    pub fn offset(&self) -> usize {
        self.jiter.current_index()
    }

    /// The bytes not yet consumed.
    #[inline]
    pub fn rest(&self) -> &'j [u8] {
        &self.json.as_bytes()[self.offset()..]
    }

    /// The text not yet consumed.
    pub fn rest_text(&self) -> &'j str {
        &self.json[self.offset()..]
    }

    /// The type of the next value.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<Kind> {
        Ok(match self.jiter.peek()? {
            Peek::String => Kind::String,
            Peek::Object => Kind::Object,
            Peek::Array => Kind::Array,
            Peek::Null => Kind::Null,
            Peek::True | Peek::False => Kind::Bool,
            peek if peek.into_inner().is_ascii_digit() || peek == Peek::Minus => Kind::Number,
            _ => return Err(self.no_value()),
        })
    }

    /// Consumes the next value only if it is null.
    #[inline]
    pub fn null(&mut self) -> Result<bool> {
        let is_null = self.peek()? == Kind::Null;
        if is_null {
            self.jiter.known_null()?;
        }
        Ok(is_null)
    }

    /// Reads a boolean.
    pub fn boolean(&mut self) -> Result<bool> {
        self.expect(Kind::Bool)?;
        Ok(self.jiter.next_bool()?)
    }

    /// Reads a number, as it is spelled.
    #[inline]
    pub fn number(&mut self) -> Result<&'j str> {
        self.expect(Kind::Number)?;
        let start = self.offset();
        self.jiter.next_number_bytes()?;
        Ok(&self.json[start..self.offset()])
    }

    /// Reads a string and leaves it escaped: for prose that may never be looked at.
    #[inline(always)]
    pub fn text(&mut self) -> Result<Text<'j>> {
        self.expect(Kind::String)?;
        let start = self.offset();
        self.jiter.known_bytes()?;
        Ok(Text::from_token(&self.json[start..self.offset()]))
    }

    /// Reads a string and unescapes it in the same pass.
    #[inline]
    pub fn string(&mut self) -> Result<Cow<'j, str>> {
        self.expect(Kind::String)?;
        Ok(detach(self.json, self.jiter.known_str()?))
    }

    /// Reads a string that is likely to be short and without escapes, such as a name or an id.
    #[inline(always)]
    pub fn word(&mut self) -> Result<Cow<'j, str>> {
        self.expect(Kind::String)?;
        Ok(short_text(self.json, self.jiter.known_bytes()?))
    }

    /// Reads an array: `item` consumes each item.
    #[inline]
    pub fn array(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.enter(Kind::Array)?;
        let mut next = self.jiter.known_array()?;
        let mut index = 0_usize;
        while next.is_some() {
            item(self).map_err(|fault| fault.under(index))?;
            index += 1;
            next = self.jiter.array_step()?;
        }
        self.depth -= 1;
        Ok(())
    }

    /// Reads an object: `member` gets each key and consumes its value.
    #[inline]
    pub fn object(
        &mut self,
        mut member: impl FnMut(&mut Self, &Cow<'j, str>) -> Result<()>,
    ) -> Result<()> {
        self.enter(Kind::Object)?;
        let mut next = self.jiter.next_object_bytes()?;
        while let Some(key) = next {
            let key = short_text(self.json, key);
            if self.depth == 1 {
                self.met |= position(self.watched, &key).map_or(0, |index| 1 << index);
            }
            member(self, &key).map_err(|fault| fault.under(&key))?;
            next = self.jiter.next_key_bytes()?;
        }
        self.depth -= 1;
        Ok(())
    }

    /// Passes over any value, checking its syntax and depth.
    #[inline(always)]
    pub fn skip(&mut self) -> Result<()> {
        match self.peek()? {
            Kind::String => Ok(self.jiter.known_bytes().map(drop)?),
            kind => self.skip_other(kind),
        }
    }

    fn skip_other(&mut self, kind: Kind) -> Result<()> {
        match kind {
            Kind::Array => {
                self.enter(Kind::Array)?;
                let mut more = self.jiter.known_array()?.is_some();
                while more {
                    self.skip()?;
                    more = self.jiter.array_step()?.is_some();
                }
                self.depth -= 1;
            }
            Kind::Object => {
                self.enter(Kind::Object)?;
                let mut more = self.jiter.next_object_bytes()?.is_some();
                while more {
                    self.skip()?;
                    more = self.jiter.next_key_bytes()?.is_some();
                }
                self.depth -= 1;
            }
            Kind::Number => drop(self.jiter.next_number_bytes()?),
            _ => self.jiter.next_skip()?,
        }
        Ok(())
    }

    /// Passes over any value and gives its JSON text.
    #[inline]
    pub fn raw(&mut self) -> Result<&'j str> {
        Ok(self.spanned(Self::skip)?.1)
    }

    /// Reads a value and gives its JSON text too.
    #[inline]
    pub fn spanned<T>(
        &mut self,
        value: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, &'j str)> {
        self.peek()?;
        let start = self.offset();
        Ok((value(self)?, &self.json[start..self.offset()]))
    }

    /// Reads a value that may be wrong. The inner error says so, and reading can go on after it.
    /// The outer error is bad JSON.
    pub fn attempt<T>(&mut self, value: impl FnOnce(&mut Self) -> Result<T>) -> Result<Result<T>> {
        let start = self.clone();
        match value(self) {
            Err(fault) if fault.is_fatal() => Err(fault),
            Err(fault) => {
                *self = start;
                self.skip().map(|()| Err(fault))
            }
            read => Ok(read),
        }
    }

    /// Reads a value as a root, from which depth counts. Also tells which of `keys` were met
    /// in it, if it is an object, with one bit for each.
    pub fn rooted<T>(
        &mut self,
        keys: &'static [&'static str],
        value: impl FnOnce(&mut Self) -> T,
    ) -> (T, u32) {
        let outer = (self.depth, self.watched, self.met);
        (self.depth, self.watched, self.met) = (0, keys, 0);
        let read = (value(self), self.met);
        (self.depth, self.watched, self.met) = outer;
        read
    }

    /// Looks ahead in the next object: which of `keys` stands first? None if it cannot be told.
    pub fn first_key(&self, keys: &[&str]) -> Option<usize> {
        let mut ahead = self.jiter.clone();
        let mut key = ahead.next_object().ok()??;
        loop {
            if let Some(index) = position(keys, key) {
                return Some(index);
            }
            ahead.next_skip().ok()?;
            key = ahead.next_key().ok()??;
        }
    }

    /// Checks that only white space is left.
    pub fn finish(&mut self) -> Result<()> {
        Ok(self.jiter.finish()?)
    }

    /// The fault for a next value of the wrong type.
    #[cold]
    pub fn unexpected(&mut self, expected: &str) -> Box<Fault> {
        match self.peek() {
            Ok(found) => Fault::schema(format_args!("expected {expected}, found {}", found.name())),
            Err(fault) => fault,
        }
    }

    #[inline(always)]
    fn expect(&mut self, kind: Kind) -> Result<()> {
        if self.peek()? == kind {
            Ok(())
        } else {
            Err(self.unexpected(kind.name()))
        }
    }

    #[inline(always)]
    fn enter(&mut self, kind: Kind) -> Result<()> {
        self.expect(kind)?;
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(at(too_deep(), self.offset()));
        }
        Ok(())
    }

    #[cold]
    fn no_value(&self) -> Box<Fault> {
        let message = match self.rest().starts_with(b"NaN") || self.rest().starts_with(b"Infinity")
        {
            true => "NaN and Infinity are not JSON",
            false => "expected a JSON value",
        };
        bad_json(message, self.offset())
    }
}

#[inline]
fn position(keys: &[&str], key: &str) -> Option<usize> {
    keys.iter().position(|&known| known == key)
}

/// The text of the string in `json` that is spelled as `spelled`, a slice of it.
#[inline(always)]
fn short_text<'j>(json: &'j str, spelled: &[u8]) -> Cow<'j, str> {
    const GLANCE: usize = 16;
    let start = spelled.as_ptr().addr() - json.as_ptr().addr();
    let end = start + spelled.len();
    // One comparison of a fixed width is quicker than any of the right one.
    match json.as_bytes()[start..].first_chunk::<GLANCE>() {
        Some(near)
            if spelled.len() <= GLANCE
                && near
                    .iter()
                    .fold(true, |plain, &byte| plain & (byte != b'\\')) =>
        {
            Cow::Borrowed(&json[start..end])
        }
        _ => Text::from_token(&json[start - 1..=end]).into_cow(),
    }
}

/// Text that the parser gave, as a slice of `json` unless it had to be unescaped.
#[inline(always)]
fn detach<'j>(json: &'j str, text: &str) -> Cow<'j, str> {
    let at = text.as_ptr().addr().wrapping_sub(json.as_ptr().addr());
    match json.get(at..at.wrapping_add(text.len())) {
        Some(slice) => Cow::Borrowed(slice),
        None => Cow::Owned(text.to_owned()),
    }
}

#[cold]
pub(super) fn too_deep() -> Box<Fault> {
    let message = format_args!("nested more than {MAX_DEPTH} levels deep");
    Fault::new(Code::TOO_DEEP, "", message).into()
}

#[cold]
fn bad_json(message: impl std::fmt::Display, offset: usize) -> Box<Fault> {
    at(Fault::new(Code::JSON_SYNTAX, "", message).into(), offset)
}

fn at(mut fault: Box<Fault>, offset: usize) -> Box<Fault> {
    fault.offset = Some(offset);
    fault
}

impl From<JiterError> for Box<Fault> {
    #[cold]
    fn from(error: JiterError) -> Self {
        bad_json(error.error_type, error.index)
    }
}

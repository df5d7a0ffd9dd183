//! A pull reader that limits depth and gives every fault a path.
//!
//! The reader is only an offset. For each step of the grammar it starts `jiter` there.

use std::borrow::Cow;
use std::fmt::Display;

use jiter::{Jiter, JiterError, Peek};

use super::syntax::{no_value, refused, too_deep};
use super::{Kind, Text};
use crate::diagnostic::{Fault, Position, Result};

/// The most arrays and objects that may be open at once.
pub const MAX_DEPTH: usize = 128;

/// A record with more wrong values than this is not read any further.
const MAX_WRONG_VALUES: usize = 1000;

/// Reads all of `json` as one value, and gives the first fault if any value in it is wrong.
pub fn read<'j, T>(json: &'j str, value: impl FnOnce(&mut Reader<'j>) -> Result<T>) -> Result<T> {
    let (read, faults) = read_leniently(json, value);
    match faults.into_iter().next() {
        Some(first) => Err(first.into()),
        None => read,
    }
}

/// Reads all of `json` as one value. Also gives the wrong values that reading went on after.
///
/// Bad JSON anywhere outranks them all.
pub fn read_leniently<'j, T>(
    json: &'j str,
    value: impl FnOnce(&mut Reader<'j>) -> Result<T>,
) -> (Result<T>, Vec<Fault>) {
    let mut reader = Reader::new(json);
    let read = reader.attempt(value);
    match read.and_then(|read| reader.finish().map(|()| read)) {
        Ok(read) => (read, reader.wrong_values),
        Err(fault) => (Err(fault.locate(json.as_bytes(), Position::START)), vec![]),
    }
}

/// A position in JSON text. Each method consumes one whole value, or fails.
#[derive(Clone)]
pub struct Reader<'j> {
    json: &'j str,
    at: usize,
    depth: usize,
    wrong_values: Vec<Fault>,
    /// The keys of the outermost object, while [`Reader::rooted`] wants them.
    root_keys: Option<Vec<Cow<'j, str>>>,
}

/// What [`Reader::rooted`] met while a value was read.
pub struct Met<'j> {
    /// The keys of the value, if it is an object, as far as it was read.
    pub keys: Vec<Cow<'j, str>>,
    /// The wrong values that reading went on after, with paths from the value.
    pub wrong_values: Vec<Fault>,
}

impl<'j> Reader<'j> {
    /// A reader at the start of `json`.
    pub fn new(json: &'j str) -> Self {
        Self {
            json,
            at: 0,
            depth: 0,
            wrong_values: Vec::new(),
            root_keys: None,
        }
    }

    /// How many bytes have been consumed. After [`Reader::peek`], where the next value starts.
    #[inline]
    pub fn offset(&self) -> usize {
        self.at
    }

    /// The bytes not yet consumed.
    #[inline]
    pub fn rest(&self) -> &'j [u8] {
        &self.json.as_bytes()[self.at..]
    }

    /// The text not yet consumed.
    pub fn rest_text(&self) -> &'j str {
        &self.json[self.at..]
    }

    /// The type of the next value.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<Kind> {
        Ok(match self.step(Jiter::peek)? {
            Peek::String => Kind::String,
            Peek::Object => Kind::Object,
            Peek::Array => Kind::Array,
            Peek::Null => Kind::Null,
            Peek::True | Peek::False => Kind::Bool,
            peek if peek.into_inner().is_ascii_digit() || peek == Peek::Minus => Kind::Number,
            _ => return Err(no_value(self.json, self.at)),
        })
    }

    /// Consumes the next value only if it is null.
    #[inline]
    pub fn null(&mut self) -> Result<bool> {
        let is_null = self.peek()? == Kind::Null;
        if is_null {
            self.step(Jiter::known_null)?;
        }
        Ok(is_null)
    }

    /// Reads a boolean.
    pub fn boolean(&mut self) -> Result<bool> {
        self.expect(Kind::Bool)?;
        self.step(Jiter::next_bool)
    }

    /// Reads a number, as it is spelled.
    #[inline]
    pub fn number(&mut self) -> Result<&'j str> {
        self.expect(Kind::Number)?;
        let start = self.at;
        self.step(|jiter| jiter.next_number_bytes().map(drop))?;
        Ok(&self.json[start..self.at])
    }

    /// Reads a string and leaves it escaped: for prose that may never be looked at.
    #[inline(always)]
    pub fn text(&mut self) -> Result<Text<'j>> {
        self.expect(Kind::String)?;
        let start = self.at;
        self.step(|jiter| jiter.known_bytes().map(drop))?;
        Ok(Text::from_token(&self.json[start..self.at]))
    }

    /// Reads a string and unescapes it in the same pass.
    #[inline]
    pub fn string(&mut self) -> Result<Cow<'j, str>> {
        self.expect(Kind::String)?;
        let json = self.json;
        self.step(|jiter| Ok(detach(json, jiter.known_str()?)))
    }

    /// Reads a string that is likely to be short and without escapes, such as a name or an id.
    #[inline(always)]
    pub fn word(&mut self) -> Result<Cow<'j, str>> {
        self.expect(Kind::String)?;
        let json = self.json;
        self.step(|jiter| Ok(short_text(json, jiter.known_bytes()?)))
    }

    /// Reads an array: `item` consumes each item.
    #[inline]
    pub fn array(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.enter(Kind::Array)?;
        let mut next = self.step(Jiter::known_array)?;
        let mut index = 0_usize;
        while next.is_some() {
            self.under(index, &mut item)?;
            index += 1;
            next = self.step(Jiter::array_step)?;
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
        let json = self.json;
        let key_in = |spelled: Option<&[u8]>| spelled.map(|spelled| short_text(json, spelled));
        let mut next = self.step(|jiter| jiter.next_object_bytes().map(key_in))?;
        while let Some(key) = next {
            if self.depth == 1
                && let Some(keys) = &mut self.root_keys
            {
                keys.push(key.clone());
            }
            self.under(&key, |value| member(value, &key))?;
            next = self.step(|jiter| jiter.next_key_bytes().map(key_in))?;
        }
        self.depth -= 1;
        Ok(())
    }

    /// Passes over any value, checking its syntax and depth.
    #[inline(always)]
    pub fn skip(&mut self) -> Result<()> {
        match self.peek()? {
            Kind::String => self.text().map(drop),
            kind => self.skip_other(kind),
        }
    }

    fn skip_other(&mut self, kind: Kind) -> Result<()> {
        match kind {
            Kind::Array => {
                self.enter(Kind::Array)?;
                let mut more = self.step(Jiter::known_array)?.is_some();
                while more {
                    self.skip()?;
                    more = self.step(Jiter::array_step)?.is_some();
                }
                self.depth -= 1;
            }
            Kind::Object => {
                self.enter(Kind::Object)?;
                let mut more = self.step(|jiter| Ok(jiter.next_object_bytes()?.is_some()))?;
                while more {
                    self.skip()?;
                    more = self.step(|jiter| Ok(jiter.next_key_bytes()?.is_some()))?;
                }
                self.depth -= 1;
            }
            Kind::Number => drop(self.number()?),
            _ => self.step(Jiter::next_skip)?,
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
        let start = self.at;
        Ok((value(self)?, &self.json[start..self.at]))
    }

    /// Reads a value that may be wrong. The inner error says so, and reading can go on after it.
    /// The outer error is bad JSON.
    #[inline(always)]
    pub fn attempt<T>(&mut self, value: impl FnOnce(&mut Self) -> Result<T>) -> Result<Result<T>> {
        let (at, depth) = (self.at, self.depth);
        match value(self) {
            Ok(read) => Ok(Ok(read)),
            Err(fault) => self.skip_again(fault, at, depth).map(Err),
        }
    }

    #[cold]
    fn skip_again(&mut self, fault: Box<Fault>, at: usize, depth: usize) -> Result<Box<Fault>> {
        if fault.is_fatal() {
            return Err(fault);
        }
        (self.at, self.depth) = (at, depth);
        self.skip().map(|()| fault)
    }

    /// Notes that the value being read is wrong, so that reading can go on. The error ends the
    /// reading of a record that has too many.
    #[cold]
    #[allow(clippy::boxed_local)] // Its callers have the box already.
    pub fn note(&mut self, fault: Box<Fault>) -> Result<()> {
        if self.wrong_values.len() == MAX_WRONG_VALUES {
            return Err(Fault::schema(format_args!(
                "more than {MAX_WRONG_VALUES} values are wrong, so the record was not read further"
            )));
        }
        self.wrong_values.push(*fault);
        Ok(())
    }

    /// Reads a value as a root, from which depth and paths count.
    pub fn rooted<T>(&mut self, value: impl FnOnce(&mut Self) -> T) -> (T, Met<'j>) {
        let mut root = Self {
            at: self.at,
            root_keys: Some(Vec::new()),
            ..Self::new(self.json)
        };
        let read = value(&mut root);
        self.at = root.at;
        let met = Met {
            keys: root.root_keys.unwrap_or_default(),
            wrong_values: root.wrong_values,
        };
        (read, met)
    }

    /// Looks ahead in the next object, for the first key that `pick` makes something of.
    pub fn find_key<T>(&self, pick: impl Fn(&str) -> Option<T>) -> Option<T> {
        let mut ahead = Jiter::new(self.rest());
        let mut key = ahead.next_object().ok()??;
        loop {
            if let Some(picked) = pick(key) {
                return Some(picked);
            }
            ahead.next_skip().ok()?;
            key = ahead.next_key().ok()??;
        }
    }

    /// Checks that only white space is left.
    pub fn finish(&mut self) -> Result<()> {
        self.step(Jiter::finish)
    }

    /// The fault for a next value of the wrong type.
    #[cold]
    pub fn unexpected(&mut self, expected: &str) -> Box<Fault> {
        match self.peek() {
            Ok(found) => Fault::schema(format_args!("expected {expected}, found {}", found.name())),
            Err(fault) => fault,
        }
    }

    /// Lets the parser take one step from here.
    #[inline(always)]
    fn step<T>(
        &mut self,
        take: impl FnOnce(&mut Jiter<'j>) -> std::result::Result<T, JiterError>,
    ) -> Result<T> {
        let mut jiter = Jiter::new(self.rest());
        let taken = take(&mut jiter).map_err(|error| refused(error, self.json, self.at))?;
        self.at += jiter.current_index();
        Ok(taken)
    }

    /// Reads the item or member at `step`, and puts that before the paths of its faults.
    #[inline(always)]
    fn under(
        &mut self,
        step: impl Display,
        value: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let noted = self.wrong_values.len();
        match value(self) {
            Ok(()) if self.wrong_values.len() == noted => Ok(()),
            read => self.extend_paths(&step, noted, read),
        }
    }

    #[cold]
    fn extend_paths(&mut self, step: &dyn Display, noted: usize, read: Result<()>) -> Result<()> {
        for fault in &mut self.wrong_values[noted..] {
            fault.put_under(step);
        }
        read.map_err(|fault| fault.under(step))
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
            return Err(too_deep(Some(self.at)));
        }
        Ok(())
    }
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

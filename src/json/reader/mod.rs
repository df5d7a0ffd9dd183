//! A pull reader that limits depth and gives every fault a path.
//!
//! The reader is only an offset. It takes the usual steps itself, which `steps.rs` lists, and
//! starts `jiter` at its offset for any other. So `jiter` has the last word on the grammar, and
//! every syntax error is its own. A step that leads to a value also passes the blanks before it.

mod object;

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use fearless_simd::Level;
use jiter::{Jiter, JiterError};

use super::strings::Extent;
use super::syntax::{no_value, refused, too_deep};
use super::{Kind, Text, Words, steps, strings};
use crate::diagnostic::{Fault, Position, Result};

/// The most arrays and objects that may be open at once.
pub const MAX_DEPTH: usize = 128;

/// A record with more wrong values than this is not read any further.
pub const MAX_WRONG_VALUES: usize = 1000;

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
    /// The depth of the keys to list, which is 0 unless [`Reader::rooted`] wants those of its root.
    listed_depth: usize,
    listed_keys: Vec<Cow<'j, str>>,
}

/// What [`Reader::rooted`] met while a value was read.
pub struct Met<'j> {
    /// The keys of the value, if it is an object, as far as it was read.
    pub keys: Vec<Cow<'j, str>>,
    /// The wrong values that reading went on after, with paths from the value.
    pub wrong_values: Vec<Fault>,
}

impl<'j> Reader<'j> {
    /// A reader at the first value of `json`.
    #[inline]
    pub fn new(json: &'j str) -> Self {
        Self::at_offset(json, steps::past_blanks(json.as_bytes(), 0))
    }

    #[inline]
    fn at_offset(json: &'j str, at: usize) -> Self {
        Self {
            json,
            at,
            depth: 0,
            wrong_values: Vec::new(),
            listed_depth: 0,
            listed_keys: Vec::new(),
        }
    }

    /// A reader at the first value of `json`, which counts as an item of an array.
    pub fn at_item(json: &'j str) -> Self {
        Self {
            depth: 1,
            ..Self::new(json)
        }
    }

    /// How many bytes have been consumed.
    #[inline(always)]
    pub fn offset(&self) -> usize {
        self.at
    }

    /// The bytes not yet consumed.
    #[inline(always)]
    pub fn rest(&self) -> &'j [u8] {
        &self.json.as_bytes()[self.at..]
    }

    /// The text not yet consumed.
    pub fn rest_text(&self) -> &'j str {
        &self.json[self.at..]
    }

    /// Goes on to the next value of a text that has several, and tells whether there is one.
    pub fn next_value(&mut self) -> bool {
        self.at = steps::past_blanks(self.bytes(), self.at);
        self.at < self.json.len()
    }

    /// The type of the next value.
    #[inline(always)]
    pub fn peek(&self) -> Result<Kind> {
        let first = self.bytes().get(self.at);
        let kind = first.and_then(|&first| Kind::starting_with(first));
        kind.ok_or_else(|| no_value(self.json, self.at))
    }

    /// Consumes the next value only if it is null.
    #[inline(always)]
    pub fn null(&mut self) -> Result<bool> {
        let is_null = self.is_at(b'n');
        if is_null && !self.literal("null") {
            self.step(Jiter::known_null)?;
        }
        Ok(is_null)
    }

    /// Reads a boolean.
    #[inline]
    pub fn boolean(&mut self) -> Result<bool> {
        let is_true = self.literal("true");
        if is_true || self.literal("false") {
            return Ok(is_true);
        }
        self.expect(Kind::Bool)?;
        self.step(Jiter::next_bool)
    }

    /// Consumes the next value only if it is spelled so.
    #[inline(always)]
    fn literal(&mut self, spelling: &str) -> bool {
        let end = steps::literal(self.bytes(), self.at, spelling);
        end.map(|end| self.at = end).is_some()
    }

    /// Reads a number, as it is spelled.
    #[inline]
    pub fn number(&mut self) -> Result<&'j str> {
        self.expect(Kind::Number)?;
        let start = self.at;
        self.step(|jiter| jiter.next_number_bytes().map(drop))?;
        Ok(self.part(start..self.at))
    }

    /// Reads a number that is spelled as a few digits alone. Any other value is left as it is.
    #[inline(always)]
    pub fn small_integer(&mut self) -> Option<u32> {
        let (integer, at) = steps::small_integer(self.bytes(), self.at)?;
        self.at = at;
        Some(integer)
    }

    /// Reads a string and leaves it escaped: for prose that may never be looked at.
    #[inline(always)]
    pub fn text(&mut self) -> Result<Text<'j>> {
        self.expect(Kind::String)?;
        let start = self.at;
        let extent = self.pass_string()?;
        Ok(Text::measured(self.part(start..self.at), extent))
    }

    /// Reads a string and unescapes it.
    #[inline(always)]
    pub fn string(&mut self) -> Result<Cow<'j, str>> {
        Ok(self.text()?.get())
    }

    /// Reads a string that is plainly spelled as one of `words`, and gives its index there. Any
    /// other value is left as it is.
    #[inline(always)]
    pub fn word<const N: usize>(&mut self, words: &Words<N>) -> Option<usize> {
        let (index, at) = steps::word(self.bytes(), self.at, words)?;
        self.at = at;
        Some(index)
    }

    /// Passes over the string that starts here.
    #[inline(always)]
    fn pass_string(&mut self) -> Result<Extent> {
        let (json, start) = (self.bytes(), self.at + 1);
        let extent = match strings::glance(json, start) {
            Some(length) => Extent {
                length,
                ..Extent::default()
            },
            None => match strings::measure(Level::new(), json, start) {
                Some(extent) => extent,
                None => return self.pass_unusual_string(),
            },
        };
        self.at = start + extent.length + 1;
        Ok(extent)
    }

    #[cold]
    fn pass_unusual_string(&mut self) -> Result<Extent> {
        let spelled = self.step(|jiter| {
            jiter
                .known_bytes()
                .map(|spelled| (spelled.len(), spelled.contains(&b'\\')))
        });
        spelled.map(|(length, has_escapes)| Extent {
            length,
            has_escapes,
            is_plain_ascii: false,
        })
    }

    /// Reads an array: `item` consumes each item.
    #[inline(always)]
    pub fn array(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut more = self.open_array()?;
        let mut index = 0_usize;
        while more {
            self.under(index, &mut item)?;
            index += 1;
            more = self.next_item()?;
        }
        self.depth -= 1;
        Ok(())
    }

    /// Tells whether the array has an item.
    #[inline(always)]
    fn open_array(&mut self) -> Result<bool> {
        self.enter(Kind::Array)?;
        match steps::item(self.bytes(), self.at, b'[') {
            Some(at) => self.at = at,
            None if self.literal("[]") => return Ok(false),
            None => return self.unusual_first_item(),
        }
        Ok(true)
    }

    #[inline(never)]
    fn unusual_first_item(&mut self) -> Result<bool> {
        Ok(self.step(Jiter::known_array)?.is_some())
    }

    /// Tells whether the array has another item.
    #[inline(always)]
    fn next_item(&mut self) -> Result<bool> {
        let item = steps::item(self.bytes(), self.at, b',');
        match item.or_else(|| steps::end(self.bytes(), self.at, b']')) {
            Some(at) => self.at = at,
            None => return self.unusual_item(),
        }
        Ok(item.is_some())
    }

    #[cold]
    fn unusual_item(&mut self) -> Result<bool> {
        Ok(self.step(Jiter::array_step)?.is_some())
    }

    /// Passes over any value, checking its syntax and depth.
    #[inline(always)]
    pub fn skip(&mut self) -> Result<()> {
        match self.bytes().get(self.at) {
            Some(b'"') => self.pass_string().map(drop),
            Some(b'{') => self.skip_object(),
            _ if self.small_integer().is_some() => Ok(()),
            _ => self.skip_other(),
        }
    }

    #[inline(never)]
    fn skip_object(&mut self) -> Result<()> {
        let mut object = self.open_object()?;
        while self.next_key(&mut object)?.is_some() {
            self.skip()?;
        }
        Ok(())
    }

    #[inline(never)]
    fn skip_other(&mut self) -> Result<()> {
        match self.peek()? {
            Kind::Null => self.null().map(drop),
            Kind::Bool => self.boolean().map(drop),
            Kind::Number => self.number().map(drop),
            _ => self.skip_array(),
        }
    }

    #[inline(never)]
    fn skip_array(&mut self) -> Result<()> {
        let mut more = self.open_array()?;
        while more {
            self.skip()?;
            more = self.next_item()?;
        }
        self.depth -= 1;
        Ok(())
    }

    /// Passes over any value and gives its JSON text.
    #[inline]
    pub fn raw(&mut self) -> Result<&'j str> {
        Ok(self.spanned(Self::skip)?.1)
    }

    /// Reads a value and gives its JSON text too.
    #[inline(always)]
    pub fn spanned<T>(
        &mut self,
        value: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, &'j str)> {
        let start = self.at;
        Ok((value(self)?, self.part(start..self.at)))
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
            listed_depth: 1,
            listed_keys: Vec::with_capacity(8),
            ..Self::at_offset(self.json, self.at)
        };
        let read = value(&mut root);
        self.at = root.at;
        let met = Met {
            keys: root.listed_keys,
            wrong_values: root.wrong_values,
        };
        (read, met)
    }

    /// Checks that only white space is left.
    pub fn finish(&mut self) -> Result<()> {
        self.step(Jiter::finish)
    }

    /// The fault for a next value of the wrong type.
    #[cold]
    pub fn unexpected(&self, expected: &str) -> Box<Fault> {
        match self.peek() {
            Ok(found) => Fault::schema(format_args!("expected {expected}, found {}", found.name())),
            Err(fault) => fault,
        }
    }

    #[inline(always)]
    fn bytes(&self) -> &'j [u8] {
        self.json.as_bytes()
    }

    /// Indexing with a range would be the same, but the compiler does not inline that here.
    #[inline(always)]
    fn part(&self, Range { start, end }: Range<usize>) -> &'j str {
        self.json.split_at(end).0.split_at(start).1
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
            read => self.extend_paths(step, noted, read),
        }
    }

    #[cold]
    #[inline(never)]
    fn extend_paths(&mut self, step: impl Display, noted: usize, read: Result<()>) -> Result<()> {
        for fault in &mut self.wrong_values[noted..] {
            fault.put_under(&step);
        }
        read.map_err(|fault| fault.under(step))
    }

    #[inline(always)]
    fn expect(&self, kind: Kind) -> Result<()> {
        let is_next = match kind {
            Kind::String => self.is_at(b'"'),
            Kind::Array => self.is_at(b'['),
            Kind::Object => self.is_at(b'{'),
            _ => self.peek()? == kind,
        };
        match is_next {
            true => Ok(()),
            false => Err(self.unexpected(kind.name())),
        }
    }

    #[inline(always)]
    fn is_at(&self, byte: u8) -> bool {
        self.bytes().get(self.at) == Some(&byte)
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

//! Reading the log's objects strictly: nothing in them may be redacted, and no key may repeat.

use std::borrow::Cow;
use std::fmt::Display;
use std::str::FromStr;

use crate::diagnostic::{Fault, Result, quote};
use crate::json::{Members, Reader};

/// The members of an object that have not been taken yet, each with its JSON text.
pub struct StrictObject<'j>(Vec<(Cow<'j, str>, &'j str)>);

impl<'j> StrictObject<'j> {
    /// Reads an object.
    pub fn read(reader: &mut Reader<'j>) -> Result<Self> {
        Self::new(Members::read(reader)?)
    }

    /// Takes over members that were already read.
    pub fn new(Members(mut members): Members<'j>) -> Result<Self> {
        members.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        match members.array_windows().find(|[a, b]| a.0 == b.0) {
            Some([(key, _), _]) => Err(repeated(key)),
            None => Ok(Self(members)),
        }
    }

    /// Takes the value of `key`. Null reads as absent.
    pub fn optional<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(&mut Reader<'j>) -> Result<T>,
    ) -> Result<Option<T>> {
        let json = self.take(key).filter(|&json| json != "null");
        json.map(|json| read_under(key, json, read)).transpose()
    }

    /// Takes the value of `key`, which must be there.
    pub fn required<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(&mut Reader<'j>) -> Result<T>,
    ) -> Result<T> {
        match self.take(key) {
            Some(json) => read_under(key, json, read),
            None => Err(Fault::schema(format_args!("the key `{key}` is missing"))),
        }
    }

    /// Takes the JSON text of `key`, even if it is null.
    pub fn take(&mut self, key: &str) -> Option<&'j str> {
        let index = self.0.iter().position(|(name, _)| name == key)?;
        Some(self.0.remove(index).1)
    }
}

fn read_under<'j, T>(
    key: &str,
    json: &'j str,
    read: impl FnOnce(&mut Reader<'j>) -> Result<T>,
) -> Result<T> {
    read(&mut Reader::new(json)).map_err(|fault| fault.under(key))
}

/// Reads an object that has no members but those that `read` takes.
pub(super) fn closed<'j, T>(
    reader: &mut Reader<'j>,
    read: impl FnOnce(&mut StrictObject<'j>) -> Result<T>,
) -> Result<T> {
    let mut object = StrictObject::read(reader)?;
    let value = read(&mut object)?;
    match object.0.first() {
        Some((key, _)) => Err(Fault::schema("the key is not allowed here").under(key)),
        None => Ok(value),
    }
}

#[cold]
pub(super) fn repeated(key: &str) -> Box<Fault> {
    Fault::schema("the key is repeated").under(key)
}

/// A reader of arrays whose items `item` reads.
pub(super) fn list<'j, T>(
    item: impl Fn(&mut Reader<'j>) -> Result<T>,
) -> impl Fn(&mut Reader<'j>) -> Result<Vec<T>> {
    move |reader| {
        let mut items = Vec::new();
        reader.array(|value| item(value).map(|value| items.push(value)))?;
        Ok(items)
    }
}

/// Reads an integer that fits in `T`.
pub(super) fn integer<T: FromStr>(reader: &mut Reader) -> Result<T> {
    let number = reader.number()?;
    let wrong = |_| {
        Fault::schema(format_args!(
            "{number:.40} is no integer, or is out of range"
        ))
    };
    number.parse().map_err(wrong)
}

/// A reader of a format's version number, which must be one of `known`.
pub(super) fn version(known: &[u32]) -> impl Fn(&mut Reader) -> Result<u32> {
    move |reader| match integer(reader)? {
        version if known.contains(&version) => Ok(version),
        version => Err(Fault::schema(format_args!(
            "version {version} is not supported"
        ))),
    }
}

/// Reads a string that is the name of one of `choices`.
pub(super) fn one_of<T: Copy>(reader: &mut Reader, choices: &[(&str, T)]) -> Result<T> {
    let word = reader.string()?;
    let choice = choices.iter().find(|(name, _)| *name == word);
    choice.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
        expected(format_args!("one of {}", names.join(", ")), &word)
    })
}

/// The fault for a string that is not `what` it should be.
#[cold]
pub(super) fn expected(what: impl Display, found: &str) -> Box<Fault> {
    Fault::schema(format_args!("expected {what}, found {}", quote(found)))
}

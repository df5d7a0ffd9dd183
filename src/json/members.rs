//! An object whose values are left as JSON text.

use std::borrow::Cow;

use super::Reader;
use crate::diagnostic::Result;

/// The members of an object in the order read, each value as its JSON text.
#[derive(Clone, Debug, Default)]
pub struct Members<'j>(pub Vec<(Cow<'j, str>, &'j str)>);

impl<'j> Members<'j> {
    /// Reads an object.
    pub fn read(reader: &mut Reader<'j>) -> Result<Self> {
        let mut members = Vec::new();
        reader.object(|value, key| value.raw().map(|json| members.push((key.clone(), json))))?;
        Ok(Self(members))
    }

    /// The JSON of the first value under `key`. Null counts as absent.
    pub fn get(&self, key: &str) -> Option<&'j str> {
        let mut members = self.0.iter();
        let found = members.find(|(name, json)| name == key && *json != "null");
        found.map(|&(_, json)| json)
    }

    /// The string under `key`, if there is one.
    pub fn string(&self, key: &str) -> Option<Cow<'j, str>> {
        Reader::new(self.get(key)?).string().ok()
    }
}

//! Reading an object's members.

use std::borrow::Cow;

use super::Reader;
use crate::diagnostic::Result;
use crate::json::{Kind, Text, steps};

/// An object that is being read.
pub struct OpenObject {
    /// `{` until the first member has been read, and then `,`.
    before_key: u8,
}

impl<'j> Reader<'j> {
    /// Reads an object: `member` gets each key and consumes its value.
    #[inline(always)]
    pub fn object(
        &mut self,
        member: impl FnMut(&mut Self, &Cow<'j, str>) -> Result<()>,
    ) -> Result<()> {
        let object = self.open_object()?;
        self.other_members(object, member)
    }

    /// Starts on an object, for [`members!`](crate::json::members).
    #[inline(always)]
    pub fn open_object(&mut self) -> Result<OpenObject> {
        self.enter(Kind::Object)?;
        Ok(OpenObject { before_key: b'{' })
    }

    /// Reads the next member with `value`, but only if its key is `key`, which with its quotes and
    /// its colon is `spelled` so.
    #[inline(always)]
    pub fn member_if(
        &mut self,
        object: &mut OpenObject,
        (key, spelled): (&'static str, &str),
        value: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some(at) = steps::expected_key(self.bytes(), self.at, object.before_key, spelled)
        else {
            return Ok(());
        };
        (self.at, object.before_key) = (at, b',');
        self.note_key(&key.into());
        self.under(key, value)
    }

    /// Reads the members that are left, and ends the object.
    #[inline(always)]
    pub fn other_members(
        &mut self,
        mut object: OpenObject,
        mut member: impl FnMut(&mut Self, &Cow<'j, str>) -> Result<()>,
    ) -> Result<()> {
        while let Some(key) = self.next_key(&mut object)? {
            self.note_key(&key);
            self.under(
                &*key,
                #[inline(always)]
                |value| member(value, &key),
            )?;
        }
        Ok(())
    }

    /// Ends the object if it has no more members, and tells whether it did.
    #[inline(always)]
    pub fn ends(&mut self, object: &OpenObject) -> bool {
        let end = steps::end(self.bytes(), self.at, b'}').filter(|_| object.before_key == b',');
        if let Some(end) = end {
            (self.at, self.depth) = (end, self.depth - 1);
        }
        end.is_some()
    }

    /// The next key, or None at the end of the object.
    #[inline(always)]
    pub(super) fn next_key(&mut self, object: &mut OpenObject) -> Result<Option<Cow<'j, str>>> {
        if let Some((key, at)) = steps::short_key(self.bytes(), self.at, object.before_key) {
            (self.at, object.before_key) = (at, b',');
            return Ok(Some(key.into()));
        }
        match self.ends(object) {
            true => Ok(None),
            false => self.unusual_key(std::mem::replace(&mut object.before_key, b',')),
        }
    }

    #[inline(never)]
    fn unusual_key(&mut self, before_key: u8) -> Result<Option<Cow<'j, str>>> {
        let json = self.json;
        if let Some((key, at)) = steps::plain_key(self.bytes(), self.at, before_key) {
            self.at = at;
            return Ok(Some(self.part(key).into()));
        }
        let key = self.step(|jiter| {
            let spelled = match before_key {
                b'{' => jiter.next_object_bytes()?,
                _ => jiter.next_key_bytes()?,
            };
            Ok(spelled.map(|spelled| {
                let range = json
                    .as_bytes()
                    .subslice_range(spelled)
                    .expect("it was read there");
                Text::from_token(&json[range.start - 1..=range.end], spelled.contains(&b'\\')).get()
            }))
        })?;
        match key {
            Some(_) => self.at = steps::past_blanks(self.bytes(), self.at),
            None => self.depth -= 1,
        }
        Ok(key)
    }

    #[inline(always)]
    #[allow(clippy::ptr_arg)] // A borrowed key stays borrowed.
    fn note_key(&mut self, key: &Cow<'j, str>) {
        if self.depth == self.listed_depth {
            self.listed_keys.push(key.clone());
        }
    }

    /// Looks ahead in the next object, for the first key that `pick` makes something of.
    pub fn find_key<T>(&self, pick: impl Fn(&str) -> Option<T>) -> Option<T> {
        let mut ahead = Self::at_offset(self.json, self.at);
        let mut object = ahead.open_object().ok()?;
        loop {
            if let Some(picked) = pick(&ahead.next_key(&mut object).ok()??) {
                return Some(picked);
            }
            ahead.skip().ok()?;
        }
    }
}

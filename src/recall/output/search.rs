//! Which walk to make over data, over text, and over data in which a quick walk found nothing.

use super::payload::Payload;
use super::retrieved::{Flaw, Item, Retrieved, What};
use super::walk::{Holder, Walk};
use crate::diagnostic::Result;
use crate::json::{Cursor, Kind, Reader};
use crate::recall::ids;
use crate::recall::surrogates::read_if_json;

impl Retrieved {
    /// What a value holds that is already out of any carrier.
    pub fn in_data(data: &mut impl Cursor) -> Result<Self> {
        let mut retrieved = Self::default();
        retrieved.add_data(data)?;
        Ok(retrieved)
    }

    /// The same, for an output that may be marked as an error.
    pub fn in_output(data: &mut impl Cursor, is_error: bool) -> Result<Self> {
        let mut retrieved = Self::in_data(data)?;
        if is_error {
            retrieved.mark_failed();
        }
        Ok(retrieved)
    }

    pub(super) fn add_data<C: Cursor>(&mut self, data: &mut C) -> Result<()> {
        if data.kind()? == Kind::String {
            let string = data.keep()?;
            if C::spelling(&string).is_none_or(|json| ids::named_ids_in_json(json).next().is_some())
            {
                self.add_prose(&C::kept_string(&string)?);
            }
            return Ok(());
        }
        let start = self.items.len();
        let mut quick = Walk::new(self, false);
        let (summary, kept) = data.keeping(|data| quick.value(data, Holder::Output))?;
        let names_nothing = |item: &Item| matches!(item.what, What::Rows(_));
        if summary.is_envelope
            || !self.items[start..].iter().all(names_nothing)
            || C::spelling(&kept).is_some_and(|json| !ids::may_name_id(json))
        {
            return Ok(());
        }
        // Under keys that no rule reads, the caller's values may be anything, even cyclic.
        let end = self.items.len();
        let mut thorough = Walk::new(self, true);
        match C::open(&kept).attempt(|data| thorough.value(data, Holder::Output))? {
            Ok(_) => drop(self.items.drain(start..end)),
            Err(_) => self.items.truncate(end),
        }
        Ok(())
    }

    /// Walks text that is JSON, and notes the ids in any other.
    pub(super) fn add_text<C: Cursor>(&mut self, mut text: C::Str) -> Payload<C> {
        let before = (self.items.len(), self.mentions.len(), self.has_envelope);
        let undo = |retrieved: &mut Self| {
            retrieved.items.truncate(before.0);
            retrieved.mentions.truncate(before.1);
            retrieved.has_envelope = before.2;
        };
        if read_if_json(&mut text, |json| {
            undo(self);
            self.add_data(json)
        }) {
            return Payload::Json(text);
        }
        undo(self);
        self.add_prose(&text);
        Payload::Prose(text)
    }

    /// Notes the ids in JSON. Unless every one of them counts, that takes a thorough walk.
    pub(super) fn add_mentions(&mut self, json: &str, all_count: bool) {
        if all_count {
            ids::named_ids_in_json(json).for_each(|id| self.mention(&id));
        } else {
            let walked = Walk::new(self, true).value(&mut Reader::new(json), Holder::Output);
            walked.expect("this JSON was read before it was kept");
        }
    }

    /// Adds the content of an item of Brain's packet, where an id alone makes an element.
    pub(in crate::recall) fn add_packet_item(&mut self, content: &mut Reader) -> Result<()> {
        Walk::new(self, false)
            .value(content, Holder::Packet)
            .map(drop)
    }

    fn add_prose(&mut self, text: &str) {
        if ids::named_ids(text).next().is_some() {
            let flaw = if ids::spells_elements(text) {
                Flaw::InText
            } else {
                Flaw::InProse
            };
            Walk::new(self, false).note_unread(text, flaw);
        }
    }
}

//! How a job wants stretches of JSON to be read as records.

use super::log_file::LogFile;
use super::walk::{read_entries, walk_entries};
use super::{Entry, Record};
use crate::diagnostic::{Code, Position, Result};
use crate::input::valid_start;
use crate::json::{self, Reader};
use crate::recall::{Conversation, mend_surrogates};

/// What a job chooses about the reading of conversations.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading<'o> {
    /// A JSON pointer to the conversation within each record that has one there.
    pub messages: Option<&'o str>,
    /// Whether the entry of a log needs its text, which takes as much memory as the file.
    pub keeps_log_text: bool,
    /// Whether only the calls matter. Outputs then need not be searched for memories, and a log
    /// keeps each call's whole arguments and the size of its output.
    pub wants_only_calls: bool,
}

impl Reading<'_> {
    /// Gives `visit` each record in a stretch that starts at `position`.
    pub fn entries(
        self,
        position: Position,
        stretch: Result<&[u8]>,
        visit: &mut impl FnMut(&Entry),
    ) {
        let bytes = *stretch.as_ref().unwrap_or(&&[][..]);
        self.strict_entries(position, stretch, &mut |entry| match &entry.record {
            Err(fault) if fault.code == Code::JSON_SYNTAX => self.mend(entry, bytes, visit),
            _ => visit(entry),
        });
    }

    /// The log that a file is, if its first stretch is a message or an event.
    pub fn log(self, position: Position, first: &[u8]) -> Option<LogFile> {
        let text = valid_start(first);
        let is_log =
            super::identify::is_chat_message(text) && self.pointed_at(position, text).is_none();
        is_log.then(|| LogFile::new(position, self.keeps_log_text, self.wants_only_calls))
    }

    fn strict_entries(
        self,
        position: Position,
        stretch: Result<&[u8]>,
        visit: &mut impl FnMut(&Entry),
    ) {
        let text = self
            .messages
            .and_then(|_| json::utf8(stretch.as_ref().ok()?).ok());
        if let Some(entry) = text.and_then(|text| self.pointed_at(position, text)) {
            return visit(&entry);
        }
        let searches_outputs = !self.wants_only_calls;
        walk_entries(position, stretch, searches_outputs, &mut |entry| match self
            .pointed_at(entry.position, entry.whole)
        {
            Some(pointed_at) => visit(&pointed_at),
            None => visit(entry),
        });
    }

    /// The entry for the conversation that the user's pointer finds in `whole`.
    #[inline]
    fn pointed_at<'j>(self, position: Position, whole: &'j str) -> Option<Entry<'j>> {
        let pointer = self.messages?;
        let read = |json: &mut Reader<'j>| Conversation::read_at(json, pointer);
        let (json, conversation) = json::read(whole, read).ok()??;
        Some(Entry {
            position,
            whole,
            is_pointed_at: true,
            ..Entry::new(json, conversation.map(Box::new).map(Record::Conversation))
        })
    }

    /// Reads `broken` again with its lone surrogates replaced, which only a conversation may have.
    #[cold]
    fn mend(self, broken: &Entry, stretch: &[u8], visit: &mut dyn FnMut(&Entry)) {
        // Of a stretch that is not UTF-8, the entry has only the start.
        let mended = mend_surrogates(broken.whole).filter(|_| json::utf8(stretch).is_ok());
        let Some(mended) = mended else {
            return visit(broken);
        };
        let read = |mut each: &mut dyn FnMut(&Entry)| {
            self.strict_entries(broken.position, Ok(mended.as_bytes()), &mut each);
        };
        let is_conversation = |entry: &Entry| matches!(entry.record, Ok(Record::Conversation(_)));
        let mut has_conversation = false;
        read(&mut |entry| has_conversation |= is_conversation(entry));
        if !has_conversation {
            return visit(broken);
        }
        read(&mut |entry| {
            if is_conversation(entry) {
                return visit(entry);
            }
            // Mending moves nothing, so this is the same record as it was written.
            let range = mended.substr_range(entry.whole).expect("it was read there");
            let as_written = &broken.whole.as_bytes()[range];
            read_entries(entry.position, Ok(as_written), &mut |strict| visit(strict));
        });
    }
}

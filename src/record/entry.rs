//! The records in a stretch of JSON, each with its place.

use std::borrow::Cow;

use super::identify::{Opened, open};
use crate::diagnostic::Position;
use crate::diagnostic::{Code, Fault, Result};
use crate::input::blanks;
use crate::json::{self, Reader};
use crate::recall::Conversation;
use crate::witness::model::{Decision, Testimony};

/// One of the things that an archive holds.
pub enum Record<'j> {
    /// A witness's testimony.
    Testimony(Testimony<'j>),
    /// A decision, and the names of the attachments that the API listed beside it.
    Decision(Decision<'j>, Vec<Cow<'j, str>>),
    /// An agent's conversation with its memory.
    Conversation(Conversation<'j>),
    /// A log entry whose whole content is redacted.
    Redacted,
    /// A log entry of a type that is not ours to check.
    Skipped,
}

/// A record, or what stood in the place of one.
pub struct Entry<'j> {
    /// Where it starts.
    pub position: Position,
    /// Its JSON, without wrappers. Empty if that is not JSON.
    pub json: &'j str,
    /// The record, or why it cannot be read.
    pub record: Result<Record<'j>>,
}

impl Entry<'_> {
    /// The entry for something that is not JSON, or is past a limit.
    pub fn unreadable(position: Position, fault: Box<Fault>) -> Self {
        let (json, record) = ("", Err(fault));
        Self {
            position,
            json,
            record,
        }
    }
}

/// The fault of a record past the size limit.
pub fn too_large() -> Box<Fault> {
    let message = format_args!(
        "the record is over {} MiB",
        crate::input::MAX_RECORD_BYTES >> 20
    );
    Fault::new(Code::TOO_LARGE, "", message).into()
}

/// Gives `visit` each record in `bytes`, which start at `place`. Bad JSON costs all after it.
pub fn read_entries<'j>(bytes: &'j [u8], position: Position, visit: &mut impl FnMut(Entry<'j>)) {
    let (text, not_utf8) = match json::utf8(bytes) {
        Ok(text) => (text, None),
        Err(fault) => (
            bytes.utf8_chunks().next().map_or("", |c| c.valid()),
            Some(fault),
        ),
    };
    let mut walk = Walk {
        text,
        at: 0,
        position,
        visit,
    };
    let mut start = 0;
    loop {
        start += blanks(&bytes[start..]);
        let mut reader = Reader::new(&text[start..]);
        let opened = open(&mut reader, 0).and_then(|opened| {
            let next = bytes[start + reader.offset()..].as_ref();
            match next.get(blanks(next)) {
                Some(b'{' | b'[') | None => Ok(opened),
                Some(_) => reader
                    .finish()
                    .and_then(|()| not_utf8.clone().map_or(Ok(opened), Err)),
            }
        });
        match opened {
            Ok(opened) => walk.enter(opened, &text[start..], 0),
            Err(fault) => return walk.give_up(bytes, start, fault, not_utf8),
        }
        start += reader.offset();
        if blanks(&bytes[start..]) == bytes.len() - start {
            return;
        }
    }
}

/// Reads one decision, bare or in its wrappers, whose testimonies all load.
pub fn read_decision(json: &str) -> Result<Decision<'_>> {
    let decision = match json::read(json, |reader| open(reader, 0))? {
        Opened::One(_, Ok(Record::Decision(decision, _))) => decision,
        Opened::One(_, Err(fault)) if fault.code != Code::UNKNOWN_RECORD => return Err(fault),
        _ => return Err(Fault::schema("expected one decision, which has `rounds`")),
    };
    decision.verify_testimonies().map(|()| decision)
}

/// Visits the records of one text in order, keeping count of lines.
struct Walk<'j, 'v, V> {
    text: &'j str,
    at: usize,
    position: Position,
    visit: &'v mut V,
}

impl<'j, V: FnMut(Entry<'j>)> Walk<'j, '_, V> {
    fn position_of(&mut self, start: usize) -> Position {
        self.position.pass(&self.text.as_bytes()[self.at..start]);
        self.at = start;
        self.position.claim()
    }

    /// Visits what `opened` holds. It was read from the start of `outer`.
    fn enter(&mut self, opened: Opened<'j>, outer: &'j str, nesting: usize) {
        match opened {
            Opened::One(json, record) => {
                let position = self.position_of(outer.as_ptr().addr() - self.text.as_ptr().addr());
                (self.visit)(Entry {
                    position,
                    json,
                    record,
                });
            }
            Opened::List(json) => {
                let walked = Reader::new(json).array(|item| {
                    let (opened, outer) = item.spanned(|item| open(item, nesting + 1))?;
                    self.enter(opened, outer, nesting + 1);
                    Ok(())
                });
                walked.expect("the list was checked as it was opened");
            }
        }
    }

    fn give_up(
        &mut self,
        bytes: &[u8],
        start: usize,
        mut fault: Box<Fault>,
        not_utf8: Option<Box<Fault>>,
    ) {
        let position = self.position_of(start);
        if let Some(mut not_utf8) = not_utf8 {
            not_utf8.offset = Some(self.text.len() - start);
            fault = not_utf8;
        }
        let fault = fault.locate(&bytes[start..], position);
        (self.visit)(Entry::unreadable(position, fault));
    }
}

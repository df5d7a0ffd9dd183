//! The records in a stretch of JSON, each with its place.

use super::identify::{Opened, open};
use super::map::{map_key, open_map_member};
use super::{Entry, Record};
use crate::diagnostic::{Fault, Position, Result};
use crate::input::{blanks, valid_start};
use crate::json::{self, Reader};

/// Gives `visit` each record in a stretch that starts at `position`. Bad JSON costs all after it.
pub(super) fn read_entries<'j>(
    position: Position,
    stretch: Result<&'j [u8]>,
    visit: &mut impl FnMut(&Entry<'j>),
) {
    walk_entries(position, stretch, true, visit);
}

/// Like [`read_entries`]. Unless it `searches_outputs`, what conversations retrieved is not known.
pub(super) fn walk_entries<'j>(
    position: Position,
    stretch: Result<&'j [u8]>,
    searches_outputs: bool,
    visit: &mut impl FnMut(&Entry<'j>),
) {
    let bytes = match stretch {
        Ok(bytes) => bytes,
        Err(fault) => return visit(&Entry::unreadable(position, fault)),
    };
    let (text, not_utf8) = match json::utf8(bytes) {
        Ok(text) => (text, None),
        Err(fault) => (valid_start(bytes), Some(fault)),
    };
    let mut walk = Walk {
        text,
        at: 0,
        position,
        searches_outputs,
        visit,
    };
    let mut start = 0;
    loop {
        start += blanks(&bytes[start..]);
        let key = map_key(&text[start..]).map(|(key, length)| {
            start += length;
            key
        });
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
        let json = || &text[start..start + reader.offset()];
        match (opened, key) {
            (Ok(opened), None) => walk.enter(opened, json(), 0),
            (Ok(opened), Some(key)) => walk.enter(open_map_member(key, json(), opened), json(), 0),
            (Err(fault), _) => return walk.give_up(bytes, start, fault, not_utf8),
        }
        start += reader.offset();
        if blanks(&bytes[start..]) == bytes.len() - start {
            return;
        }
    }
}

/// Visits the records of one text in order, keeping count of lines.
struct Walk<'j, 'v, V> {
    text: &'j str,
    at: usize,
    position: Position,
    searches_outputs: bool,
    visit: &'v mut V,
}

impl<'j, V: FnMut(&Entry<'j>)> Walk<'j, '_, V> {
    fn position_of(&mut self, start: usize) -> Position {
        self.position.pass(&self.text.as_bytes()[self.at..start]);
        self.at = start;
        self.position.claim()
    }

    /// Visits what `opened` holds. It was read from `outer`.
    fn enter(&mut self, opened: Opened<'j>, outer: &'j str, nesting: usize) {
        match opened {
            Opened::One(mut entry) => {
                let start = self
                    .text
                    .substr_range(outer)
                    .expect("it was read there")
                    .start;
                (entry.position, entry.whole) = (self.position_of(start), outer);
                if let Ok(Record::Conversation(conversation)) = &mut entry.record
                    && self.searches_outputs
                {
                    (conversation.search_strings()).expect("its text was read before");
                }
                (self.visit)(&entry);
            }
            Opened::List { json, is_narrowed } => {
                let walked = Reader::new(json).array(|item| {
                    let (mut opened, outer) = item.spanned(|item| open(item, nesting + 1))?;
                    if is_narrowed {
                        opened.narrow();
                    }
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
        let whole = &self.text[start..];
        let mut broken_at = position;
        broken_at.pass(&whole.as_bytes()[..fault.offset.unwrap_or(0).min(whole.len())]);
        (self.visit)(&Entry {
            whole: whole.trim_end_matches([' ', '\t', '\r', '\n']),
            broken_line: Some(broken_at.line),
            ..Entry::unreadable(position, fault.locate(&bytes[start..], position))
        });
    }
}

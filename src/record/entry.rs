//! A record, with its place and the log entry around it.

use std::borrow::Cow;

use super::wrapper::is_narrowed;
use crate::diagnostic::{Diagnostics, Fault, Position, Result};
use crate::json::Members;
use crate::log::Served;
use crate::recall::Conversation;
use crate::witness::model::{Decision, Omissions, Testimony};

/// One of the things that an archive holds. Each is boxed, since an entry is moved several times.
pub enum Record<'j> {
    /// A witness's testimony.
    Testimony(Box<Testimony<'j>>),
    /// A decision, and what its download left out.
    Decision(Box<Decision<'j>>, Omissions<'j>),
    /// An agent's conversation with its memory.
    Conversation(Box<Conversation<'j>>),
    /// A log entry whose whole content is redacted.
    Redacted,
    /// A log entry of a type that is not ours to check.
    Skipped,
}

/// A record, or what stood in the place of one.
pub struct Entry<'j> {
    /// Where it starts.
    pub position: Position,
    /// Its text from there, with its wrappers.
    pub whole: &'j str,
    /// Its JSON without wrappers, which is a part of `whole`. Empty if that is not JSON.
    pub json: &'j str,
    /// The record, or why it cannot be read.
    pub record: Result<Record<'j>>,
    /// The wrong values that reading went on after. The record has an invalid field for each.
    pub wrong_values: Vec<Fault>,
    /// The members of the outermost wrapper that the signed log knows, if there is one. A member of
    /// a map of contents has its key as `id` and its value as `data`.
    pub log_entry: Option<Members<'j>>,
    /// The line on which the JSON breaks, if it does. Of a log, the last line that could not be read.
    pub broken_line: Option<u64>,
    /// Whether it is a conversation that spans its file. The path of each of its faults then starts
    /// with a line's number, and its text is empty unless the job asked for it.
    pub is_log: bool,
    /// Whether the user's pointer to the messages found it.
    pub is_pointed_at: bool,
}

impl<'j> Entry<'j> {
    /// The entry for `json`, until its position and wrappers are known.
    pub(super) fn new(json: &'j str, record: Result<Record<'j>>) -> Self {
        Self {
            position: Position::START,
            whole: json,
            json,
            record,
            wrong_values: Vec::new(),
            log_entry: None,
            broken_line: None,
            is_log: false,
            is_pointed_at: false,
        }
    }

    /// The entry for something that is not JSON, or is past a limit.
    pub fn unreadable(position: Position, fault: Box<Fault>) -> Self {
        Self {
            position,
            ..Self::new("", Err(fault))
        }
    }

    /// The id of the record, or else of its log entry.
    pub fn id(&self) -> Option<Cow<'_, str>> {
        let own = match &self.record {
            Ok(Record::Decision(decision, _)) => decision.id.known().map(|id| id.get()),
            Ok(Record::Conversation(conversation)) => conversation.id().map(Cow::Borrowed),
            _ => None,
        };
        own.or_else(|| self.log_entry.as_ref()?.string("id"))
    }

    /// What it is to the signed log.
    pub fn served(&self) -> Option<Served> {
        Served::of(self.log_entry.as_ref()?)
    }

    /// Whether it is a link or an index page of the signed log, which only `verify` checks.
    pub fn is_part_of_chain(&self) -> bool {
        matches!(self.served(), Some(Served::Link | Served::Aside))
    }

    /// Whether it is the value of a member in a map of entry ids to contents.
    pub fn is_map_member(&self) -> bool {
        let data = self
            .log_entry
            .as_ref()
            .and_then(|members| members.get("data"));
        data.is_some_and(|data| std::ptr::eq(data, self.whole))
    }

    /// Whether it is a download that says that it leaves out part of its content.
    pub fn is_partial_download(&self) -> bool {
        let Ok(Record::Decision(decision, omissions)) = &self.record else {
            return self.log_entry.as_ref().is_some_and(is_narrowed);
        };
        let attached = decision
            .attachments
            .0
            .known_items()
            .map(|(_, attachment)| attachment);
        let (whole, empty): (Vec<_>, Vec<_>) = attached.partition(|it| it.content.is_some());
        omissions.is_narrowed || !empty.is_empty() || omissions.listed.len() > whole.len()
    }

    /// Reports the wrong values that reading went on after.
    pub fn report_wrong_values(&self, sink: &mut Diagnostics) {
        self.wrong_values
            .iter()
            .for_each(|fault| sink.add(fault.clone()));
    }

    /// Whether reading the record has already met `fault`, whose path may start further out.
    pub fn has_reported(&self, fault: &Fault) -> bool {
        let mut met = self
            .wrong_values
            .iter()
            .chain(self.record.as_ref().err().map(Box::as_ref));
        met.any(|met| {
            met.code == fault.code
                && met.message == fault.message
                && fault.path.ends_with(&met.path)
        })
    }

    /// How many tool calls the record holds.
    pub fn calls(&self) -> u64 {
        self.called_tools().count() as u64
    }

    /// The name of the tool of each call.
    pub fn called_tools(&self) -> impl Iterator<Item = &str> {
        let calls = match &self.record {
            Ok(Record::Conversation(conversation)) => &conversation.calls[..],
            _ => &[],
        };
        calls.iter().map(|call| &*call.name)
    }

    /// The line on which the JSON without wrappers starts.
    pub fn json_line(&self) -> u64 {
        let within = self.whole.substr_range(self.json);
        self.line_after(&self.whole[..within.map_or(0, |range| range.start)])
    }

    /// The line on which it ends.
    pub fn last_line(&self) -> u64 {
        self.line_after(self.whole)
    }

    fn line_after(&self, text: &str) -> u64 {
        self.position.line + memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64
    }
}

//! A stored conversation: its trace and its final answer.

use std::borrow::Cow;

use super::trace::Trace;
use super::transcript::{Place, Prose, Transcript};
use crate::diagnostic::Result;
use crate::json::Reader;

/// A conversation that borrows from its JSON text.
pub struct Conversation<'j> {
    /// Its tool calls and their results.
    pub trace: Trace<'j, &'j str>,
    pub(super) prose: Vec<Prose<&'j str>>,
    pub(super) system: Option<&'j str>,
}

impl<'j> Conversation<'j> {
    /// Reads one object that has `messages`, or one array of messages.
    pub fn read(reader: &mut Reader<'j>) -> Result<Self> {
        let transcript = Transcript::read(reader)?;
        Ok(Self {
            trace: Trace::pair(transcript.calls, transcript.replies),
            prose: transcript.prose,
            system: transcript.system,
        })
    }

    /// The assistant's last words, footer included, unless it went on to use a tool.
    pub fn final_text(&self) -> Option<(Place, Cow<'j, str>)> {
        let last = self.prose.iter().rposition(|prose| prose.by_assistant)?;
        let place = self.prose[last].place;
        let last_tool_use = self.tool_uses().map(Place::order).max();
        let is_final = |prose: &&Prose<_>| {
            prose.place.message == place.message && Some(prose.place.order()) > last_tool_use
        };
        let count = self.prose[..=last]
            .iter()
            .rev()
            .take_while(is_final)
            .count();
        let parts = self.prose[last + 1 - count..=last]
            .iter()
            .map(Prose::unescaped);
        let text = parts.reduce(|mut text, part| {
            text.to_mut().extend(["\n", &part]);
            text
        })?;
        let within = place.within.filter(|_| count == 1);
        Some((Place { within, ..place }, text))
    }

    /// The last message in which someone spoke, or in which a call followed on a result.
    pub(super) fn last_turn(&self) -> Option<usize> {
        let entries = || self.trace.entries.iter();
        let last_call = entries()
            .filter_map(|entry| Some(entry.called_at?.message))
            .max();
        let results = entries().filter_map(|entry| Some(entry.result.as_ref()?.0.message));
        let followed_result = results.filter(|result| Some(*result) < last_call).max();
        followed_result.max(self.prose.last().map(|prose| prose.place.message))
    }

    fn tool_uses(&self) -> impl Iterator<Item = Place> {
        let entries = self.trace.entries.iter();
        entries.filter_map(|entry| {
            entry
                .result
                .as_ref()
                .map(|result| result.0)
                .or(entry.called_at)
        })
    }
}

impl Place {
    /// A key that sorts places as they were said: a message's content comes before its calls.
    fn order(self) -> (usize, Option<(&'static str, usize)>) {
        (self.message, self.within)
    }
}

impl<'j> Prose<&'j str> {
    pub(super) fn unescaped(&self) -> Cow<'j, str> {
        let text = Reader::new(self.text).string();
        text.expect("prose was read as a string before it was kept")
    }
}

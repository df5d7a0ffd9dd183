//! What a conversation began with, and what it came to.

use std::ops::Range;

use super::brain;
use super::conversation::{Conversation, ConversationOf, Said, Speaker};
use super::footer::{Footer, split_footer};
use super::output::Payload;
use super::place::Place;
use crate::diagnostic::Result;
use crate::json::{Cursor, Reader};

impl<C: Cursor> ConversationOf<C> {
    /// The user's first words, or the `query` in them if they are a request to Brain.
    pub fn question(&self) -> Result<Option<String>> {
        let question = |text: C::Str| brain::Request::read(&text).query.unwrap_or(text.into());
        Ok(self.first_user_text()?.map(question))
    }

    pub(super) fn first_user_text(&self) -> Result<Option<C::Str>> {
        let first = self.first_user_part();
        first.map(|at| self.said[at].unescaped()).transpose()
    }

    pub(super) fn first_user_part(&self) -> Option<usize> {
        self.said
            .iter()
            .position(|said| said.speaker == Speaker::User)
    }

    /// The assistant's last words, footer included, unless it went on to use a tool or only greeted.
    pub fn final_text(&self) -> Result<Option<C::Str>> {
        let last = self.placed_final_text()?.filter(|_| !self.only_greets());
        Ok(last.map(|(_, text)| text))
    }

    /// Whether the assistant used no tool, and spoke only before the question.
    pub(super) fn only_greets(&self) -> bool {
        let is_before = |question| self.final_parts().end <= question;
        self.calls.is_empty()
            && self.results.is_empty()
            && self.first_user_part().is_some_and(is_before)
    }

    /// Whether the user spoke again after the assistant's last words.
    pub fn goes_on_after_answer(&self) -> bool {
        let mut later = self.said[self.final_parts().end..].iter();
        later.any(|said| said.speaker == Speaker::User && !said.is_aside)
    }

    /// Which pieces of text make up the assistant's last words.
    pub(super) fn final_parts(&self) -> Range<usize> {
        let is_answer = |said: &Said<C>| said.speaker == Speaker::Assistant && !said.is_aside;
        let Some(end) = self.said.iter().rposition(is_answer) else {
            return 0..0;
        };
        let turn = self.said[end].turn;
        let follows = |later| self.skeleton.turns.leads_to(turn, later);
        let last_call = self.calls.iter().rfind(|call| follows(call.turn));
        let last_result = self.results.iter().rfind(|result| follows(result.turn));
        let last_use = last_call
            .map(|call| call.place)
            .max(last_result.map(|result| result.place));
        let is_final = |said: &&Said<C>| said.turn == turn && Some(said.place) > last_use;
        let count = self.said[..=end].iter().rev().take_while(is_final).count();
        end + 1 - count..end + 1
    }

    pub(super) fn placed_final_text(&self) -> Result<Option<(Place, C::Str)>> {
        Ok(match &self.said[self.final_parts()] {
            [] => None,
            [only] => Some((only.place, only.unescaped()?)),
            parts @ [.., last] => {
                let texts = parts.iter().map(|part| part.unescaped().map(Into::into));
                let text = texts.collect::<Result<Vec<String>>>()?.join("\n");
                Some((self.skeleton.places.parent(last.place), text.into()))
            }
        })
    }
}

impl Conversation<'_> {
    /// What the agent said of its own recall, after its answer.
    pub fn footer(&self) -> Option<Footer> {
        split_footer(&self.final_text().expect("this text was read before")?).1
    }
}

impl<C: Cursor> Said<C> {
    pub(super) fn unescaped(&self) -> Result<C::Str> {
        match &self.text {
            Payload::Kept(kept) => C::kept_string(kept),
            Payload::Json(json) => Ok(Reader::new(json).string()?.into_owned().into()),
            _ => Ok(String::new().into()),
        }
    }
}

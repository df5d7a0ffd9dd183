//! A conversation in the order in which it happened.

use super::conversation::{ConversationOf, Speaker};
use crate::diagnostic::Result;
use crate::json::Cursor;

/// One step of a conversation.
pub enum Step<S> {
    /// The user's first words, which [`ConversationOf::question`] gives.
    Question,
    /// The assistant's last words, which [`ConversationOf::final_text`] gives.
    Answer,
    /// Any other words, after the `user`, `assistant`, `system` or `subagent` whose they are.
    Words(&'static str, S),
    /// The next of [`ConversationOf::tool_uses`], with the pointer to its call, or else to its result.
    ToolUse(String),
}

impl<C: Cursor> ConversationOf<C> {
    /// All that was said and every use of a tool, in order.
    pub fn dialogue(&self) -> Result<Vec<Step<C::Str>>> {
        let question = self.first_user_part();
        let answer = if self.only_greets() {
            0..0
        } else {
            self.final_parts()
        };
        let mut steps = Vec::new();
        for (index, said) in self.said.iter().enumerate() {
            let speaker = match said.speaker {
                _ if said.is_aside => "subagent",
                Speaker::User => "user",
                Speaker::Assistant => "assistant",
                Speaker::System | Speaker::Tool => "system",
            };
            let step = match answer.contains(&index) {
                true if index == answer.start => Step::Answer,
                true => continue,
                false if Some(index) == question => Step::Question,
                false => Step::Words(speaker, said.unescaped()?),
            };
            steps.push((said.place, step));
        }
        for used in self.tool_uses() {
            let called = used.call.map(|call| call.place);
            let place = called
                .or(used.result.map(|it| it.place))
                .unwrap_or_default();
            steps.push((place, Step::ToolUse(self.pointer(place).to_string())));
        }
        steps.sort_by_key(|&(place, _)| place);
        Ok(steps.into_iter().map(|(_, step)| step).collect())
    }
}

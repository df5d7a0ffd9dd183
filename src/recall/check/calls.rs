//! Calls that are malformed, and calls and results that do not meet.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::label;
use crate::diagnostic::{Code, Diagnostics};
use crate::json::Reader;
use crate::recall::conversation::{Call, Conversation, Due, Speaker, ToolResult};
use crate::recall::output::Payload;

pub(super) fn call_label(call: &Call<Reader>) -> String {
    label(call.id.as_deref(), &call.name)
}

/// The checks that need no more than one message.
pub(super) fn check_each(conversation: &Conversation, sink: &mut Diagnostics) {
    let mut ids = HashSet::default();
    for calls in conversation
        .calls
        .chunk_by(|one, next| one.turn == next.turn)
    {
        for call in calls {
            let pointer = conversation.pointer(call.place);
            if calls.len() > 1
                && call
                    .id
                    .as_ref()
                    .is_some_and(|id| !ids.insert((call.turn, id)))
            {
                let message = format_args!(
                    "the call{} has the id of another in its message",
                    call_label(call)
                );
                sink.report(Code::DUPLICATE_CALL, &pointer, message);
            }
            // Servers write an empty string for a function without parameters.
            if matches!(&call.arguments, Payload::Prose(text) if !call.takes_text && !text.is_empty())
            {
                let message =
                    format_args!("the arguments of the call{} are not JSON", call_label(call));
                sink.report(Code::ARGUMENTS_NOT_JSON, &pointer, message);
            }
        }
    }
}

pub(super) fn check_pairing(conversation: &Conversation, sink: &mut Diagnostics) {
    let skeleton = &conversation.skeleton;
    let is_asked = |turn: &_| skeleton.response.is_none_or(|response| *turn < response);
    let spoke_after = LazyCell::new(|| {
        skeleton
            .turns
            .followed_by(conversation.said.iter().map(|said| said.turn))
    });
    let answered_after = LazyCell::new(|| {
        let is_hosted = |call: u32| conversation.calls[call as usize].due == Due::FromProvider;
        let results = conversation.results.iter();
        let results =
            results.filter(move |result| result.call.is_some_and(|call| !is_hosted(call)));
        skeleton
            .turns
            .followed_by(results.map(|result| result.turn))
    });
    let interruptions = LazyCell::new(|| Interruptions::of(conversation));
    let may_lack_calls = skeleton.starts_late || conversation.is_budgeted();

    for used in conversation.tool_uses() {
        let (code, place, what, flaw) = match (used.call, used.result) {
            (Some(call), None)
                if is_asked(&call.turn)
                    && (spoke_after(call.turn)
                        || call.due != Due::FromProvider && answered_after(call.turn)) =>
            {
                (
                    Code::CALL_UNANSWERED,
                    call.place,
                    "call",
                    "never got a result",
                )
            }
            (None, Some(result)) if !may_lack_calls => (
                Code::OUTPUT_UNPAIRED,
                result.place,
                "result",
                "answers no open call",
            ),
            (Some(call), Some(result))
                if matches!(call.due, Due::BeforeUserSpeaks | Due::BeforeAnyoneSpeaks)
                    && interruptions.lie_between(call, result) =>
            {
                let flaw = "comes after someone spoke, which the API refuses";
                (Code::OUTPUT_LATE, result.place, "result", flaw)
            }
            _ => continue,
        };
        let message = format_args!("the {what}{} {flaw}", label(used.id(), used.name()));
        sink.report(code, conversation.pointer(place), message);
    }
}

/// Finds whether anyone spoke between two places, without going through all that lies between.
struct Interruptions<'c, 'j> {
    conversation: &'c Conversation<'j>,
    /// The indexes of what was said by anyone but the assistant.
    by_others: Vec<usize>,
}

impl<'c, 'j> Interruptions<'c, 'j> {
    fn of(conversation: &'c Conversation<'j>) -> Self {
        let said = conversation.said.iter().enumerate();
        let by_others = said.filter(|(_, said)| said.speaker != Speaker::Assistant);
        Self {
            conversation,
            by_others: by_others.map(|(index, _)| index).collect(),
        }
    }

    fn lie_between(&self, call: &Call<Reader>, result: &ToolResult<Reader>) -> bool {
        let said = &self.conversation.said;
        let next = said.partition_point(|said| said.turn <= call.turn);
        let next = match call.due {
            Due::BeforeAnyoneSpeaks => Some(next),
            _ => self
                .by_others
                .get(self.by_others.partition_point(|&at| at < next))
                .copied(),
        };
        next.and_then(|next| said.get(next))
            .is_some_and(|said| said.place < result.place)
    }
}

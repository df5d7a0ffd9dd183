//! The rows of agents' conversations.

use std::borrow::Cow;

use super::{AddRow, Cell, Heading, Type};
use crate::json::{self, Layout, Reader};
use crate::recall::{Conversation, Form, Payload, ToolUse, first_citations, split_footer};

pub(super) const CONVERSATIONS: &[Heading] = &[
    ("conversation", Type::Text),
    ("form", Type::Text),
    ("status", Type::Text),
    ("question", Type::Text),
    ("answer", Type::Text),
    ("found", Type::Boolean),
    ("uncertainty", Type::Float),
    ("calls", Type::Integer),
    ("errors", Type::Integer),
    ("memories", Type::Integer),
    ("column", Type::Integer),
];

pub(super) const CALLS: &[Heading] = &[
    ("conversation", Type::Text),
    ("tool", Type::Text),
    ("call_id", Type::Text),
    ("arguments", Type::Text),
    ("answered", Type::Boolean),
    ("is_error", Type::Boolean),
    ("output_bytes", Type::Integer),
    ("column", Type::Integer),
];

/// Adds the conversation's row. It starts at `column` of its line. If `tools` is given, only their
/// outputs count as memory.
pub fn add_conversation(
    conversation: &Conversation,
    column: u64,
    tools: Option<&[String]>,
    add: AddRow,
) {
    const READ: &str = "this text was read before";
    let final_text = conversation.final_text().expect(READ);
    let (answer, footer) = final_text.as_deref().map(split_footer).unzip();
    let footer = footer.flatten().unwrap_or_default();
    let status = match (conversation.failed_reason(), &answer) {
        (Some(_), _) => "failed",
        (None, Some(_)) if conversation.goes_on_after_answer() => "continued",
        (None, Some(_)) => "answered",
        (None, None) => "unfinished",
    };
    let errors = conversation.tool_uses().filter(ToolUse::is_failed_call);
    add(&[
        conversation.id().into(),
        conversation.form().map(Form::name).into(),
        status.into(),
        conversation.question().expect(READ).map(Cow::from).into(),
        answer.into(),
        footer.found.into(),
        footer.uncertainty.into(),
        Cell::count(conversation.calls.len()),
        Cell::count(errors.count()),
        Cell::count(first_citations(conversation.retrieved(tools)).count()),
        Cell::Integer(column),
    ]);
}

/// Adds a row for each of the conversation's tool calls.
pub fn add_calls(conversation: &Conversation, column: u64, add: AddRow) {
    for used in conversation.tool_uses() {
        let Some(call) = used.call else { continue };
        let output = used.result.map(|result| &result.output);
        add(&[
            conversation.id().into(),
            used.name().into(),
            used.id().into(),
            as_json(&call.arguments).into(),
            // What was not read may be the result.
            (output.is_some() || conversation.is_whole())
                .then_some(output.is_some())
                .into(),
            output.and_then(|output| output.is_error).into(),
            output.map(|output| Cell::count(output.size())).into(),
            Cell::Integer(column),
        ]);
    }
}

/// Text that is not JSON becomes a JSON string, so that the whole column can be parsed.
fn as_json<'p>(arguments: &'p Payload<Reader>) -> Option<Cow<'p, str>> {
    match arguments {
        Payload::Prose(text) => Some(
            json::write(Layout::Compact, |out| out.string(text))
                .0
                .into(),
        ),
        other => other.json().map(Cow::Borrowed),
    }
}

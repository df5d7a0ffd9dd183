//! Text that a coding agent's own program sends in the user's name, such as the project's instructions.

use crate::diagnostic::Result;
use crate::json::Cursor;
use crate::recall::builder::Builder;
use crate::recall::conversation::Speaker;
use crate::recall::node::Object;

/// How such text opens, in Codex and in Claude Code.
const OPENINGS: [&str; 10] = [
    "# AGENTS.md instructions",
    "<environment_context>",
    "<user_instructions>",
    "<permissions instructions>",
    "<turn_aborted>",
    "<system-reminder>",
    "<task-notification>",
    "<command-name>",
    "<command-message>",
    "<local-command-",
];

/// Reads a log's message. What the user did not type counts as the system's, so that it is not taken
/// for the question. With `is_injected`, the log itself says so of the whole message.
pub(super) fn message<C: Cursor>(
    builder: &mut Builder<C>,
    message: Object<C>,
    is_injected: bool,
) -> Result<()> {
    let first = builder.conversation.said.len();
    super::message(builder, message)?;
    for said in &mut builder.conversation.said[first..] {
        if said.speaker == Speaker::User && (is_injected || opens_as_injected(&said.unescaped()?)) {
            said.speaker = Speaker::System;
        }
    }
    Ok(())
}

fn opens_as_injected(text: &str) -> bool {
    OPENINGS
        .iter()
        .any(|opening| text.trim_start().starts_with(opening))
}

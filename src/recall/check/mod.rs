//! Where an agent's own account and the record of its tools disagree.

mod calls;
mod grounding;
mod id_search;
mod invented;

use super::conversation::Conversation;
use super::footer::split_footer;
use super::output::{Unread, unread_outputs};
use crate::diagnostic::{Code, Diagnostics, quote};

/// Reports the faults of `conversation`, with paths relative to it. If `tools` is given, only the
/// outputs of those tools count as memory.
pub fn check(conversation: &Conversation, tools: Option<&[String]>, sink: &mut Diagnostics) {
    let answer = conversation
        .placed_final_text()
        .expect("this text was read before");
    let answer = answer
        .as_ref()
        .map(|(place, text)| (*place, split_footer(text)));
    let footer = answer.as_ref().and_then(|(_, (_, footer))| *footer);

    check_reading(conversation, sink);
    if let Some(reason) = conversation.failed_reason() {
        match reason {
            "" => sink.report(Code::RECALL_FAILED, "/status", "the recall failed"),
            _ => {
                let message = format_args!("the recall failed: {}", quote(reason));
                sink.report(Code::RECALL_FAILED, "/status", message);
            }
        }
    }
    calls::check_each(conversation, sink);
    // What was not read may be the very call or result that seems to be missing.
    let is_whole = conversation.is_whole();
    if is_whole {
        calls::check_pairing(conversation, sink);
        invented::check(conversation, sink);
    }
    report_unread_outputs(conversation, tools, footer.is_some(), sink);
    let Some((place, (answer, _))) = answer else {
        return;
    };
    if let Some(flaw) = footer.and_then(|footer| footer.flaw) {
        sink.report(Code::FOOTER_MALFORMED, conversation.pointer(place), flaw);
    }
    if is_whole {
        grounding::check(conversation, tools, (place, &answer), footer, sink);
    }
}

/// Reports what of a conversation could not be read: its messages, its parts and its outputs.
pub fn report_unread(
    conversation: &Conversation,
    tools: Option<&[String]>,
    sink: &mut Diagnostics,
) {
    check_reading(conversation, sink);
    report_unread_outputs(conversation, tools, conversation.footer().is_some(), sink);
}

fn check_reading(conversation: &Conversation, sink: &mut Diagnostics) {
    if conversation.skeleton.messages == 0 && conversation.skeleton.unread.is_empty() {
        let message = "the conversation has no messages, so nothing was checked";
        sink.report(Code::RECORD_EMPTY, "", message);
    }
    report_unread_parts(conversation, sink);
}

/// Reports the messages and parts that were dropped although they may matter.
pub fn report_unread_parts(conversation: &Conversation, sink: &mut Diagnostics) {
    for (pointer, reason) in conversation.unread_parts() {
        sink.report(Code::PART_UNREAD, pointer, reason);
    }
}

fn report_unread_outputs(
    conversation: &Conversation,
    tools: Option<&[String]>,
    has_footer: bool,
    sink: &mut Diagnostics,
) {
    let results = conversation.memory_results(tools);
    let outputs = results.map(|(used, result)| ((used, result.place), result.output.retrieved()));
    for ((used, place), Unread { id, reason }) in
        unread_outputs(outputs, has_footer || tools.is_some())
    {
        let message = format_args!(
            "the output{} holds {} {reason}",
            label(used.id(), used.name()),
            quote(id)
        );
        sink.report(Code::OUTPUT_NOT_JSON, conversation.pointer(place), message);
    }
}

/// Whichever of its id and tool a call or result has, each after a space.
fn label(id: Option<&str>, name: &str) -> String {
    let id = id.map(|id| format!(" {}", quote(id)));
    let tool = (!name.is_empty()).then(|| format!(" of {}", quote(name)));
    id.into_iter().chain(tool).collect()
}

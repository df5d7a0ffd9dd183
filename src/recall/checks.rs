//! Where an agent's own account and the record of its tools disagree.

use foldhash::HashSet;

use super::conversation::Conversation;
use super::footer::split_footer;
use super::found::{Found, Unread};
use super::ids::named_ids;
use super::seen::remove_seen;
use super::trace::{Entry, counts};
use crate::diagnostic::{Code, Diagnostics, quote};

/// Reports the faults of `conversation`, with paths relative to it. If `tools` is given, only the
/// outputs of those tools count as memory.
pub fn check(conversation: &Conversation, tools: Option<&[String]>, sink: &mut Diagnostics) {
    check_pairing(conversation, sink);
    check_outputs(conversation, tools, sink);
    check_answer(conversation, tools, sink);
}

fn check_pairing(conversation: &Conversation, sink: &mut Diagnostics) {
    let last_turn = conversation.last_turn();
    for entry in &conversation.trace.entries {
        match (entry.called_at, &entry.result) {
            (Some(place), None) if Some(place.message) < last_turn => {
                let message = format_args!("the call{} never got a result", label(entry));
                sink.report(Code::CALL_UNANSWERED, place, message);
            }
            (None, Some((place, _))) => {
                let message = format_args!("the result{} answers no open call", label(entry));
                sink.report(Code::OUTPUT_UNPAIRED, place, message);
            }
            _ => {}
        }
    }
}

/// Reports each output that could not be read.
pub fn check_outputs(
    conversation: &Conversation,
    tools: Option<&[String]>,
    sink: &mut Diagnostics,
) {
    for entry in &conversation.trace.entries {
        if let Some((place, output)) = &entry.result
            && counts(&entry.name, tools)
            && let Some(Unread { id, reason }) = output.found.unread()
        {
            let message = format_args!("the output{} holds {} {reason}", label(entry), quote(id));
            sink.report(Code::OUTPUT_NOT_JSON, place, message);
        }
    }
}

/// Whichever of its id and tool an entry has, each after a space.
fn label(entry: &Entry<&str>) -> String {
    let id = entry.call_id.iter().map(|id| format!(" {}", quote(id)));
    let tool = (!entry.name.is_empty()).then(|| format!(" of {}", quote(&entry.name)));
    id.chain(tool).collect()
}

fn check_answer(conversation: &Conversation, tools: Option<&[String]>, sink: &mut Diagnostics) {
    let Some((place, text)) = conversation.final_text() else {
        return;
    };
    let (answer, footer) = split_footer(&text);
    let found = || conversation.trace.found(tools);
    if let Some(flaw) = footer.and_then(|footer| footer.flaw) {
        sink.report(Code::FOOTER_MALFORMED, place, flaw);
    }
    if footer.is_some_and(|footer| footer.found == Some(true)) && found().all(Found::is_empty) {
        let message = "the footer says `found: true`, but no tool returned a row, hit or element";
        sink.report(Code::FOUND_WITHOUT_RETRIEVAL, place, message);
    }

    // Without a sign of KIP, `A-1` is more likely a road or a steak sauce.
    let uses_kip = footer.is_some()
        || conversation
            .trace
            .found(None)
            .any(|found| found.has_envelope);
    if !uses_kip {
        return;
    }
    let mut unseen: HashSet<&str> = named_ids(&answer).collect();
    if unseen.is_empty() {
        return;
    }
    remove_seen(&mut unseen, conversation, tools);
    for id in named_ids(&answer).filter(|id| unseen.remove(id)) {
        let message = format_args!("the answer names {}, which nothing retrieved", quote(id));
        sink.report(Code::CITED_NOT_RETRIEVED, place, message);
    }
}

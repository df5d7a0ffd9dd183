//! Whether a KIP memory returned what the answer says that it did.

use std::fmt::Arguments;

use foldhash::HashSet;

use crate::diagnostic::{Code, Diagnostics, quote};
use crate::json::Reader;
use crate::kip::{self, Columns, Command};
use crate::recall::arguments::commands_in_arguments;
use crate::recall::conversation::{Call, Conversation, Speaker};
use crate::recall::footer::Footer;
use crate::recall::ids::{EntityKind, named_ids};
use crate::recall::output::{Retrieved, Worth};
use crate::recall::place::Place;

pub(super) fn check(
    conversation: &Conversation,
    tools: Option<&[String]>,
    (place, answer): (Place, &str),
    footer: Option<Footer>,
    sink: &mut Diagnostics,
) {
    let pointer = conversation.pointer(place);
    let mut report = |code, message: Arguments| match conversation.skeleton.starts_late {
        true => sink.count_unconfirmed(),
        false => sink.report(code, &pointer, message),
    };
    let mut results = conversation.memory_results(tools);
    if footer.is_some_and(|footer| footer.found == Some(true))
        && !results.any(|(used, result)| found_something(used.call, result.output.retrieved()))
    {
        let profile = match conversation.has_counterparty() {
            true => "; the answer may rest on the counterparty's profile, which is not stored",
            false => "",
        };
        let message = format_args!(
            "the footer says `found: true`, but no tool returned a row, hit or element{profile}"
        );
        report(Code::FOUND_WITHOUT_RETRIEVAL, message);
    }

    // Without a sign of KIP, `A-1` is more likely a road or a steak sauce. Brain writes a packet
    // itself, from more than it stores.
    let mut outputs = conversation
        .results
        .iter()
        .map(|result| result.output.retrieved());
    let uses_kip = footer.is_some() || outputs.any(Retrieved::has_envelope);
    if !uses_kip || conversation.skeleton.packet.is_some() {
        return;
    }
    let mut unseen: HashSet<&str> = named_ids(answer).collect();
    remove_seen(&mut unseen, conversation, tools);
    let is_concept = |id: &&str| EntityKind::of(id) == Some(EntityKind::Concept);
    if let Some(id) = named_ids(answer)
        .filter(is_concept)
        .find(|id| unseen.contains(id))
        && conversation.has_counterparty()
    {
        unseen.remove(id);
    }
    for id in named_ids(answer).filter(|id| unseen.remove(id)) {
        let message = format_args!("the answer names {}, which nothing retrieved", quote(id));
        report(Code::CITED_NOT_RETRIEVED, message);
    }
}

/// Whether an output holds a memory. What LIST and DESCRIBE give is the schema, and a count of 0
/// is nothing, though a value of 0 is something.
fn found_something(call: Option<&Call<Reader>>, retrieved: &Retrieved) -> bool {
    if retrieved.is_empty() {
        return false;
    }
    let commands = call.map(commands_in_arguments).unwrap_or_default();
    let commands: Vec<_> = commands
        .into_iter()
        .map(|command| kip::classify(&command).ok())
        .collect();
    retrieved.rows().any(
        |(operation, worth)| match commands.get(operation).copied().flatten() {
            Some(Command::List | Command::Describe) => false,
            Some(Command::Find(find)) if find.columns == Columns::Values => true,
            _ => worth == Worth::Something,
        },
    )
}

/// Removes from `ids` those that stand in a successful output, or in what a user or the system said.
fn remove_seen(ids: &mut HashSet<&str>, conversation: &Conversation, tools: Option<&[String]>) {
    let outputs = || {
        conversation
            .memory_results(tools)
            .map(|(_, result)| &result.output)
    };
    // Nearly every id that an answer names is an element or behind a belief, and those are known.
    for id in outputs().flat_map(|output| output.retrieved().ids()) {
        if ids.is_empty() {
            return;
        }
        ids.remove(id);
    }
    if ids.is_empty() {
        return;
    }
    let mut remove = |id: &str| {
        ids.remove(id);
    };
    outputs().for_each(|output| output.mentions().ids().for_each(&mut remove));
    let said = conversation
        .said
        .iter()
        .filter(|said| said.speaker != Speaker::Assistant);
    let shown = conversation.shown.iter().map(|(_, shown)| shown);
    for text in said.map(|said| &said.text).chain(shown) {
        text.named_ids().iter().for_each(|id| remove(id));
    }
}

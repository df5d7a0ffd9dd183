//! The checks on a decision's attachments, and across its testimonies.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::check_testimony;
use super::pointers::{Docket, Heard, check_pointers};
use crate::diagnostic::{Code, Diagnostics, Result, quote};
use crate::witness::ids::WitnessId;
use crate::witness::model::{Attachment, Decision, Testimony};

/// How to get a decision with all its testimonies.
pub const HOW_TO_GET: &str = "download the decision with ?detail=full_with_attachments";

/// Reports all that is wrong with `decision`.
///
/// `listed` names the attachments that the API listed beside it.
pub fn check_decision(decision: &Decision, listed: &[Cow<str>], sink: &mut Diagnostics) {
    let attached = distinct_attachments(decision, sink);
    let testimonies: Vec<_> = attached.iter().map(|(.., a)| a.testimony()).collect();
    let mut docket = Docket::default();
    for ((index, witness, attachment), testimony) in attached.iter().zip(&testimonies) {
        let heard = sink.within(format_args!("/attachments/{index}"), |sink| {
            check_attached(witness, attachment, testimony, *index, sink)
        });
        docket.add(witness.clone(), heard);
    }
    for witness in listed
        .iter()
        .filter_map(|name| WitnessId::of_attachment(name))
    {
        if !docket.has(&witness) {
            omitted(&witness, "/attachments", sink);
            docket.add(witness, None);
        }
    }
    check_ids_across(&docket, sink);
    check_pointers(decision, &mut docket, sink);
}

/// The attachments that are named as testimonies, without those that repeat a name.
fn distinct_attachments<'d>(
    decision: &'d Decision<'d>,
    sink: &mut Diagnostics,
) -> Vec<(usize, WitnessId<'static>, &'d Attachment<'d>)> {
    let mut names = HashSet::default();
    let mut testimonies = Vec::new();
    for (index, attachment) in decision.attachments.0.known_items() {
        match attachment.name.known() {
            Some(name) if !names.insert(name) => {
                let message = format_args!("an earlier attachment is also named {}", quote(name));
                let path = format_args!("/attachments/{index}/name");
                sink.report(Code::DUPLICATE_ATTACHMENT, path, message);
            }
            _ => testimonies.extend(attachment.witness().map(|id| (index, id, attachment))),
        }
    }
    testimonies
}

/// Checks one witness's attachment. Paths are relative to it.
fn check_attached<'a>(
    witness: &WitnessId,
    attachment: &Attachment,
    testimony: &'a Option<Result<Testimony<'a>>>,
    index: usize,
    sink: &mut Diagnostics,
) -> Option<Heard<'a>> {
    let testimony = match testimony {
        Some(Ok(testimony)) => testimony,
        Some(Err(fault)) => {
            sink.add((**fault).clone());
            return None;
        }
        None if attachment.content.is_none() => {
            omitted(witness, "", sink);
            return None;
        }
        None => {
            let message =
                format_args!("the testimony of {witness} is redacted, and was not checked");
            sink.report_unchecked(Code::TESTIMONY_REDACTED, "/content", message);
            return None;
        }
    };
    if let Some(id) = testimony.witness.known().and_then(|inner| inner.id.known())
        && id != witness
    {
        let message =
            format_args!("the attachment is named for {witness}, but its witness is {id}");
        sink.report(Code::WITNESS_MISMATCH, "/content/witness/id", message);
    }
    let ledger = sink.within("/content", |sink| check_testimony(testimony, sink));
    let name = witness.attachment_name();
    if attachment
        .name
        .known()
        .is_some_and(|spelled| *spelled != name)
    {
        let message = format_args!("Agora looks for this testimony under the name {name}");
        sink.report(Code::WITNESS_MISMATCH, "/name", message);
    }
    Some(Heard::new(index, ledger))
}

fn omitted(witness: &WitnessId, path: &str, sink: &mut Diagnostics) {
    let message = format_args!("the testimony of {witness} was left out: {HOW_TO_GET}");
    sink.report_unchecked(Code::TESTIMONY_OMITTED, path, message);
}

fn check_ids_across(docket: &Docket, sink: &mut Diagnostics) {
    let mut askers = HashMap::default();
    askers.reserve(
        docket
            .heard()
            .map(|(_, heard)| heard.ledger.by_id.len())
            .sum(),
    );
    for (witness, heard) in docket.heard() {
        for same_id in heard.ledger.by_id.chunk_by(|a, b| a.0 == b.0) {
            let (id, index) = same_id[0];
            let first = *askers.entry(id).or_insert(witness);
            if first != witness {
                let message = format_args!("id {id} is also that of a question to {first}");
                sink.report(Code::DUPLICATE_ID, heard.path_of(index), message);
            }
        }
    }
}

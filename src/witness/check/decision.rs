//! The checks on a decision's attachments, and across its testimonies.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::check_testimony;
use super::pointers::{Docket, Heard, check_pointers};
use crate::diagnostic::{Code, Fault, Result, quote};
use crate::witness::ids::WitnessId;
use crate::witness::model::{Attachment, Decision, Testimony};

/// How to get a decision with all its testimonies.
pub const HOW_TO_GET: &str = "download the decision with ?detail=full_with_attachments";

/// Adds all that is wrong with `decision` to `faults`.
///
/// `listed` names the attachments that the API listed beside it.
pub fn check_decision(decision: &Decision, listed: &[Cow<str>], faults: &mut Vec<Fault>) {
    let attached = distinct_attachments(decision, faults);
    let testimonies: Vec<_> = attached.iter().map(|(.., a)| a.testimony()).collect();
    let mut docket = Docket::default();
    for ((index, witness, attachment), testimony) in attached.iter().zip(&testimonies) {
        let first = faults.len();
        let heard = check_attached(witness, attachment, testimony, *index, faults);
        for fault in &mut faults[first..] {
            fault.path = format!("/attachments/{index}{}", fault.path);
        }
        docket.add(witness.clone(), heard);
    }
    for witness in listed
        .iter()
        .filter_map(|name| WitnessId::of_attachment(name))
    {
        if !docket.has(&witness) {
            faults.push(omitted(&witness, "/attachments"));
            docket.add(witness, None);
        }
    }
    check_ids_across(&docket, faults);
    check_pointers(decision, &mut docket, faults);
}

/// The attachments that are named as testimonies, without those that repeat a name.
fn distinct_attachments<'d>(
    decision: &'d Decision<'d>,
    faults: &mut Vec<Fault>,
) -> Vec<(usize, WitnessId<'static>, &'d Attachment<'d>)> {
    let mut names = HashSet::default();
    let mut testimonies = Vec::new();
    for (index, attachment) in decision.attachments.0.known_items() {
        match attachment.name.known() {
            Some(name) if !names.insert(name) => {
                let message = format_args!("an earlier attachment is also named {}", quote(name));
                let path = format_args!("/attachments/{index}/name");
                faults.push(Fault::new(Code::DuplicateAttachment, path, message));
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
    faults: &mut Vec<Fault>,
) -> Option<Heard<'a>> {
    let testimony = match testimony {
        Some(Ok(testimony)) => testimony,
        Some(Err(fault)) => {
            faults.push(Fault::clone(fault));
            return None;
        }
        None if attachment.content.is_none() => {
            faults.push(omitted(witness, ""));
            return None;
        }
        None => {
            let message =
                format_args!("the testimony of {witness} is redacted, and was not checked");
            faults.push(Fault::new(Code::TestimonyRedacted, "/content", message));
            return None;
        }
    };
    let first = faults.len();
    if let Some(id) = testimony.witness.known().and_then(|inner| inner.id.known())
        && id != witness
    {
        let message =
            format_args!("the attachment is named for {witness}, but its witness is {id}");
        faults.push(Fault::new(Code::WitnessMismatch, "/witness/id", message));
    }
    let ledger = check_testimony(testimony, faults);
    for fault in &mut faults[first..] {
        fault.path.insert_str(0, "/content");
    }
    let name = witness.attachment_name();
    if attachment
        .name
        .known()
        .is_some_and(|spelled| *spelled != name)
    {
        let message = format_args!("Agora looks for this testimony under the name {name}");
        faults.push(Fault::new(Code::WitnessMismatch, "/name", message));
    }
    Some(Heard::new(index, ledger))
}

fn omitted(witness: &WitnessId, path: &str) -> Fault {
    let message = format_args!("the testimony of {witness} was left out: {HOW_TO_GET}");
    Fault::new(Code::TestimonyOmitted, path, message)
}

fn check_ids_across(docket: &Docket, faults: &mut Vec<Fault>) {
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
                faults.push(Fault::new(Code::DuplicateId, heard.path_of(index), message));
            }
        }
    }
}

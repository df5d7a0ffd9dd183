//! The checks on a decision as a whole, on its attachments, and across its testimonies.

use foldhash::{HashMap, HashSet};

use super::check_testimony;
use super::council::check_council;
use super::pointers::{check_pointers, path_of};
use crate::diagnostic::{Code, Diagnostics, quote};
use crate::schema::{Field, Redactions};
use crate::witness::ids::WitnessId;
use crate::witness::index::{Attached, DecisionIndex, Nth, QuestionIndex};
use crate::witness::model::{CouncilRound, Decision, Omissions};

/// How to get a decision with all its testimonies.
pub const HOW_TO_GET: &str = "download the decision with ?detail=full_with_attachments";

/// Reports all that is wrong with `decision`, of which its download left out `omissions`.
pub fn check_decision(decision: &Decision, omissions: &Omissions, sink: &mut Diagnostics) {
    let attached = Attached::read_all(decision);
    let index = DecisionIndex::new(decision, &attached, omissions);
    check_wholeness(decision, omissions, sink);
    check_names(decision, sink);
    let mut indexed = index.witnesses.iter();
    for attached in &attached {
        let witness = attached.is_chosen.then(|| indexed.next()).flatten();
        let questions = witness.and_then(|witness| witness.questions.as_ref().ok());
        sink.within(format_args!("/attachments/{}", attached.index), |sink| {
            check_attached(attached, questions, sink);
        });
    }
    for only_listed in indexed {
        report_omitted(&only_listed.id, "/attachments", sink);
    }
    let ids_are_distinct = check_ids_across(&index, sink);
    check_pointers(&index, omissions, ids_are_distinct, sink);
    let skipped_rule = check_council(&index, omissions, sink);
    report_redactions(decision, skipped_rule, sink);
}

/// Says once that redactions outside the attachments were in the way, if they were.
fn report_redactions(decision: &Decision, skipped_rule: bool, sink: &mut Diagnostics) {
    let rounds = &decision.rounds;
    let path = match rounds.items().iter().position(is_partly_redacted) {
        Some(first) => format!("/rounds/{first}"),
        None if matches!(rounds, Field::Redacted(_)) => "/rounds".to_owned(),
        None if skipped_rule => String::new(),
        None => return,
    };
    let message = "part of the decision is redacted, and was not checked";
    sink.report(Code::TESTIMONY_REDACTED, path, message);
}

fn is_partly_redacted(round: &Field<CouncilRound>) -> bool {
    let mut redactions = Redactions::default();
    if let Some(round) = redactions.need(round) {
        for pointer in redactions
            .need(&round.witness_questions.0)
            .into_iter()
            .flatten()
        {
            if let Some(pointer) = redactions.need(pointer) {
                redactions.need(&round.number);
                redactions.need(&pointer.seat);
                redactions.need(&pointer.witness);
                pointer.id.as_ref().map(|id| redactions.need(id));
                pointer.at().map_or_else(|gap| redactions.note(gap), drop);
            }
        }
    }
    redactions.any()
}

/// Reports a decision that lacks some or all of its rounds.
pub fn check_wholeness(decision: &Decision, omissions: &Omissions, sink: &mut Diagnostics) {
    if omissions.is_narrowed {
        let message = format_args!("this is one round or one attachment alone: {HOW_TO_GET}");
        sink.report(Code::TESTIMONY_OMITTED, "", message);
    } else if decision.is_finished() && decision.rounds.known().is_some_and(Vec::is_empty) {
        let message = "the decision has a result, but no rounds";
        sink.report(Code::RECORD_EMPTY, "/rounds", message);
    }
}

fn check_names(decision: &Decision, sink: &mut Diagnostics) {
    let mut names = HashSet::default();
    for (index, attachment) in decision.attachments.0.known_items() {
        if let Some(name) = attachment.name.known().filter(|&name| !names.insert(name)) {
            let message = format_args!("an earlier attachment is also named {}", quote(name));
            let path = format_args!("/attachments/{index}/name");
            sink.report(Code::DUPLICATE_ATTACHMENT, path, message);
        }
    }
}

/// Checks one attachment. Its `questions` are indexed already, unless it is a stray copy.
fn check_attached(attached: &Attached, questions: Option<&QuestionIndex>, sink: &mut Diagnostics) {
    sink.within("/content", |sink| {
        attached
            .faults
            .iter()
            .cloned()
            .for_each(|fault| sink.add(fault));
    });
    let testimony = match (&attached.testimony, &attached.witness) {
        (Ok(testimony), _) => testimony,
        (Err(Code::TESTIMONY_OMITTED), Some(witness)) => return report_omitted(witness, "", sink),
        (Err(Code::TESTIMONY_REDACTED), Some(witness)) => {
            let message =
                format_args!("the testimony of {witness} is redacted, and was not checked");
            return sink.report(Code::TESTIMONY_REDACTED, "/content", message);
        }
        _ => return,
    };
    let own_id = testimony.witness.known().and_then(|inner| inner.id.known());
    if let Some((witness, id)) = attached
        .witness
        .as_ref()
        .zip(own_id)
        .filter(|(a, b)| a != b)
    {
        let message =
            format_args!("the attachment is named for {witness}, but its witness is {id}");
        sink.report(Code::WITNESS_MISMATCH, "/content/witness/id", message);
    }
    sink.within("/content", |sink| match questions {
        Some(questions) => check_testimony(questions, sink),
        None => check_testimony(&QuestionIndex::new(testimony), sink),
    });
    let due = attached.witness.as_ref().or(own_id);
    let name = attached.attachment.name.known();
    if name.is_some_and(|name| !due.is_some_and(|due| due.is_named_by(name))) {
        let due = due.map_or("witness-ID.json".to_owned(), WitnessId::attachment_name);
        let message = format_args!("Agora looks for this testimony under the name {due}");
        sink.report(Code::WITNESS_MISMATCH, "/name", message);
    }
}

fn report_omitted(witness: &WitnessId, path: &str, sink: &mut Diagnostics) {
    let message = format_args!("the testimony of {witness} was left out: {HOW_TO_GET}");
    sink.report(Code::TESTIMONY_OMITTED, path, message);
}

/// Tells whether no two questions of the decision share an id.
fn check_ids_across(index: &DecisionIndex, sink: &mut Diagnostics) -> bool {
    let (mut askers, mut are_distinct) = (HashMap::<_, Nth>::default(), true);
    for (nth, witness) in index.witnesses.iter().enumerate() {
        let Ok(questions) = &witness.questions else {
            continue;
        };
        let is_last = nth + 1 == index.witnesses.len();
        askers.reserve(if is_last { 0 } else { questions.by_id.len() });
        for same_id in questions.by_id.chunk_by(|a, b| a.0 == b.0) {
            let (id, mention) = same_id[0];
            if let Some(first) = askers.get(&id) {
                let first = &index.witnesses[first.get()].id;
                let message = format_args!("id {id} is also that of a question to {first}");
                sink.report(
                    Code::DUPLICATE_ID,
                    path_of(witness, questions, mention.get()),
                    message,
                );
                are_distinct = false;
            } else if !is_last {
                askers.insert(id, Nth::new(nth));
            }
        }
        are_distinct &= !questions.has_duplicate_id;
    }
    are_distinct
}

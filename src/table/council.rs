//! The rows of decisions and testimonies.

use std::borrow::Cow;
use std::fmt::Display;

use foldhash::HashSet;

use super::{AddRow, Cell, Heading, Type};
use crate::diagnostic::{Code, Diagnostics, Fault};
use crate::json::{self, Members, Text};
use crate::schema::{Field, Gap, List, Load, Timestamp, Word};
use crate::witness::check::{check_pointers, check_testimony, check_wholeness};
use crate::witness::index::{
    Attached, DecisionIndex, QuestionIndex, Resolved, Unlisted, resolve_decision, resolve_testimony,
};
use crate::witness::model::{
    AgoraExchange, Asked, Decision, Omissions, Testimony, TestimonyRecord, WitnessQuestion,
};

pub(super) const DECISIONS: &[Heading] = &[
    ("decision", Type::Text),
    ("created_at", Type::Time),
    ("title", Type::Text),
    ("category", Type::Text),
    ("outcome", Type::Text),
    ("vote_tally", Type::Text),
    ("standing", Type::Text),
    ("rounds", Type::Integer),
    ("witnesses", Type::Integer),
    ("questions", Type::Integer),
];

pub(super) const VOTES: &[Heading] = &[
    ("decision", Type::Text),
    ("round", Type::Integer),
    ("round_type", Type::Text),
    ("seat", Type::Text),
    ("vote", Type::Text),
    ("position", Type::Text),
];

pub(super) const QUESTIONS: &[Heading] = &[
    ("decision", Type::Text),
    ("round", Type::Integer),
    ("seat", Type::Text),
    ("witness", Type::Text),
    ("id", Type::Integer),
    ("question", Type::Text),
    ("answer", Type::Text),
    ("late", Type::Texts),
    ("why", Type::Text),
    ("sent_at", Type::Time),
    ("answered_at", Type::Time),
    ("unresolved", Type::Text),
];

/// Adds the decision's row. Its time and standing are those of the log entry around it.
pub fn add_decision(
    decision: &Decision,
    omissions: &Omissions,
    log_entry: Option<&Members>,
    add: AddRow,
    sink: &mut Diagnostics,
) {
    let created_at = beside::<Timestamp>(log_entry, "created_at", sink);
    let standing = beside::<Text>(log_entry, "standing", sink);
    // A download of one round does not tell what the others hold.
    let rounds = decision.rounds.known().filter(|_| !omissions.is_narrowed);
    let pointers = rounds.and_then(|_| all_pointers(decision));
    let witnesses = pointers.as_ref().and_then(|pointers| {
        let named = pointers
            .iter()
            .map(|pointer| pointer.known()?.witness.known());
        named.collect::<Option<HashSet<_>>>()
    });
    add(&[
        text(&decision.id),
        created_at.and_then(|time| time.known().copied()).into(),
        text(&decision.title),
        decision.category.as_ref().map(word).into(),
        decision.outcome.as_ref().map(word).into(),
        decision.vote_tally.as_ref().map(text).into(),
        standing.as_ref().map(text).into(),
        rounds.map(|all| Cell::count(all.len())).into(),
        witnesses.map(|all| Cell::count(all.len())).into(),
        pointers.map(|all| Cell::count(all.len())).into(),
    ]);
}

/// The value that the log entry around a decision has under `key`. Reports one that is wrong.
fn beside<'j, T: Load<'j>>(
    log_entry: Option<&Members<'j>>,
    key: &str,
    sink: &mut Diagnostics,
) -> Option<Field<T>> {
    let read = json::read(log_entry?.get(key)?, Field::load);
    read.inspect_err(|fault| {
        sink.report(
            Code::SCHEMA,
            "",
            format_args!("in the entry's `{key}`, {}", fault.message),
        );
    })
    .ok()
}

/// The pointers of every round, unless some may be hidden.
fn all_pointers<'d, 'j>(decision: &'d Decision<'j>) -> Option<Vec<&'d Field<WitnessQuestion<'j>>>> {
    let mut pointers = Vec::new();
    for round in decision.rounds.known()? {
        pointers.extend(round.known()?.witness_questions.0.known()?);
    }
    Some(pointers)
}

/// Adds a row for each response of each round, and reports those that are absent or redacted.
pub fn add_votes(decision: &Decision, omissions: &Omissions, add: AddRow, sink: &mut Diagnostics) {
    check_wholeness(decision, omissions, sink);
    let id = text(&decision.id);
    report_redacted(&decision.rounds, "/rounds", sink);
    for (index, round) in decision.rounds.known_items() {
        let path = format_args!("/rounds/{index}/responses");
        report_redacted(&round.responses, path, sink);
        for (_, response) in round.responses.known_items() {
            add(&[
                id.borrowed(),
                round.number.known().copied().into(),
                word(&round.round_type),
                Cell::text(&response.role, |seat| seat.name()),
                response.vote.as_ref().map(word).into(),
                text(&response.position),
            ]);
        }
    }
}

/// Adds a row for each pointer, and reports whatever keeps a question from having one.
pub fn add_questions_of_decision(
    decision: &Decision,
    omissions: &Omissions,
    add: AddRow,
    sink: &mut Diagnostics,
) {
    let (id, attached) = (text(&decision.id), Attached::read_all(decision));
    for attached in &attached {
        for fault in &attached.faults {
            let path = format_args!("/attachments/{}/content", attached.index);
            sink.within(path, |sink| sink.add(fault.clone()));
        }
    }
    report_redacted(&decision.rounds, "/rounds", sink);
    for (index, round) in decision.rounds.known_items() {
        let path = format_args!("/rounds/{index}/witness_questions");
        report_if_redacted(&round.witness_questions.0, path, sink);
    }
    check_wholeness(decision, omissions, sink);
    let index = DecisionIndex::new(decision, &attached, omissions);
    for witness in &index.witnesses {
        if let (Ok(questions), Some(at)) = (&witness.questions, witness.attachment) {
            sink.within(format_args!("/attachments/{at}/content"), |sink| {
                report_hidden_questions(questions, sink)
            });
        }
    }
    report_only(&[Code::QUESTION_UNLISTED], sink, |sink| {
        check_pointers(&index, omissions, false, sink)
    });
    let mut pointers = index.pointers.iter();
    let resolved = resolve_decision(&index, |question| {
        let questions = pointers
            .next()
            .and_then(|pointer| index.questions_of(pointer));
        let testimony = questions.map(|questions| questions.testimony);
        add_question(id.borrowed(), testimony, &question, add);
        Ok(())
    });
    resolved.expect("adding a row cannot fail");
}

/// Adds a row for each question, and reports what hides any others.
pub fn add_questions_of_testimony(testimony: &Testimony, add: AddRow, sink: &mut Diagnostics) {
    let questions = QuestionIndex::new(testimony);
    report_hidden_questions(&questions, sink);
    let resolved = resolve_testimony(&questions, |question| {
        add_question(Cell::Null, Some(testimony), &question, add);
        Ok(())
    });
    resolved.expect("adding a row cannot fail");
}

fn report_hidden_questions(questions: &QuestionIndex, sink: &mut Diagnostics) {
    let is_hidden_batch = |(_, how): &(_, _)| matches!(how, Unlisted::HiddenBatch);
    if questions.hides_questions() || questions.unlisted_turns.iter().any(is_hidden_batch) {
        let codes = [
            Code::BATCH_MALFORMED,
            Code::TESTIMONY_REDACTED,
            Code::TURN_UNLISTED,
        ];
        report_only(&codes, sink, |sink| check_testimony(questions, sink));
    }
}

/// Passes on those of the findings of `check` that have one of `codes`.
fn report_only(codes: &[Code], sink: &mut Diagnostics, check: impl FnOnce(&mut Diagnostics)) {
    check(&mut Diagnostics::new(&mut |fault: Fault| {
        if codes.contains(&fault.code) {
            sink.add(fault);
        }
    }));
}

fn add_question(decision: Cell, testimony: Option<&Testimony>, question: &Resolved, add: AddRow) {
    let exchange = testimony.and_then(|testimony| exchange_at(testimony, question.at?));
    let sent_at = exchange.and_then(|exchange| exchange.sent_at.known());
    let answered_at = exchange.and_then(|it| it.answer.as_ref()?.known()?.sent_at.known());
    let late = question.late.into_iter().flatten();
    let late = Vec::from_iter(late.filter_map(|message| match said(message) {
        Cell::Text(text) => Some(text),
        _ => None,
    }));
    add(&[
        decision,
        question.round.into(),
        question.seat.map(|seat| seat.name()).into(),
        question.witness.map(|witness| witness.as_str()).into(),
        question.id.map(u32::from).into(),
        question.text.map(|text| text.get()).into(),
        question.answer.map(said).into(),
        Cell::Texts(&late),
        (question.why.map(|why| Cell::text(why, |why| &*why.reason))).into(),
        sent_at.copied().into(),
        answered_at.copied().into(),
        question.unresolved.map(Code::name).into(),
    ]);
}

fn exchange_at<'t, 'j>(testimony: &'t Testimony<'j>, at: Asked) -> Option<&'t AgoraExchange<'j>> {
    match (testimony.record.known()?, at) {
        (TestimonyRecord::Exchanges(all), Asked::Message(index)) => all[index as usize].known(),
        _ => None,
    }
}

fn text<'a>(field: &'a Field<Text>) -> Cell<'a> {
    Cell::text(field, |text| *text)
}

fn said<'a>(field: &'a Field<Cow<str>>) -> Cell<'a> {
    Cell::text(field, |text| &**text)
}

fn word(field: &Field<impl Word>) -> Cell<'_> {
    Cell::text(field, |word| word.name())
}

/// Reports a list that would give rows, or each item of it, if a marker stands in its place.
fn report_redacted<T>(list: &List<T>, path: impl Display, sink: &mut Diagnostics) {
    report_if_redacted(list, &path, sink);
    for (index, item) in list.items().iter().enumerate() {
        report_if_redacted(item, format_args!("{path}/{index}"), sink);
    }
}

fn report_if_redacted<T>(part: &Field<T>, path: impl Display, sink: &mut Diagnostics) {
    if part.get().err() == Some(Gap::Redacted) {
        let message = "this part is redacted, so the table lacks its rows";
        sink.report(Code::TESTIMONY_REDACTED, path, message);
    }
}

//! The checks within one testimony.

use super::exchanges::check_exchanges;
use super::name_of;
use crate::diagnostic::{Code, Fault};
use crate::witness::batch::breaks::{self, Escapee};
use crate::witness::index::{Mention, QuestionIndex, Wording};
use crate::witness::model::{Asked, Testimony, TestimonyRecord};

/// Adds all that is wrong with `testimony` to `faults`, and gives the index that it built.
pub fn check_testimony<'a>(
    testimony: &'a Testimony<'a>,
    faults: &mut Vec<Fault>,
) -> QuestionIndex<'a> {
    let mut ledger = QuestionIndex::new(testimony);
    let witness = testimony.witness.known();
    if witness.is_some_and(|witness| witness.source.0.is_some()) {
        let message = "the record tells how the witness is reached";
        faults.push(Fault::new(Code::SourceLeaked, "/witness/source", message));
    }
    check_batches(&ledger, faults);
    for mention in &ledger.mentions {
        match mention.twin {
            Some(original) if mention.is_copy() => {
                check_copy(&ledger, mention, &ledger.mentions[original], faults);
            }
            _ => check_line_breaks(&ledger, mention, faults),
        }
    }
    check_ids(&ledger, faults);
    if let Some(TestimonyRecord::Exchanges(exchanges)) = testimony.record.known() {
        ledger.redacted |= check_exchanges(exchanges, &ledger, faults);
    }
    ledger.redacted |= witness.and_then(|witness| witness.id.known()).is_none();
    if ledger.redacted {
        let message = "part of the testimony is redacted, and was not checked";
        faults.push(Fault::new(Code::TestimonyRedacted, "", message));
    }
    ledger
}

fn check_batches(ledger: &QuestionIndex, faults: &mut Vec<Fault>) {
    let in_turns = matches!(
        ledger.testimony.record.known(),
        Some(TestimonyRecord::Conversation(_))
    );
    let mut previous_round = None;
    for batch in &ledger.batches {
        let mut report = |code, message: &dyn std::fmt::Display| {
            faults.push(Fault::new(
                code,
                ledger.path_to(Asked::Message(batch.index)),
                message,
            ));
        };
        match &batch.canonical {
            Ok(true) => {}
            Ok(false) => report(
                Code::BatchNotCanonical,
                &"the batch parses, but is not laid out as the Council writes one",
            ),
            Err(error) => {
                report(
                    Code::BatchMalformed,
                    &format_args!("the batch does not parse: {error}"),
                );
                continue;
            }
        }
        if in_turns && batch.answered == Some(false) {
            report(Code::AnswerMissing, &"no assistant turn follows the batch");
        }
        if let Some((round, previous)) = batch.round.zip(previous_round)
            && round < previous
        {
            report(
                Code::RoundOrder,
                &format_args!("round {round} follows round {previous}"),
            );
        }
        previous_round = batch.round.or(previous_round);
    }
}

fn check_line_breaks(ledger: &QuestionIndex, mention: &Mention, faults: &mut Vec<Fault>) {
    let Some(wording) = &mention.wording else {
        return;
    };
    let suspect = match wording {
        Wording::Quoted(quoted) => breaks::may_have_unquoted_break(quoted.span),
        Wording::Text(text) => text.escaped().is_none_or(breaks::may_spell_unquoted_break),
    };
    if !suspect {
        return;
    }
    let (code, follows) = match breaks::escapee(&wording.get()) {
        Some(Escapee::Markup) => (
            Code::ForgedLine,
            "a line that can pass for a heading or question",
        ),
        Some(Escapee::Text) => (Code::UnquotedText, "text that stands outside its quote"),
        None => return,
    };
    let name = name_of(mention);
    let message = format_args!("in {name}, a line break other than LF starts {follows}");
    faults.push(Fault::new(code, ledger.path_of(mention), message));
}

fn check_copy(ledger: &QuestionIndex, copy: &Mention, original: &Mention, faults: &mut Vec<Fault>) {
    let (code, problem) = if original.answered == Some(true) {
        (
            Code::AnsweredAndUnanswered,
            "is listed as unanswered, but was answered".to_owned(),
        )
    } else {
        let difference = original.differs_from(copy.seat, copy.round);
        match difference.or_else(|| (!original.same_text(copy)).then_some("text")) {
            Some(part) => (Code::QuestionMismatch, format!("has a different {part}")),
            None => return,
        }
    };
    let message = format_args!(
        "{} {problem} at {}",
        name_of(copy),
        ledger.path_of(original)
    );
    faults.push(Fault::new(code, ledger.path_of(copy), message));
}

fn check_ids(ledger: &QuestionIndex, faults: &mut Vec<Fault>) {
    for same_id in ledger.by_id.chunk_by(|a, b| a.0 == b.0) {
        let id = same_id[0].0;
        let mentions = same_id.iter().map(|&(_, index)| &ledger.mentions[index]);
        let mut questions = mentions.filter(|mention| !mention.is_copy());
        let Some(first) = questions.next() else {
            continue;
        };
        for other in questions {
            let message = format_args!(
                "id {id} is also that of the question at {}",
                ledger.path_of(first)
            );
            faults.push(Fault::new(
                Code::DuplicateId,
                ledger.path_of(other),
                message,
            ));
        }
    }
}

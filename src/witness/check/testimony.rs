//! The checks within one testimony.

use super::exchanges::check_exchanges;
use super::name_of;
use crate::diagnostic::{Code, Diagnostics};
use crate::witness::batch::breaks::{self, Escapee};
use crate::witness::index::{Mention, QuestionIndex, Wording};
use crate::witness::model::{Asked, Testimony, TestimonyRecord};

/// Reports all that is wrong with `testimony`, and gives the index that it built.
pub fn check_testimony<'a>(
    testimony: &'a Testimony<'a>,
    sink: &mut Diagnostics,
) -> QuestionIndex<'a> {
    let mut ledger = QuestionIndex::new(testimony);
    let witness = testimony.witness.known();
    if witness.is_some_and(|witness| witness.source.0.is_some()) {
        let message = "the record tells how the witness is reached";
        sink.report(Code::SOURCE_LEAKED, "/witness/source", message);
    }
    check_batches(&ledger, sink);
    for mention in &ledger.mentions {
        match mention.twin {
            Some(original) if mention.is_copy() => {
                check_copy(&ledger, mention, &ledger.mentions[original], sink);
            }
            _ => check_line_breaks(&ledger, mention, sink),
        }
    }
    check_ids(&ledger, sink);
    if let Some(TestimonyRecord::Exchanges(exchanges)) = testimony.record.known() {
        ledger.redacted |= check_exchanges(exchanges, &ledger, sink);
    }
    ledger.redacted |= witness.and_then(|witness| witness.id.known()).is_none();
    if ledger.redacted {
        let message = "part of the testimony is redacted, and was not checked";
        sink.report_unchecked(Code::TESTIMONY_REDACTED, "", message);
    }
    ledger
}

fn check_batches(ledger: &QuestionIndex, sink: &mut Diagnostics) {
    let in_turns = matches!(
        ledger.testimony.record.known(),
        Some(TestimonyRecord::Conversation(_))
    );
    let mut previous_round = None;
    for batch in &ledger.batches {
        let mut report = |code, message: &dyn std::fmt::Display| {
            sink.report(code, ledger.path_to(Asked::Message(batch.index)), message);
        };
        match &batch.canonical {
            Ok(true) => {}
            Ok(false) => report(
                Code::BATCH_NOT_CANONICAL,
                &"the batch parses, but is not laid out as the Council writes one",
            ),
            Err(error) => {
                report(
                    Code::BATCH_MALFORMED,
                    &format_args!("the batch does not parse: {error}"),
                );
                continue;
            }
        }
        if in_turns && batch.answered == Some(false) {
            report(Code::ANSWER_MISSING, &"no assistant turn follows the batch");
        }
        if let Some((round, previous)) = batch.round.zip(previous_round)
            && round < previous
        {
            report(
                Code::ROUND_ORDER,
                &format_args!("round {round} follows round {previous}"),
            );
        }
        previous_round = batch.round.or(previous_round);
    }
}

fn check_line_breaks(ledger: &QuestionIndex, mention: &Mention, sink: &mut Diagnostics) {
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
            Code::FORGED_LINE,
            "a line that can pass for a heading or question",
        ),
        Some(Escapee::Text) => (Code::UNQUOTED_TEXT, "text that stands outside its quote"),
        None => return,
    };
    let name = name_of(mention);
    let message = format_args!("in {name}, a line break other than LF starts {follows}");
    sink.report(code, ledger.path_of(mention), message);
}

fn check_copy(ledger: &QuestionIndex, copy: &Mention, original: &Mention, sink: &mut Diagnostics) {
    let (code, problem) = if original.answered == Some(true) {
        (
            Code::ANSWERED_AND_UNANSWERED,
            "is listed as unanswered, but was answered".to_owned(),
        )
    } else {
        let difference = original.differs_from(copy.seat, copy.round);
        match difference.or_else(|| (!original.same_text(copy)).then_some("text")) {
            Some(part) => (Code::QUESTION_MISMATCH, format!("has a different {part}")),
            None => return,
        }
    };
    let message = format_args!(
        "{} {problem} at {}",
        name_of(copy),
        ledger.path_of(original)
    );
    sink.report(code, ledger.path_of(copy), message);
}

fn check_ids(ledger: &QuestionIndex, sink: &mut Diagnostics) {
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
            sink.report(Code::DUPLICATE_ID, ledger.path_of(other), message);
        }
    }
}

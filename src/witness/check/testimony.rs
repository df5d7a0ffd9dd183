//! The checks within one testimony.

use super::exchanges::check_exchanges;
use super::{NO_TEXT, name_of};
use crate::diagnostic::{Code, Diagnostics};
use crate::witness::batch::breaks::{self, Escapee};
use crate::witness::index::{Mention, QuestionIndex, Unlisted, Wording};
use crate::witness::model::{Asked, TestimonyRecord};

/// Reports all that is wrong with the testimony that `questions` indexes.
pub fn check_testimony(questions: &QuestionIndex, sink: &mut Diagnostics) {
    let testimony = questions.testimony;
    for path in testimony.leaks() {
        sink.report(
            Code::SOURCE_LEAKED,
            path,
            "the record tells how the witness is reached",
        );
    }
    check_batches(questions, sink);
    check_turns(questions, sink);
    for mention in &questions.mentions {
        match mention.twin {
            Some(original) if mention.is_copy() => {
                check_copy(
                    questions,
                    mention,
                    &questions.mentions[original.get()],
                    sink,
                );
            }
            _ => check_line_breaks(questions, mention, sink),
        }
    }
    if questions.has_duplicate_id {
        report_duplicate_ids(questions, sink);
    }
    let mut redactions = questions.redactions;
    if let Some(TestimonyRecord::Exchanges(exchanges)) = testimony.record.known() {
        check_exchanges(exchanges, questions, &mut redactions, sink);
    }
    if let Some(witness) = redactions.need(&testimony.witness) {
        redactions.need(&witness.id);
    }
    if redactions.any() {
        let message = "part of the testimony is redacted, and was not checked";
        sink.report(Code::TESTIMONY_REDACTED, "", message);
    }
}

fn check_turns(questions: &QuestionIndex, sink: &mut Diagnostics) {
    let Some(TestimonyRecord::Conversation(request)) = questions.testimony.record.known() else {
        return;
    };
    let path = |index| questions.path_to(Asked::Message(index as u32));
    for batch in questions
        .batches
        .iter()
        .filter(|batch| batch.canonical.is_ok())
    {
        let next = batch.index + 1;
        let is_empty = || {
            request.turns.items()[next]
                .known()
                .is_some_and(|turn| !turn.has_text)
        };
        match batch.answered {
            Some(false) => {
                let message = "no assistant turn follows the batch";
                sink.report(Code::ANSWER_MISSING, path(batch.index), message);
            }
            Some(true) if is_empty() => sink.report(Code::ANSWER_EMPTY, path(next), NO_TEXT),
            _ => {}
        }
    }
    for &(index, how) in &questions.unlisted_turns {
        let message = match how {
            Unlisted::NoBatch => "this turn tells the witness something that is no batch",
            Unlisted::BesideBatch => "this turn tells the witness something beside its batch",
            Unlisted::HiddenBatch => {
                "this turn has a batch that readers miss: it is not the last text of a user's \
                 turn, or its block's type or its first line is misspelled"
            }
        };
        sink.report(Code::TURN_UNLISTED, path(index), message);
    }
}

fn check_batches(questions: &QuestionIndex, sink: &mut Diagnostics) {
    let mut previous_round = None;
    for batch in &questions.batches {
        let mut report = |code, message: &dyn std::fmt::Display| {
            sink.report(
                code,
                questions.path_to(Asked::Message(batch.index as u32)),
                message,
            );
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

fn check_line_breaks(questions: &QuestionIndex, mention: &Mention, sink: &mut Diagnostics) {
    let Some(wording) = &mention.wording else {
        return;
    };
    let suspect = match wording {
        Wording::Quoted(_) if !questions.may_quote_breaks => false,
        Wording::Quoted(quoted) => breaks::may_have_unquoted_break(quoted.span),
        Wording::Text(text) if text.is_plain_ascii() => false,
        Wording::Text(text) if text.has_escapes() => {
            breaks::may_spell_unquoted_break(text.spelling())
        }
        Wording::Text(text) => breaks::may_have_unquoted_break(text.spelling()),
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
    sink.report(code, questions.path_of(mention), message);
}

fn check_copy(
    questions: &QuestionIndex,
    copy: &Mention,
    original: &Mention,
    sink: &mut Diagnostics,
) {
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
        questions.path_of(original)
    );
    sink.report(code, questions.path_of(copy), message);
}

fn report_duplicate_ids(questions: &QuestionIndex, sink: &mut Diagnostics) {
    for same_id in questions.by_id.chunk_by(|a, b| a.0 == b.0) {
        let id = same_id[0].0;
        let mentions = same_id
            .iter()
            .map(|&(_, index)| &questions.mentions[index.get()]);
        let mut distinct = mentions.filter(|mention| !mention.is_copy());
        let Some(first) = distinct.next() else {
            continue;
        };
        for other in distinct {
            let message = format_args!(
                "id {id} is also that of the question at {}",
                questions.path_of(first)
            );
            sink.report(Code::DUPLICATE_ID, questions.path_of(other), message);
        }
    }
}

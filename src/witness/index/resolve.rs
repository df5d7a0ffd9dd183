//! Questions together with their answers.

use std::borrow::Cow;

use foldhash::HashMap;

use super::questions::{Mention, QuestionIndex, Wording};
use crate::diagnostic::{Code, Result};
use crate::schema::{Field, is_marker};
use crate::witness::ids::{QuestionId, Seat, WitnessId};
use crate::witness::model::{
    AgoraAnswer, Asked, Decision, Testimony, TestimonyRecord, Unheard, WitnessQuestion,
};

/// A question and what came of it. Whatever is redacted or cannot be found is None.
pub struct Resolved<'a> {
    /// When it was asked.
    pub round: Option<u32>,
    /// Who asked.
    pub seat: Option<Seat>,
    /// Who was asked.
    pub witness: Option<&'a WitnessId<'a>>,
    /// None also for a question from before batches.
    pub id: Option<QuestionId>,
    /// Where it stands in its testimony. A question of an exchange stands in that exchange.
    pub at: Option<Asked>,
    /// What was asked.
    pub text: Option<&'a Wording<'a>>,
    /// The reply to its whole batch, or the marker in its place.
    pub answer: Option<&'a Field<Cow<'a, str>>>,
    /// Why there is no answer, if the testimony says.
    pub why: Option<&'a Field<Unheard<'a>>>,
    /// Why there is neither an answer nor a reason.
    pub unresolved: Option<Code>,
}

/// A testimony's questions, and the answer to each of its batches.
struct Answers<'a> {
    ledger: QuestionIndex<'a>,
    by_batch: HashMap<usize, Field<Cow<'a, str>>>,
}

impl<'a> Answers<'a> {
    fn new(testimony: &'a Testimony<'a>) -> Self {
        let ledger = QuestionIndex::new(testimony);
        let answered = ledger
            .batches
            .iter()
            .filter(|batch| batch.answered == Some(true));
        let answer = |index| Some((index, answer_to(testimony.record.known()?, index)?));
        let by_batch = answered.filter_map(|batch| answer(batch.index)).collect();
        Self { ledger, by_batch }
    }

    fn resolve<'s>(&'s self, mention: &'s Mention<'s>) -> Resolved<'s> {
        let testimony = self.ledger.testimony;
        let twin = mention.twin.map(|twin| &self.ledger.mentions[twin]);
        let (first, last) = match twin {
            Some(twin) if mention.is_copy() => (twin, mention),
            twin => (mention, twin.unwrap_or(mention)),
        };
        let answer = match first.at {
            Asked::Message(index) => self.by_batch.get(&index),
            Asked::Unanswered(_) => None,
        };
        let why = match last.at {
            Asked::Unanswered(index) if answer.is_none() => testimony.unanswered.0.items()[index]
                .known()
                .map(|entry| &entry.why),
            _ => None,
        };
        let unresolved = (answer.is_none() && why.is_none()).then_some(match first.nth {
            _ if self.ledger.redacted => Code::TESTIMONY_REDACTED,
            Some(_) => Code::UNANSWERED_MISSING,
            None => Code::ANSWER_MISSING,
        });
        Resolved {
            round: first.round,
            seat: first.seat,
            witness: testimony
                .witness
                .known()
                .and_then(|witness| witness.id.known()),
            id: first.id,
            at: Some(first.at),
            text: first.wording.as_ref(),
            answer,
            why,
            unresolved,
        }
    }

    /// The mention that a pointer leads to, or why there is none.
    fn follow(&self, at: Asked, id: Option<QuestionId>) -> std::result::Result<usize, Code> {
        let ledger = &self.ledger;
        match ledger.find(at, id) {
            Some(found) if ledger.mentions[found].id == id => Ok(found),
            _ if ledger.is_opaque(at) && ledger.redacted => Err(Code::TESTIMONY_REDACTED),
            _ if ledger.is_opaque(at) => Err(Code::BATCH_MALFORMED),
            Some(_) => Err(Code::QUESTION_MISMATCH),
            None => Err(Code::POINTER_DANGLING),
        }
    }
}

fn answer_to<'a>(record: &'a TestimonyRecord<'a>, batch: usize) -> Option<Field<Cow<'a, str>>> {
    let text: Cow<str> = match record {
        TestimonyRecord::Conversation(request) => {
            request.turns.items()[batch + 1].known()?.text().into()
        }
        TestimonyRecord::Exchanges(exchanges) => match exchanges[batch].known()?.answer.as_ref()? {
            Field::Known(AgoraAnswer {
                text: Field::Known(text),
                ..
            }) => text.get(),
            Field::Known(AgoraAnswer {
                text: Field::Redacted(marker),
                ..
            })
            | Field::Redacted(marker) => Cow::Borrowed(marker),
        },
    };
    Some(match is_marker(&text) {
        true => Field::Redacted(text.into()),
        false => Field::Known(text),
    })
}

/// Gives `each` the testimony's questions, by round and then by id.
pub fn resolve_testimony(
    testimony: &Testimony,
    mut each: impl FnMut(Resolved) -> Result<()>,
) -> Result<()> {
    let answers = Answers::new(testimony);
    let mentions = answers.ledger.mentions.iter();
    let mut questions: Vec<_> = mentions.filter(|mention| !mention.is_copy()).collect();
    questions.sort_by_key(|mention| (mention.round, mention.id));
    questions
        .into_iter()
        .try_for_each(|mention| each(answers.resolve(mention)))
}

/// Gives `each` the question of every pointer, in the order of the rounds.
pub fn resolve_decision(
    decision: &Decision,
    mut each: impl FnMut(Resolved) -> Result<()>,
) -> Result<()> {
    let testimonies = decision.testimonies().map(|(index, witness, attachment)| {
        let testimony = attachment.testimony().transpose();
        let testimony = testimony.map_err(|fault| fault.under(index).under("attachments"))?;
        let why_not = match attachment.content {
            Some(_) => Code::TESTIMONY_REDACTED,
            None => Code::TESTIMONY_OMITTED,
        };
        Ok((witness, testimony.ok_or(why_not)))
    });
    let testimonies: Vec<_> = testimonies.collect::<Result<_>>()?;
    // Reversed, so that of two attachments with one name the first is kept.
    let by_witness: HashMap<_, _> = (testimonies.iter().rev())
        .map(|(witness, read)| (witness.as_str(), read.as_ref().map(Answers::new)))
        .collect();
    let follow = |pointer: &WitnessQuestion, id| {
        let (witness, at) = pointer
            .witness
            .known()
            .zip(pointer.at())
            .ok_or(Code::TESTIMONY_REDACTED)?;
        let answers = by_witness
            .get(witness.as_str())
            .ok_or(Code::TESTIMONY_MISSING)?;
        let answers = answers.as_ref().map_err(|&&code| code)?;
        let found = match pointer.id {
            Some(Field::Redacted(_)) => Err(Code::TESTIMONY_REDACTED),
            _ => answers.follow(at, id),
        };
        Ok(answers.resolve(&answers.ledger.mentions[found?]))
    };
    for (_, round) in decision.rounds.known_items() {
        for (_, pointer) in round.witness_questions.0.known_items() {
            let id = pointer.id.as_ref().and_then(Field::known).copied();
            let resolved = follow(pointer, id).unwrap_or_else(|code| Resolved {
                round: round.number.known().copied(),
                seat: pointer.seat.known().copied(),
                witness: None,
                id,
                at: None,
                text: None,
                answer: None,
                why: None,
                unresolved: Some(code),
            });
            let witness = pointer.witness.known();
            each(Resolved {
                witness,
                ..resolved
            })?;
        }
    }
    Ok(())
}

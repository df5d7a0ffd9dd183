//! Questions together with their answers.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{DecisionIndex, Mention, QuestionIndex, Wording};
use crate::diagnostic::{Code, Result};
use crate::schema::{Field, Marker};
use crate::witness::dm;
use crate::witness::ids::{QuestionId, Seat, WitnessId};
use crate::witness::model::{AgoraExchange, Asked, TestimonyRecord, Unheard};

/// The text of a reply, or why it is not known.
pub type Said<'a> = Field<Cow<'a, str>>;

/// A question and what came of it. Whatever is redacted or cannot be found is None.
#[derive(Default)]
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
    /// The reply to its whole batch.
    pub answer: Option<&'a Said<'a>>,
    /// The witness's later messages about its batch.
    pub late: Option<&'a Vec<Said<'a>>>,
    /// Why there is no answer, if the testimony says.
    pub why: Option<&'a Field<Unheard<'a>>>,
    /// Why there is neither an answer nor a reason.
    pub unresolved: Option<Code>,
}

/// What came back for one batch.
struct Replies<'a> {
    answer: Option<Said<'a>>,
    late: Vec<Said<'a>>,
}

/// A testimony's questions, and the replies to each of its batches.
struct Answers<'a> {
    questions: &'a QuestionIndex<'a>,
    by_batch: HashMap<usize, Replies<'a>>,
}

impl<'a> Answers<'a> {
    fn new(questions: &'a QuestionIndex<'a>) -> Self {
        let replies = questions.batches.iter().filter_map(|batch| {
            let replies = match questions.testimony.record.known()? {
                TestimonyRecord::Conversation(request) => {
                    batch.answered.filter(|&answered| answered)?;
                    let text = request.turns.items()[batch.index + 1].known()?.text();
                    let answer = Some(text.and_then(|text| said(text.into())));
                    let late = Vec::new();
                    Replies { answer, late }
                }
                TestimonyRecord::Exchanges(all) => replies_in(all[batch.index].known()?),
            };
            Some((batch.index, replies))
        });
        let by_batch = replies.collect();
        Self {
            questions,
            by_batch,
        }
    }

    fn resolve<'s>(&'s self, mention: &'s Mention<'s>) -> Resolved<'s> {
        let testimony = self.questions.testimony;
        let twin = mention
            .twin
            .map(|twin| &self.questions.mentions[twin.get()]);
        let (first, last) = match twin {
            Some(twin) if mention.is_copy() => (twin, mention),
            twin => (mention, twin.unwrap_or(mention)),
        };
        let replies = match first.at {
            Asked::Message(index) => self.by_batch.get(&(index as usize)),
            Asked::Unanswered(_) => None,
        };
        let answer = replies.and_then(|replies| replies.answer.as_ref());
        let why = match last.at {
            Asked::Unanswered(index) if answer.is_none() => {
                let entry = testimony.unanswered.0.items()[index as usize].known();
                entry.map(|entry| &entry.why)
            }
            _ => None,
        };
        let witness = testimony.witness.known();
        Resolved {
            round: first.round,
            seat: first.seat,
            witness: witness.and_then(|witness| witness.id.known()),
            id: first.id,
            at: Some(first.at),
            text: first.wording.as_ref(),
            answer,
            late: replies.map(|replies| &replies.late),
            why,
            unresolved: (answer.is_none() && why.is_none()).then(|| self.why_silent(first)),
        }
    }

    /// The finding that explains a question with neither an answer nor a reason.
    fn why_silent(&self, mention: &Mention) -> Code {
        match mention.at {
            Asked::Message(index) if mention.nth.is_none() => {
                let next_turn = self.questions.opaque(Asked::Message(index + 1));
                let hidden = next_turn.filter(|_| mention.answered.is_none());
                hidden.unwrap_or(Code::ANSWER_MISSING)
            }
            at if mention.id.is_none() => self.questions.opaque(at).unwrap_or(Code::SCHEMA),
            _ if mention
                .id
                .is_some_and(|id| self.questions.with_id(id).len() > 1) =>
            {
                Code::DUPLICATE_ID
            }
            _ => (self.questions.opaque_unanswered()).unwrap_or(Code::UNANSWERED_MISSING),
        }
    }
}

fn said(text: Cow<str>) -> Said {
    Marker::parse(&text).map_or(Field::Known(text), Field::Redacted)
}

fn replies_in<'a>(exchange: &'a AgoraExchange<'a>) -> Replies<'a> {
    let late = &exchange.late.0;
    let mut texts: Vec<Said> = (exchange.answer.iter().chain(late.items()))
        .map(|message| message.as_ref().and_then(|message| message.text.as_ref()))
        .map(|text| text.and_then(|text| Field::Known(text.get())))
        .collect();
    if late.known().is_none() {
        texts.push(late.as_ref().and_then(|_| Field::Invalid));
    }
    let mut late = join_parts(texts);
    let answer = exchange.answer.is_some().then(|| late.remove(0));
    Replies { answer, late }
}

/// The messages, with each whole set of labelled parts joined in the place of its first.
fn join_parts(messages: Vec<Said>) -> Vec<Said> {
    let mut messages: Vec<Option<Said>> = messages.into_iter().map(Some).collect();
    let mut open_sets: HashMap<usize, Vec<usize>> = HashMap::default();
    for index in 0..messages.len() {
        let text_at = |index: usize| Some(&**messages[index].as_ref()?.known()?);
        let Some(total) = text_at(index).and_then(dm::labelled_total) else {
            continue;
        };
        let set = open_sets.entry(total).or_default();
        set.push(index);
        if set.len() == total {
            let set = std::mem::take(set);
            let parts: Vec<&str> = set.iter().filter_map(|&index| text_at(index)).collect();
            if let Ok(joined) = dm::join(&parts).map(Cow::into_owned) {
                set.iter().for_each(|&index| messages[index] = None);
                messages[set[0]] = Some(Field::Known(joined.into()));
            }
        }
    }
    messages.into_iter().flatten().collect()
}

/// Gives `each` a testimony's questions, by round and then by id.
pub fn resolve_testimony(
    questions: &QuestionIndex,
    mut each: impl FnMut(Resolved) -> Result<()>,
) -> Result<()> {
    let answers = Answers::new(questions);
    let mut asked: Vec<_> = questions.mentions.iter().filter(|m| !m.is_copy()).collect();
    asked.sort_by_key(|mention| (mention.round, mention.id));
    let mut asked = asked.into_iter();
    asked.try_for_each(|mention| each(answers.resolve(mention)))
}

/// Gives `each` the question of every pointer, in the order of the rounds.
pub fn resolve_decision(
    index: &DecisionIndex,
    mut each: impl FnMut(Resolved) -> Result<()>,
) -> Result<()> {
    let witnesses = index.witnesses.iter();
    let answers: Vec<_> = witnesses
        .map(|w| w.questions.as_ref().ok().map(Answers::new))
        .collect();
    index.pointers.iter().try_for_each(|pointer| {
        let answers = pointer.witness_index.and_then(|i| answers[i].as_ref());
        let resolved = match (pointer.found, answers) {
            (Ok(found), Some(answers)) => answers.resolve(&answers.questions.mentions[found]),
            (found, _) => Resolved {
                round: pointer.round,
                seat: pointer.seat,
                id: pointer.id,
                unresolved: found.err(),
                ..Resolved::default()
            },
        };
        let witness = pointer.witness;
        each(Resolved {
            witness,
            ..resolved
        })
    })
}

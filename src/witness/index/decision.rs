//! Where each of a decision's pointers leads. The checks, `questions()` and `show` all ask here.

use foldhash::HashMap;

use super::{Attached, QuestionIndex, code_of};
use crate::diagnostic::Code;
use crate::json::Text;
use crate::schema::{Field, Gap};
use crate::witness::ids::{QuestionId, Seat, WitnessId};
use crate::witness::model::{Asked, Decision, Omissions, WitnessQuestion};

/// A decision's witnesses, and the questions of each.
pub struct DecisionIndex<'a> {
    /// What it indexes.
    pub decision: &'a Decision<'a>,
    /// Those with an attachment, and then those whose attachment is only listed.
    pub witnesses: Vec<IndexedWitness<'a>>,
    /// Why an attachment's name is not known, if one is not: it may be any witness's.
    pub hidden_name: Option<Gap>,
    /// Every pointer, in the order of the rounds.
    pub pointers: Vec<Pointer<'a>>,
    by_id: HashMap<WitnessId<'a>, usize>,
}

/// A witness whose testimony a decision has, or is said to have.
pub struct IndexedWitness<'a> {
    /// As its attachment's name gives it.
    pub id: WitnessId<'a>,
    /// The index of that attachment, unless it is only listed.
    pub attachment: Option<usize>,
    /// Its questions, or the code that says why they cannot be told.
    pub questions: Result<QuestionIndex<'a>, Code>,
}

/// A round's pointer to a question, and where it leads. Whatever is not known is None.
pub struct Pointer<'a> {
    /// The index of its round, and its own index there.
    pub stands_at: (usize, usize),
    /// The number of its round.
    pub round: Option<u32>,
    /// Who asked.
    pub seat: Option<Seat>,
    /// Who was asked.
    pub witness: Option<&'a WitnessId<'a>>,
    /// None also for a pointer from before batches.
    pub id: Option<QuestionId>,
    /// The place that it names, or why it cannot be followed at all.
    pub at: Result<Asked, Gap>,
    /// The index of its witness among [`DecisionIndex::witnesses`].
    pub witness_index: Option<usize>,
    /// The mention of its question at that place, or the code that says why there is none.
    pub found: Result<usize, Code>,
    /// The question that it counts as listing. A faulty pointer still lists the one that it names.
    pub lists: Option<usize>,
}

impl<'a> DecisionIndex<'a> {
    /// Indexes `decision`, whose testimonies are `attached`.
    pub fn new(
        decision: &'a Decision<'a>,
        attached: &'a [Attached<'a>],
        omissions: &'a Omissions,
    ) -> Self {
        let attachments = &decision.attachments.0;
        let names = attachments.items().iter();
        let mut gaps = names.filter_map(|item| item.get().and_then(|a| a.name.get()).err());
        let mut index = Self {
            decision,
            witnesses: Vec::with_capacity(attached.len()),
            hidden_name: attachments.get().err().or_else(|| gaps.next()),
            pointers: Vec::new(),
            by_id: HashMap::default(),
        };
        for attached in attached.iter().filter(|attached| attached.is_chosen) {
            let questions = attached.testimony.as_ref().map(QuestionIndex::new);
            let witness = attached.witness.clone();
            index.add(
                witness,
                Some(attached.index),
                questions.map_err(|&code| code),
            );
        }
        for name in &omissions.listed {
            let witness = WitnessId::of_attachment(name);
            index.add(witness, None, Err(Code::TESTIMONY_OMITTED));
        }
        let rounds = || decision.rounds.known_items();
        let counts = rounds().map(|(_, round)| round.witness_questions.0.items().len());
        index.pointers.reserve_exact(counts.sum());
        for (at, round) in rounds() {
            let number = round.number.known().copied();
            for (nth, listed) in round.witness_questions.0.items().iter().enumerate() {
                let pointer = index.follow((at, nth), number, listed);
                index.pointers.push(pointer);
            }
        }
        index
    }

    fn add(
        &mut self,
        id: Option<WitnessId<'a>>,
        attachment: Option<usize>,
        questions: Result<QuestionIndex<'a>, Code>,
    ) {
        if let Some(id) = id.filter(|id| !self.by_id.contains_key(id)) {
            self.by_id.insert(id.clone(), self.witnesses.len());
            self.witnesses.push(IndexedWitness {
                id,
                attachment,
                questions,
            });
        }
    }

    /// The questions of the witness that `pointer` names, if they can be told.
    pub fn questions_of(&self, pointer: &Pointer) -> Option<&QuestionIndex<'a>> {
        self.witnesses[pointer.witness_index?]
            .questions
            .as_ref()
            .ok()
    }

    /// A `false` for each mention of each witness.
    pub fn flags_for_mentions(&self) -> Vec<Vec<bool>> {
        let questions = self
            .witnesses
            .iter()
            .map(|witness| witness.questions.as_ref());
        questions
            .map(|questions| vec![false; questions.map_or(0, |q| q.mentions.len())])
            .collect()
    }

    /// The pointers of the round that has this `index` among the rounds.
    pub fn pointers_in(&self, index: usize) -> &[Pointer<'a>] {
        let end_of = |index| self.pointers.partition_point(|p| p.stands_at.0 < index);
        &self.pointers[end_of(index)..end_of(index + 1)]
    }

    /// The index among [`DecisionIndex::witnesses`] of the one whose id is `name`, however spelled.
    pub fn witness_named(&self, name: &Text) -> Option<usize> {
        self.witness_index(name.spelling())
            .or_else(|| self.witness_index(WitnessId::parse(name.get()).ok()?.as_str()))
    }

    #[inline]
    fn witness_index(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    fn follow(
        &self,
        stands_at: (usize, usize),
        round: Option<u32>,
        listed: &'a Field<WitnessQuestion<'a>>,
    ) -> Pointer<'a> {
        let known = listed.known();
        let witness = known.and_then(|listed| listed.witness.known());
        let at = listed.get().and_then(|listed| {
            listed.witness.get()?;
            listed.id.as_ref().map(Field::get).transpose()?;
            listed.at()
        });
        let id = known.and_then(|listed| listed.id.as_ref()?.known().copied());
        let witness_index = witness.and_then(|witness| self.witness_index(witness.as_str()));
        let questions = match witness_index {
            Some(index) => self.witnesses[index]
                .questions
                .as_ref()
                .map_err(|&code| code),
            None => Err(self.hidden_name.map_or(Code::TESTIMONY_MISSING, code_of)),
        };
        let (found, lists) = match (at, questions) {
            (Err(gap), _) => (Err(code_of(gap)), None),
            (_, Err(code)) => (Err(code), None),
            (Ok(at), Ok(questions)) => look_up(questions, at, id),
        };
        Pointer {
            stands_at,
            round,
            seat: known.and_then(|listed| listed.seat.known().copied()),
            witness,
            id,
            at,
            witness_index,
            found,
            lists,
        }
    }
}

/// A pointer's `found` and `lists`.
fn look_up(
    questions: &QuestionIndex,
    at: Asked,
    id: Option<QuestionId>,
) -> (Result<usize, Code>, Option<usize>) {
    let named = id.and_then(|id| questions.first_with_id(id));
    let there = named.filter(|&named| questions.mentions[named].at == at);
    let there = there.or_else(|| questions.find(at, id));
    let found = match (there, questions.opaque(at)) {
        (Some(there), _) if questions.mentions[there].id == id => Ok(there),
        (_, Some(why)) => Err(why),
        (Some(_), None) => Err(Code::QUESTION_MISMATCH),
        (None, None) => Err(Code::POINTER_DANGLING),
    };
    (
        found,
        named.or_else(|| Some(questions.standing_for(there?))),
    )
}

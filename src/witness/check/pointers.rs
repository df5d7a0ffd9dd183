//! Whether a decision's rounds and its testimonies point to each other.

use foldhash::{HashMap, HashSet};

use super::name_of;
use crate::diagnostic::{Code, Diagnostics};
use crate::schema::Field;
use crate::witness::ids::{QuestionId, Seat, WitnessId};
use crate::witness::index::QuestionIndex;
use crate::witness::model::{Asked, Decision, WitnessQuestion};

/// A testimony that could be read, and which of its questions the rounds list.
pub(super) struct Heard<'a> {
    attachment: usize,
    pub ledger: QuestionIndex<'a>,
    /// By mention. Of the mentions that share an id, the first stands for all.
    listed: Vec<bool>,
    /// The seats and rounds of pointers that lead nowhere and have no id to go by.
    strays: HashSet<(Option<Seat>, Option<u32>)>,
}

impl<'a> Heard<'a> {
    pub fn new(attachment: usize, ledger: QuestionIndex<'a>) -> Self {
        Self {
            attachment,
            listed: vec![false; ledger.mentions.len()],
            ledger,
            strays: HashSet::default(),
        }
    }

    pub fn path_of(&self, mention: usize) -> String {
        let within = self.ledger.path_of(&self.ledger.mentions[mention]);
        format!("/attachments/{}/content{within}", self.attachment)
    }

    /// The mention that stands for the question with this id.
    fn named(&self, id: Option<QuestionId>) -> Option<usize> {
        Some(self.ledger.with_id(id?).first()?.1)
    }

    fn standing_for(&self, mention: usize) -> usize {
        self.named(self.ledger.mentions[mention].id)
            .unwrap_or(mention)
    }

    /// Lists the pointer's question, and says what is wrong with the pointer.
    fn follow(&mut self, pointer: &Pointer) -> Option<(Code, String)> {
        let found = self.ledger.find(pointer.at, pointer.id);
        match self
            .named(pointer.id)
            .or_else(|| Some(self.standing_for(found?)))
        {
            Some(question) => self.listed[question] = true,
            None if pointer.id.is_none() => drop(self.strays.insert((pointer.seat, pointer.round))),
            None => {}
        }
        let at = pointer.at;
        if self.ledger.is_opaque(at) {
            return None;
        }
        let Some(found) = found else {
            let message = match pointer.id {
                Some(id) => format!("the testimony has no question {id} at {at}"),
                None => format!("the testimony has no question without an id at {at}"),
            };
            return Some((Code::POINTER_DANGLING, message));
        };
        let difference = |index: usize| {
            let mention = &self.ledger.mentions[index];
            let id_differs = (mention.id != pointer.id).then_some("id");
            id_differs.or_else(|| mention.differs_from(pointer.seat, pointer.round))
        };
        let mention = &self.ledger.mentions[found];
        let part = difference(found)?;
        // If the pointer agrees with the twin, the twins' own mismatch is the one fault.
        mention.twin.map_or(Some(part), difference)?;
        let message = format!(
            "{} has a different {part} at {at} of the testimony",
            name_of(mention)
        );
        Some((Code::QUESTION_MISMATCH, message))
    }

    fn report_unlisted(&self, misdirected: &HashSet<QuestionId>, sink: &mut Diagnostics) {
        for (index, mention) in self.ledger.mentions.iter().enumerate() {
            let excused = || {
                self.strays.contains(&(mention.seat, mention.round))
                    || mention.id.map_or(self.ledger.is_opaque(mention.at), |id| {
                        misdirected.contains(&id)
                    })
            };
            if !self.listed[index] && self.standing_for(index) == index && !excused() {
                let message = format_args!("no round points to {}", name_of(mention));
                sink.report(Code::QUESTION_UNLISTED, self.path_of(index), message);
            }
        }
    }
}

/// A decision's witnesses. One whose testimony cannot be read has been reported already.
#[derive(Default)]
pub(super) struct Docket<'a> {
    witnesses: Vec<(WitnessId<'a>, Option<Heard<'a>>)>,
    positions: HashMap<WitnessId<'a>, usize>,
}

impl<'a> Docket<'a> {
    pub fn add(&mut self, witness: WitnessId<'a>, heard: Option<Heard<'a>>) {
        self.positions.insert(witness.clone(), self.witnesses.len());
        self.witnesses.push((witness, heard));
    }

    pub fn has(&self, witness: &WitnessId<'a>) -> bool {
        self.positions.contains_key(witness)
    }

    pub fn heard(&self) -> impl Iterator<Item = (&WitnessId<'a>, &Heard<'a>)> {
        let witnesses = self.witnesses.iter();
        witnesses.filter_map(|(witness, heard)| Some((witness, heard.as_ref()?)))
    }

    fn follow(&mut self, pointer: &Pointer<'a>, names_hidden: bool) -> Option<(Code, String)> {
        let witness = pointer.witness;
        if let Some(&position) = self.positions.get(witness) {
            return self.witnesses[position].1.as_mut()?.follow(pointer);
        }
        self.add(witness.clone(), None);
        let name = witness.attachment_name();
        Some(if names_hidden {
            (
                Code::TESTIMONY_REDACTED,
                format!("{name} may be among the redacted attachments"),
            )
        } else {
            (
                Code::TESTIMONY_MISSING,
                format!("the decision has no attachment {name}"),
            )
        })
    }
}

/// A pointer that can be followed. A redacted seat or round is None.
struct Pointer<'a> {
    witness: &'a WitnessId<'a>,
    at: Asked,
    id: Option<QuestionId>,
    seat: Option<Seat>,
    round: Option<u32>,
}

impl<'a> Pointer<'a> {
    fn new(question: &'a Field<WitnessQuestion<'a>>, round: Option<u32>) -> Option<Self> {
        let question = question.known()?;
        Some(Self {
            witness: question.witness.known()?,
            at: question.at()?,
            id: match &question.id {
                Some(id) => Some(*id.known()?),
                None => None,
            },
            seat: question.seat.known().copied(),
            round,
        })
    }
}

pub(super) fn check_pointers<'a>(
    decision: &'a Decision<'a>,
    docket: &mut Docket<'a>,
    sink: &mut Diagnostics,
) {
    let names_hidden = decision.attachments.0.known().is_none_or(|attachments| {
        let mut names = attachments
            .iter()
            .map(|attached| attached.known()?.name.known());
        names.any(|name| name.is_none())
    });
    let mut told_of_hidden_names = false;
    // A faulty pointer still lists the question whose id it names, whoever was asked.
    let mut misdirected = HashSet::default();
    let mut pointers_hidden = decision.rounds.known().is_none();
    let mut first_redacted = pointers_hidden.then(|| "/rounds".to_owned());
    for (index, round) in decision.rounds.items().iter().enumerate() {
        let number = round
            .known()
            .and_then(|round| round.number.known())
            .copied();
        let questions = round
            .known()
            .and_then(|round| round.witness_questions.0.known());
        pointers_hidden |= questions.is_none();
        let mut partly_redacted = false;
        for (nth, question) in questions.into_iter().flatten().enumerate() {
            let Some(pointer) = Pointer::new(question, number) else {
                pointers_hidden = true;
                continue;
            };
            partly_redacted |= pointer.seat.is_none() || pointer.round.is_none();
            if let Some((code, message)) = docket.follow(&pointer, names_hidden) {
                misdirected.extend(pointer.id);
                told_of_hidden_names |= code == Code::TESTIMONY_REDACTED;
                let path = format_args!("/rounds/{index}/witness_questions/{nth}");
                match code {
                    Code::TESTIMONY_REDACTED => sink.report_unchecked(code, path, message),
                    _ => sink.report(code, path, message),
                }
            }
        }
        if pointers_hidden || partly_redacted {
            first_redacted.get_or_insert_with(|| format!("/rounds/{index}"));
        }
    }
    if names_hidden && !told_of_hidden_names {
        let message = "a redacted attachment may be a testimony, and was not checked";
        sink.report_unchecked(Code::TESTIMONY_REDACTED, "/attachments", message);
    }
    if let Some(path) = first_redacted {
        let message = "the rounds are partly redacted, so not every pointer was checked";
        sink.report_unchecked(Code::TESTIMONY_REDACTED, path, message);
    }
    if !pointers_hidden {
        docket
            .heard()
            .for_each(|(_, heard)| heard.report_unlisted(&misdirected, sink));
    }
}

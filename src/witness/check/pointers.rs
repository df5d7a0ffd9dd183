//! Whether a decision's rounds and its testimonies point to each other.

use foldhash::HashSet;

use super::name_of;
use crate::diagnostic::{Code, Diagnostics};
use crate::schema::{Field, Gap};
use crate::witness::ids::{QuestionId, Seat, WitnessId};
use crate::witness::index::{DecisionIndex, IndexedWitness, Pointer, QuestionIndex};
use crate::witness::model::{CouncilRound, Omissions};

/// The path of a mention within the decision.
pub(super) fn path_of(
    witness: &IndexedWitness,
    questions: &QuestionIndex,
    mention: usize,
) -> String {
    let within = questions.path_of(&questions.mentions[mention]);
    let attachment = witness
        .attachment
        .expect("only an attachment has questions");
    format!("/attachments/{attachment}/content{within}")
}

/// What the pointers that were followed so far have listed.
#[derive(Default)]
struct Listed<'a> {
    /// By witness and mention. Of the mentions that share an id, the first stands for all.
    questions: Vec<Vec<bool>>,
    /// The ids of faulty pointers, which list their questions whoever was asked.
    misdirected: HashSet<QuestionId>,
    /// The witness, seat and round of each pointer that leads nowhere and has no id to go by.
    strays: HashSet<(usize, Option<Seat>, Option<u32>)>,
    /// The witnesses without an attachment, each of which is reported once.
    unattached: HashSet<&'a WitnessId<'a>>,
    ids: Vec<u32>,
}

/// Reports pointers that lead astray, and questions that none leads to. If `ids_are_distinct`, also
/// the ids that no question has.
pub fn check_pointers(
    index: &DecisionIndex,
    omissions: &Omissions,
    ids_are_distinct: bool,
    sink: &mut Diagnostics,
) {
    let mut listed = Listed {
        questions: index.flags_for_mentions(),
        ids: Vec::with_capacity(2 * index.pointers.len() + 1),
        ..Listed::default()
    };
    let mut all_followed = index.decision.rounds.known().is_some_and(|rounds| {
        let pointers =
            |round: &Field<CouncilRound>| Some(round.known()?.witness_questions.0.known()?.len());
        rounds.iter().all(|round| pointers(round).is_some())
    });
    for pointer in &index.pointers {
        all_followed &= pointer.at.is_ok();
        listed.add(index, pointer, sink);
    }
    if index.hidden_name == Some(Gap::Redacted) && listed.unattached.is_empty() {
        let message = "a redacted attachment may be a testimony, and was not checked";
        sink.report(Code::TESTIMONY_REDACTED, "/attachments", message);
    }
    if all_followed && !omissions.is_narrowed {
        listed.report_unlisted(index, sink);
        if ids_are_distinct {
            report_gaps(index, listed.ids, sink);
        }
    }
}

impl<'a> Listed<'a> {
    fn add(&mut self, index: &DecisionIndex, pointer: &Pointer<'a>, sink: &mut Diagnostics) {
        let (Ok(_), Some(witness)) = (pointer.at, pointer.witness) else {
            return;
        };
        self.ids.extend(pointer.id.map(QuestionId::get));
        let fault = match (pointer.witness_index, pointer.lists) {
            (None, _) if !self.unattached.insert(witness) => None,
            (None, _) => unattached(witness, pointer),
            (Some(witness), lists) => {
                match lists {
                    Some(question) => self.questions[witness][question] = true,
                    None if pointer.id.is_some() => {}
                    None => drop(self.strays.insert((witness, pointer.seat, pointer.round))),
                }
                index
                    .questions_of(pointer)
                    .and_then(|questions| misdirected(questions, pointer))
            }
        };
        if let Some((code, message)) = fault {
            self.misdirected.extend(pointer.id);
            let (round, nth) = pointer.stands_at;
            let path = format_args!("/rounds/{round}/witness_questions/{nth}");
            sink.report(code, path, message);
        }
    }

    fn report_unlisted(&self, index: &DecisionIndex, sink: &mut Diagnostics) {
        for (nth, witness) in index.witnesses.iter().enumerate() {
            let Ok(questions) = &witness.questions else {
                continue;
            };
            for (at, mention) in questions.mentions.iter().enumerate() {
                let is_excused = || {
                    self.strays.contains(&(nth, mention.seat, mention.round))
                        || match mention.id {
                            Some(id) => self.misdirected.contains(&id),
                            None => questions.opaque(mention.at).is_some(),
                        }
                };
                if !self.questions[nth][at] && questions.standing_for(at) == at && !is_excused() {
                    let message = format_args!("no round points to {}", name_of(mention));
                    sink.report(
                        Code::QUESTION_UNLISTED,
                        path_of(witness, questions, at),
                        message,
                    );
                }
            }
        }
    }
}

/// What to say of the first pointer to a witness who has no attachment.
fn unattached(witness: &WitnessId, pointer: &Pointer) -> Option<(Code, String)> {
    let (code, name) = (pointer.found.err()?, witness.attachment_name());
    let message = match code {
        Code::TESTIMONY_MISSING => format!("the decision has no attachment {name}"),
        Code::TESTIMONY_REDACTED => format!("{name} may be among the redacted attachments"),
        _ => return None,
    };
    Some((code, message))
}

/// What is wrong with a pointer into `questions`. A place that cannot be read has its own finding.
fn misdirected(questions: &QuestionIndex, pointer: &Pointer) -> Option<(Code, String)> {
    let at = pointer.at.ok()?;
    let difference = |index: usize| {
        let mention = &questions.mentions[index];
        mention.differs_from(pointer.seat, pointer.round)
    };
    let (mention, part) = match pointer.found {
        Ok(found) => {
            let (mention, part) = (&questions.mentions[found], difference(found)?);
            // If the pointer agrees with the twin, the twins' own mismatch is the one fault.
            mention
                .twin
                .map_or(Some(part), |twin| difference(twin.get()))?;
            (mention, part)
        }
        Err(Code::QUESTION_MISMATCH) => {
            (&questions.mentions[questions.find(at, pointer.id)?], "id")
        }
        Err(Code::POINTER_DANGLING) => {
            let message = match pointer.id {
                Some(id) => format!("the testimony has no question {id} at {at}"),
                None => format!("the testimony has no question without an id at {at}"),
            };
            return Some((Code::POINTER_DANGLING, message));
        }
        Err(_) => return None,
    };
    let name = name_of(mention);
    let message = format!("{name} has a different {part} at {at} of the testimony");
    Some((Code::QUESTION_MISMATCH, message))
}

/// Reports each run of ids that neither a pointer, with one of `ids`, nor a testimony has.
fn report_gaps(index: &DecisionIndex, mut ids: Vec<u32>, sink: &mut Diagnostics) {
    for witness in &index.witnesses {
        match &witness.questions {
            Ok(questions) if !questions.hides_questions() => {
                ids.extend(questions.by_id.iter().map(|(id, _)| id.get()));
            }
            _ => return,
        }
    }
    if index.hidden_name.is_some() {
        return;
    }
    ids.push(0);
    // Most ids stand twice and in no order. Only those above the first gap are worth sorting.
    let mut is_used = vec![false; ids.len() + 1];
    for &id in &ids {
        is_used[(id as usize).min(ids.len())] |= (id as usize) < ids.len();
    }
    let first_gap = is_used.iter().take_while(|&&is_used| is_used).count();
    ids.retain(|&id| id as usize + 1 >= first_gap);
    ids.sort_unstable();
    for [before, after] in ids.array_windows().filter(|[a, b]| b - a > 1) {
        let missing = match (before + 1, after - 1) {
            (first, last) if first == last => format!("the id {first}"),
            (first, last) => format!("an id from {first} to {last}"),
        };
        let message = format_args!("no question has {missing}, though one has {after}");
        sink.report(Code::QUESTION_MISSING, "/rounds", message);
    }
}

//! Whether the witnesses got the questions that the seats submitted, and no others.

use std::cell::OnceCell;
use std::mem;

use foldhash::HashSet;

use super::council::{Needed, Skip};
use crate::diagnostic::{Code, Diagnostics};
use crate::json::Text;
use crate::schema::{Gap, Redactions, TextOr};
use crate::witness::ids::Seat;
use crate::witness::index::{DecisionIndex, Pointer, Wording};
use crate::witness::model::{BySeat, CouncilRound, Decision, SeatResponse};

/// Checks each seat in each round, and tells `note` of whatever could not be checked.
pub(super) fn check_asking(
    index: &DecisionIndex,
    note: &mut impl FnMut(Needed),
    sink: &mut Diagnostics,
) {
    let decision = index.decision;
    if index.witnesses.is_empty() {
        return;
    }
    if let Err(skip) = find_addressed_question(decision) {
        return note(Err(skip));
    }
    let mut checker = Checker {
        index,
        sink,
        pointers: &[],
        compared: index.flags_for_mentions(),
        submitted: Vec::new(),
        counts: vec![(0, 0); index.witnesses.len()],
        addressed: Vec::new(),
    };
    for (nth, round) in decision.rounds.known_items() {
        let responses = checker.enter(nth, round).map_err(|skip| note(Err(skip)));
        for (seat, response) in Seat::ALL.into_iter().zip(responses.unwrap_or_default()) {
            if let Some((place, response)) = response {
                note(checker.check_seat(seat, (nth, place), response));
            }
        }
    }
}

/// Older decisions, and those of other programs, do not say whom a question is for.
fn find_addressed_question(decision: &Decision) -> Needed {
    let rounds = decision.rounds.known_items();
    let responses = rounds.flat_map(|(_, round)| round.responses.known_items());
    let mut redactions = Redactions::default();
    for (_, response) in responses {
        for question in redactions.need(&response.questions).into_iter().flatten() {
            if let Some(TextOr::Value(_)) = redactions.need(question) {
                return Ok(());
            }
        }
    }
    match redactions.any() {
        true => Err(Gap::Redacted.into()),
        false => Err(Skip::NotApplicable),
    }
}

struct Checker<'c, 'a, 's> {
    index: &'c DecisionIndex<'a>,
    sink: &'c mut Diagnostics<'s>,
    /// The pointers of the round that is being checked.
    pointers: &'c [Pointer<'a>],
    /// By witness and mention, whether its text was compared, so that none is read twice.
    compared: Vec<Vec<bool>>,
    /// Whom each question of the seat that is being checked is for, if it says, and its text.
    submitted: Vec<(Option<&'a Text<'a>>, &'a Text<'a>)>,
    /// For each of the `addressed`, how many of those questions are for it, and how many pointers.
    counts: Vec<(usize, usize)>,
    /// The witnesses that those questions are for.
    addressed: Vec<usize>,
}

impl<'a> Checker<'_, 'a, '_> {
    fn enter(
        &mut self,
        nth: usize,
        round: &'a CouncilRound<'a>,
    ) -> Needed<BySeat<'a, SeatResponse<'a>>> {
        round.witness_questions.0.get()?;
        self.pointers = self.index.pointers_in(nth);
        for pointer in self.pointers {
            pointer.at?;
            pointer.seat.ok_or(Gap::Invalid)?;
        }
        Ok(round.responses_by_seat()?)
    }

    fn check_seat(
        &mut self,
        seat: Seat,
        (round, place): (usize, usize),
        response: &'a SeatResponse<'a>,
    ) -> Needed {
        self.submitted.clear();
        for question in response.questions.get()? {
            self.submitted.push(match question.get()? {
                TextOr::Value(asked) => (Some(asked.for_.get()?), asked.question.get()?),
                TextOr::Text(text) => (None, text),
            });
        }
        // An older response has only plain strings, which need not be what a witness was asked.
        if !self.submitted.is_empty() && self.submitted.iter().all(|(to, _)| to.is_none()) {
            return Err(Skip::NotApplicable);
        }
        for addressee in self.submitted.iter().filter_map(|&(to, _)| to) {
            if let Some(witness) = self.index.witness_named(addressee) {
                self.counts[witness] = (self.counts[witness].0 + 1, 0);
                self.addressed.push(witness);
            }
        }
        self.check_pointers(seat);
        let counts = self
            .addressed
            .drain(..)
            .map(|witness| (witness, mem::take(&mut self.counts[witness])));
        let mut unput = Vec::from_iter(counts.filter(|(_, (due, put))| due > put));
        if unput.is_empty()
            || self
                .index
                .decision
                .final_round()?
                .is_some_and(|(nth, _)| nth == round)
        {
            return Ok(());
        }
        unput.sort_unstable();
        for (witness, (due, put)) in unput {
            let (seat, witness) = (seat.name(), &self.index.witnesses[witness].id);
            let message = format_args!(
                "the round points to {put} of the {due} questions that the {seat} has for {witness}"
            );
            let path = format_args!("/rounds/{round}/responses/{place}/questions");
            self.sink.report(Code::QUESTION_NOT_PUT, path, message);
        }
        Ok(())
    }

    fn check_pointers(&mut self, seat: Seat) {
        let submitted = &self.submitted;
        let (mut listed, bare_texts) = (0, OnceCell::<HashSet<String>>::new());
        for pointer in self.pointers.iter().filter(|p| p.seat == Some(seat)) {
            if let Some(witness) = pointer.witness_index {
                self.counts[witness].1 += 1;
            }
            let Some(id) = pointer.id else {
                continue;
            };
            listed += 1;
            let place = pointer.witness_index.zip(pointer.found.ok());
            let wording = (place
                .filter(|&(witness, at)| !mem::replace(&mut self.compared[witness][at], true)))
            .and_then(|(_, at)| {
                self.index.questions_of(pointer)?.mentions[at]
                    .wording
                    .as_ref()
            });
            // Pointers nearly always come in the order of the questions, with their very texts.
            let is_submitted = |wording: &Wording| {
                let bare = || {
                    submitted
                        .iter()
                        .map(|(_, text)| without_space(&text.get()))
                        .collect()
                };
                wording.is(submitted[listed - 1].1)
                    || bare_texts
                        .get_or_init(bare)
                        .contains(&without_space(&wording.get()))
            };
            let problem = match wording {
                _ if listed > submitted.len() => "is one more than the questions",
                Some(wording) if !is_submitted(wording) => "has the text of none of the questions",
                _ => continue,
            };
            let ((round, nth), seat) = (pointer.stands_at, seat.name());
            let message = format_args!("question {id} {problem} in the {seat}'s response");
            let path = format_args!("/rounds/{round}/witness_questions/{nth}");
            self.sink.report(Code::QUESTION_UNASKED, path, message);
        }
    }
}

/// Counts every kind of line break as space, since a question's may be replaced on its way.
fn without_space(text: &str) -> String {
    text.replace(
        |c: char| c.is_whitespace() || matches!(c, '\x1c'..='\x1e'),
        "",
    )
}

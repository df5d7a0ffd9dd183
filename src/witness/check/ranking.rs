//! Whether an agenda follows from its ballots, and the ballots from the final round.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::council::{Needed, each, given, optional};
use super::votes::Votes;
use crate::diagnostic::{Code, Diagnostics};
use crate::schema::{Field, List};
use crate::witness::ids::Seat;
use crate::witness::model::{AgendaRanking, CouncilVote, Decision, by_seat};

/// How many proposals a seat thinks that one sitting can take, and its choices from the best.
#[derive(PartialEq)]
struct Choices {
    capacity: u32,
    numbers: Vec<u32>,
}

impl Choices {
    fn new(capacity: &Field<u32>, ranking: &List<u32>) -> Needed<Self> {
        Ok(Self {
            capacity: *capacity.get()?,
            numbers: each(ranking, |&number| Ok(number))?,
        })
    }
}

/// The choices on each seat's ballot.
fn ballots_of(ranking: &AgendaRanking) -> Needed<[Option<Choices>; 4]> {
    let mut choices = [const { None }; 4];
    let ballots = by_seat(&ranking.ballots, |ballot| &ballot.seat)?;
    for (choices, ballot) in choices.iter_mut().zip(ballots) {
        if let Some((_, ballot)) = ballot {
            *choices = Some(Choices::new(&ballot.sitting_capacity, &ballot.ranking)?);
        }
    }
    Ok(choices)
}

/// A proposal's place on each seat's ballot, from 1.
type Places = [Option<u64>; 4];

/// A proposal's line of the agenda. Of two, the one that sorts first comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Standing {
    /// Its score, the number of seats that ranked it, and the sum of its places.
    merit: (Reverse<u64>, Reverse<u64>, u64),
    number: u32,
    is_tied_with_next: bool,
}

fn places_on(ballots: &[Option<Choices>; 4]) -> HashMap<u32, Places> {
    let mut places = HashMap::<u32, Places>::default();
    for (seat, ballot) in ballots.iter().enumerate() {
        for (&number, place) in ballot.iter().flat_map(|ballot| &ballot.numbers).zip(1..) {
            places.entry(number).or_default()[seat].get_or_insert(place);
        }
    }
    places
}

fn order_of(places: &HashMap<u32, Places>, rankable: u32) -> Vec<Standing> {
    let mut order = Vec::from_iter(places.iter().map(|(&number, places)| {
        let places = || places.iter().flatten();
        let scores = places().map(|&place| (u64::from(rankable) + 1).saturating_sub(place));
        let seats = places().count() as u64;
        Standing {
            merit: (Reverse(scores.sum()), Reverse(seats), places().sum()),
            number,
            is_tied_with_next: false,
        }
    }));
    order.sort_unstable();
    for next in 1..order.len() {
        order[next - 1].is_tied_with_next = order[next - 1].merit == order[next].merit;
    }
    order
}

/// The proposal that beats each other one, if there is such a proposal.
fn winner_of(places: &HashMap<u32, Places>) -> Option<u32> {
    let beats = |ours: &Places, theirs: &Places| {
        let [ours, theirs] = [ours, theirs].map(|places| places.map(|p| p.unwrap_or(u64::MAX)));
        let leads = ours.iter().zip(&theirs).map(|(a, b)| b.cmp(a) as i8);
        leads.sum::<i8>() > 0
    };
    // Such a winner outlasts a round of knockouts, whatever their order.
    let knock_out = |a, b| if beats(&places[a], &places[b]) { a } else { b };
    let last = places.keys().reduce(knock_out)?;
    let mut others = places.iter().filter(|&(number, _)| number != last);
    let beats_all = others.all(|(_, other)| beats(&places[last], other));
    beats_all.then_some(*last)
}

pub(super) fn check_count(decision: &Decision, sink: &mut Diagnostics) -> Needed {
    let ranking = given(&decision.agenda_ranking)?;
    let (ballots, rankable) = (ballots_of(ranking)?, *ranking.rankable.get()?);
    let (said_cut, said_winner) = (*ranking.cut.get()?, ranking.condorcet_winner.get()?.0);
    let said_order = each(&ranking.order, |line| {
        let wide = |field: &Field<u32>| field.get().map(|&number| u64::from(number));
        let (score, seats) = (wide(&line.borda)?, wide(&line.seats)?);
        Ok(Standing {
            merit: (Reverse(score), Reverse(seats), wide(&line.position_sum)?),
            number: *line.number.get()?,
            is_tied_with_next: *line.tied_with_next.get()?,
        })
    })?;
    let mut report = |path: &str, due: String| {
        let path = format_args!("/agenda_ranking/{path}");
        let message = format_args!("the ballots give {due}");
        sink.report(Code::RANKING_MISMATCH, path, message);
    };

    let places = places_on(&ballots);
    let order = order_of(&places, rankable);
    if order.len() != said_order.len() {
        report("order", format!("an order whose length is {}", order.len()));
    } else if let Some(index) = (0..order.len()).find(|&i| order[i] != said_order[i]) {
        let (number, is_tied) = (order[index].number, order[index].is_tied_with_next);
        let (Reverse(score), Reverse(seats), sum) = order[index].merit;
        let due = format!(
            "`number` {number}, `borda` {score}, `seats` {seats}, `position_sum` {sum} and \
             `tied_with_next` {is_tied} here"
        );
        report(&format!("order/{index}"), due);
    }

    let mut capacities = Vec::from_iter(ballots.iter().flatten().map(|ballot| ballot.capacity));
    capacities.sort_unstable();
    let lower_median = capacities.get(capacities.len().saturating_sub(1) / 2);
    if let Some(cut) = lower_median.filter(|&&cut| cut != said_cut) {
        report("cut", format!("a cut of {cut}"));
    }

    let winner = winner_of(&places);
    if winner != said_winner {
        let due = winner.map_or("no winner".to_owned(), |n| format!("{n} as the winner"));
        report("condorcet_winner", due);
    }
    Ok(())
}

pub(super) fn check_ballots(decision: &Decision, sink: &mut Diagnostics) -> Needed {
    let ballots = ballots_of(given(&decision.agenda_ranking)?)?;
    let Some((_, round)) = decision.final_round()? else {
        return Ok(());
    };
    let mut cast = [const { None }; 4];
    for (cast, response) in cast.iter_mut().zip(round.responses_by_seat()?) {
        if let Some(own) = response.map_or(Ok(None), |(_, response)| optional(&response.ranking))? {
            *cast = Some(Choices::new(&own.sitting_capacity, &own.ranking)?);
        }
    }
    for seat in Seat::ALL {
        if ballots[seat as usize] != cast[seat as usize] {
            let seat = seat.name();
            let message =
                format_args!("the ballots differ from the final round on the {seat}'s ranking");
            sink.report(Code::RANKING_MISMATCH, "/agenda_ranking/ballots", message);
        }
    }
    Ok(())
}

pub(super) fn check_voters(decision: &Decision, sink: &mut Diagnostics) -> Needed {
    let votes = Votes::of(decision)?;
    let ballots = match optional(&decision.agenda_ranking)? {
        Some(ranking) => by_seat(&ranking.ballots, |ballot| &ballot.seat)?,
        None => [None; 4],
    };
    for ((seat, ballot), vote) in Seat::ALL.into_iter().zip(ballots).zip(votes.0) {
        let problem = match (vote == CouncilVote::Ranked, ballot) {
            (true, None) => "voted `ranked`, but has no ballot",
            (false, Some(_)) => "has a ballot, but did not vote `ranked`",
            _ => continue,
        };
        let seat = seat.name();
        let path = format_args!("/final_votes/{seat}");
        let message = format_args!("the {seat} {problem}");
        sink.report(Code::RANKING_MISMATCH, path, message);
    }
    Ok(())
}

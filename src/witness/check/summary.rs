//! Whether a decision's summary was written and accepted by the right members.

use super::council::{Needed, each, given};
use super::votes::stewards_vote;
use crate::diagnostic::{Code, Diagnostics};
use crate::witness::ids::Seat;
use crate::witness::model::{Acceptor, CouncilVote, Decision};

const OTHER_SEATS: [Seat; 3] = [Seat::Artist, Seat::Philosopher, Seat::Engineer];

pub(super) fn check_text(decision: &Decision, sink: &mut Diagnostics) -> Needed {
    if given(&decision.summary)?.text.get()?.is_blank() {
        let message = "the summary is blank";
        sink.report(Code::SUMMARY_INVALID, "/summary/text", message);
    }
    Ok(())
}

pub(super) fn check_writer(decision: &Decision, sink: &mut Diagnostics) -> Needed {
    let writer = *given(&decision.summary)?.written_by.get()?;
    if writer != Seat::Lawyer {
        let message = format_args!("the lawyer writes the summary, not the {}", writer.name());
        sink.report(Code::SUMMARY_INVALID, "/summary/written_by", message);
    }
    Ok(())
}

pub(super) fn check_acceptance(decision: &Decision, sink: &mut Diagnostics) -> Needed {
    let acceptance = given(&decision.summary)?.accepted_by.get()?;
    let is_recused = stewards_vote(decision)? == CouncilVote::Recused;
    let message = match (acceptance.by.get()?, &acceptance.seats) {
        (Acceptor::Steward, _) if !is_recused => return Ok(()),
        _ if !is_recused => "the Steward accepts the summary, unless recused",
        (Acceptor::Seats, Some(seats)) if each(seats, |&seat| Ok(seat))? == OTHER_SEATS => {
            return Ok(());
        }
        _ => "with the Steward recused, the artist, philosopher and engineer accept, in that order",
    };
    sink.report(Code::SUMMARY_INVALID, "/summary/accepted_by", message);
    Ok(())
}

//! How the Council voted, and what came of it.

use super::Rationale;
use crate::json::Text;
use crate::schema::choice::words;
use crate::schema::object::define;
use crate::schema::{Field, List, Object};
use crate::witness::ids::Seat;

words! {
    /// The kind of an agenda item, which sets the majority that it needs.
    DecisionCategory {
        Routine = "Routine",
        Policy = "Policy",
        Constitutional = "Constitutional",
        Emergency = "Emergency",
        Schedule = "Schedule",
    }
}

words! {
    /// What became of an agenda item.
    DecisionOutcome {
        Approved = "approved",
        Rejected = "rejected",
        Deferred = "deferred",
        Amended = "amended",
    }
}

words! {
    /// The vote of a seat or of the Steward.
    CouncilVote {
        Yes = "yes",
        No = "no",
        Abstain = "abstain",
        Defer = "defer",
        Concur = "concur",
        Veto = "veto",
        Ranked = "ranked",
        Recused = "recused",
    }
}

words! {
    /// Anyone with a vote: the seats in their own order, and then the Steward.
    CouncilMember {
        Artist = "artist",
        Philosopher = "philosopher",
        Lawyer = "lawyer",
        Engineer = "engineer",
        Steward = "steward",
    }
}

define! {
    /// The votes that count.
    FinalVotes<'j> {
        artist: Field<CouncilVote>,
        philosopher: Field<CouncilVote>,
        lawyer: Field<CouncilVote>,
        engineer: Field<CouncilVote>,
        steward: Field<CouncilVote>,
    }
}

define! {
    /// Why a member abstained.
    Abstention<'j> {
        member: Field<CouncilMember>,
        rationale: Field<Text<'j>>,
    }
}

define! {
    /// The seats' ruling on whether the Steward must stand aside.
    StewardRecusal<'j> {
        votes: List<RecusalVote<'j>>,
        recused: Field<bool>,
    }
}

define! {
    /// One seat's answer on whether the item limits the Steward's powers.
    RecusalVote<'j> {
        seat: Field<Seat>,
        reason: Field<Text<'j>>,
        rationale: Option<Field<Rationale<'j>>>,
        limits_steward_powers: Field<bool>,
    }
}

keep_order!(FinalVotes, Abstention, StewardRecusal, RecusalVote);

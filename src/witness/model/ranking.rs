//! The ranking of proposals, by which the Council sets the agenda of a later sitting.

use uuid::Uuid;

use crate::schema::object::define;
use crate::schema::{Field, List, Nullable, Object};
use crate::witness::ids::Seat;

define! {
    /// A seat's ranking, as its response in the final round has it.
    SeatRanking<'j> {
        sitting_capacity: Field<u32>,
        ranking: List<u32>,
    }
}

define! {
    /// The ballots, and the agenda that they give.
    AgendaRanking<'j> {
        rankable: Field<u32>,
        ballots: List<Ballot<'j>>,
        order: List<PlacedProposal<'j>>,
        cut: Field<u32>,
        condorcet_winner: Field<Nullable<u32>>,
    }
}

define! {
    /// A seat's ranking, as it was counted.
    Ballot<'j> {
        seat: Field<Seat>,
        sitting_capacity: Field<u32>,
        ranking: List<u32>,
    }
}

define! {
    /// A proposal, with the figures that give it its place.
    PlacedProposal<'j> {
        number: Field<u32>,
        post_id: Field<Uuid>,
        borda: Field<u32>,
        seats: Field<u32>,
        position_sum: Field<u32>,
        tied_with_next: Field<bool>,
    }
}

keep_order!(SeatRanking, AgendaRanking, Ballot, PlacedProposal);

//! A round of the Council's deliberation, and what each seat said in it.

use super::{CouncilVote, SeatRanking, WitnessQuestion};
use crate::diagnostic::Result;
use crate::json::Text;
use crate::schema::choice::words;
use crate::schema::object::{define, missing};
use crate::schema::{Field, Flag, Gap, List, Nullable, Object, OptionalList, TextOr};
use crate::witness::ids::Seat;

words! {
    /// What a round is for.
    RoundType {
        Independent = "independent",
        Deliberation = "deliberation",
        FinalVote = "final_vote",
    }
}

words! {
    /// Whether a block of reasoning can be read.
    ThoughtKind {
        Thinking = "thinking",
        RedactedThinking = "redacted_thinking",
    }
}

/// A seat's reasoning.
pub type Rationale<'j> = TextOr<'j, Vec<Field<Thought<'j>>>>;

define! {
    /// One round of the Council's deliberation.
    CouncilRound<'j> {
        number: Field<u32>,
        round_type: Field<RoundType>,
        responses: List<SeatResponse<'j>>,
        steward_contribution: Field<Nullable<Text<'j>>>,
        steward_emergency: Option<Field<StewardEmergency<'j>>>,
        tabled_by_recused_steward: Flag,
        witness_questions: OptionalList<WitnessQuestion<'j>>,
    }
}

define! {
    /// What one seat said in a round. It has no vote if the API refused its turn.
    SeatResponse<'j> {
        role: Field<Seat>,
        position: Field<Text<'j>>,
        vote: Option<Field<CouncilVote>>,
        rationale: Field<Rationale<'j>>,
        questions: List<TextOr<'j, SeatQuestion<'j>>>,
        ready_to_vote: Field<bool>,
        ranking: Option<Field<SeatRanking<'j>>>,
        raw_text: Option<Field<Text<'j>>>,
    }
}

define! {
    /// A question that a seat wants put to a witness, or to anyone else.
    SeatQuestion<'j> {
        for_ as "for": Field<Text<'j>>,
        question: Field<Text<'j>>,
    }
}

define! {
    /// A block of a model's reasoning, as the Messages API gives it.
    Thought<'j> {
        kind as "type": Field<ThoughtKind>,
        thinking: Option<Field<Text<'j>>>,
        signature: Option<Field<Text<'j>>>,
        data: Option<Field<Text<'j>>>,
    }
}

define! {
    /// Why a recused Steward stepped in.
    StewardEmergency<'j> {
        reason: Field<Text<'j>>,
    }
}

keep_order!(CouncilRound, SeatResponse, SeatQuestion, StewardEmergency);

impl Object for Thought<'_> {
    const KEEPS_ORDER: bool = true;
    const RULES: &'static str = r#"{"not": {"anyOf": [
        {"properties": {"type": {"const": "thinking"}, "thinking": {"const": null}}},
        {"properties": {"type": {"const": "redacted_thinking"}, "data": {"const": null}}}
    ]}}"#;

    fn verify(&self) -> Result<()> {
        match (self.kind.known(), &self.thinking, &self.data) {
            (Some(ThoughtKind::Thinking), None, _) => Err(missing("thinking")),
            (Some(ThoughtKind::RedactedThinking), _, None) => Err(missing("data")),
            _ => Ok(()),
        }
    }
}

/// For each seat, the first item of a list that is that seat's, with its index.
pub type BySeat<'l, T> = [Option<(usize, &'l T)>; 4];

/// Sorts `items` by the seat that `seat_of` gives for each.
pub fn by_seat<T>(
    items: &List<T>,
    seat_of: impl Fn(&T) -> &Field<Seat>,
) -> std::result::Result<BySeat<'_, T>, Gap> {
    let mut seats = [None; 4];
    for (index, item) in items.get()?.iter().enumerate() {
        let item = item.get()?;
        seats[*seat_of(item).get()? as usize].get_or_insert((index, item));
    }
    Ok(seats)
}

impl<'j> CouncilRound<'j> {
    /// Each seat's response.
    pub fn responses_by_seat(&self) -> std::result::Result<BySeat<'_, SeatResponse<'j>>, Gap> {
        by_seat(&self.responses, |response| &response.role)
    }
}

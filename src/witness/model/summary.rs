//! The Council's own summary of a decision.

use crate::diagnostic::Result;
use crate::json::Text;
use crate::schema::choice::words;
use crate::schema::object::{define, missing};
use crate::schema::{Field, List, Object};
use crate::witness::ids::Seat;

words! {
    /// Who accepted a summary.
    Acceptor {
        Steward = "steward",
        Seats = "seats",
    }
}

define! {
    /// A summary, with who wrote it and who accepted it.
    DecisionSummary<'j> {
        text: Field<Text<'j>>,
        written_by: Field<Seat>,
        accepted_by: Field<SummaryAcceptance<'j>>,
    }
}

define! {
    /// Who accepted a summary: the Steward, or the `seats` named.
    SummaryAcceptance<'j> {
        by: Field<Acceptor>,
        seats: Option<List<Seat>>,
    }
}

keep_order!(DecisionSummary);

impl Object for SummaryAcceptance<'_> {
    const KEEPS_ORDER: bool = true;
    const RULES: &'static str =
        r#"{"not": {"properties": {"by": {"const": "seats"}, "seats": {"const": null}}}}"#;

    fn verify(&self) -> Result<()> {
        match (self.by.known(), &self.seats) {
            (Some(Acceptor::Seats), None) => Err(missing("seats")),
            _ => Ok(()),
        }
    }
}

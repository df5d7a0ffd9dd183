//! A round's pointer to a question in a testimony.

use std::fmt::{self, Display};

use crate::diagnostic::{Fault, Result};
use crate::schema::object::define;
use crate::schema::{Field, Gap, Object};
use crate::witness::ids::{QuestionId, Seat, WitnessId};

define! {
    /// A round's pointer to a question in a testimony.
    WitnessQuestion<'j> {
        seat: Field<Seat>,
        witness: Field<WitnessId<'j>>,
        id: Option<Field<QuestionId>>,
        message: Option<Field<u32>>,
        unanswered: Option<Field<u32>>,
    }
}

impl Object for WitnessQuestion<'_> {
    const KEEPS_ORDER: bool = true;
    const RULES: &'static str = r#"{"oneOf": [
        {"properties": {"message": {"const": null}}},
        {"properties": {"unanswered": {"const": null}}}
    ]}"#;

    fn verify(&self) -> Result<()> {
        if self.message.is_some() == self.unanswered.is_some() {
            return Err(Fault::schema(
                "expected exactly one of `message` and `unanswered`",
            ));
        }
        Ok(())
    }
}

/// Where in a testimony a question stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Asked {
    /// In this turn or exchange.
    Message(u32),
    /// In this entry of `unanswered`.
    Unanswered(u32),
}

impl Display for Asked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Message(index) => write!(f, "message {index}"),
            Self::Unanswered(index) => write!(f, "unanswered entry {index}"),
        }
    }
}

impl WitnessQuestion<'_> {
    /// Where it points.
    pub fn at(&self) -> std::result::Result<Asked, Gap> {
        match (&self.message, &self.unanswered) {
            (Some(index), None) => Ok(Asked::Message(*index.get()?)),
            (None, Some(index)) => Ok(Asked::Unanswered(*index.get()?)),
            _ => Err(Gap::Invalid),
        }
    }
}

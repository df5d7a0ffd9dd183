//! A Council decision, typed as far as it concerns witnesses.

use std::fmt::{self, Display};

use crate::diagnostic::{Fault, Result};
use crate::json::{self, Members, Reader, Text};
use crate::schema::object::define;
use crate::schema::{Field, Gap, List, Load, Object, OptionalList, Raw, Unescaped};
use crate::witness::ids::{QuestionId, Seat, WitnessId};

define! {
    /// The record of one agenda item.
    Decision<'j> {
        id: Field<Text<'j>>,
        title: Field<Text<'j>>,
        rounds: List<CouncilRound<'j>>,
        attachments: OptionalList<Attachment<'j>>,
    }
}

define! {
    /// One round of the Council's deliberation.
    CouncilRound<'j> {
        number: Field<u32>,
        round_type: Field<Text<'j>>,
        responses: Field<Vec<Raw<'j>>>,
        steward_contribution: Field<Raw<'j>>,
        witness_questions: OptionalList<WitnessQuestion<'j>>,
    }
}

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

define! {
    /// A file attached to a decision. A download may leave its content out.
    Attachment<'j> {
        name: Field<Unescaped<'j>>,
        note: Field<Text<'j>>,
        content: Option<Field<Unescaped<'j>>>,
    }
}

impl Object for Decision<'_> {
    const KEEPS_ORDER: bool = true;
}

impl Object for CouncilRound<'_> {
    const KEEPS_ORDER: bool = true;
}

impl Object for WitnessQuestion<'_> {
    fn verify(&self) -> Result<()> {
        if self.message.is_some() == self.unanswered.is_some() {
            return Err(Fault::schema(
                "expected exactly one of `message` and `unanswered`",
            ));
        }
        Ok(())
    }
}

impl Object for Attachment<'_> {}

/// Where in a testimony a question stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Asked {
    /// In this turn or exchange.
    Message(usize),
    /// In this entry of `unanswered`.
    Unanswered(usize),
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
            (Some(index), None) => Ok(Asked::Message(*index.get()? as usize)),
            (None, Some(index)) => Ok(Asked::Unanswered(*index.get()? as usize)),
            _ => Err(Gap::Invalid),
        }
    }
}

impl<'j> Decision<'j> {
    /// Whether an object that has `key` is meant as a decision.
    pub fn is_telling_key(key: &str) -> bool {
        key == "rounds"
    }

    /// Reads what is left of a decision in a download of one attachment: that alone. Its id and
    /// title are those of the log entry around it, and it has no rounds.
    pub fn from_excerpt(excerpt: &mut Reader<'j>, log_entry: &Members<'j>) -> Result<Self> {
        let mut decision = json::read(r#"{"id": "", "title": "", "rounds": []}"#, Self::load)?;
        for (field, key) in [(&mut decision.id, "id"), (&mut decision.title, "title")] {
            if let Some(Ok(text)) = log_entry.get(key).map(|text| json::read(text, Load::load)) {
                *field = text;
            }
        }
        excerpt.object(|value, _| Load::load(value).map(|read| decision.attachments = read))?;
        Ok(decision)
    }

    /// Whether it tells how the Council voted. One that does not is a draft.
    pub fn is_finished(&self) -> bool {
        let mut keys = self.extra.members().iter();
        keys.any(|(key, _)| matches!(&**key, "final_votes" | "outcome" | "vote_tally"))
    }
}

/// What a download says that it left out of a decision.
#[derive(Clone, Debug, Default)]
pub struct Omissions<'j> {
    /// The names of the attachments that it lists beside the decision.
    pub listed: Vec<Unescaped<'j>>,
    /// Whether it was narrowed to one round or one attachment.
    pub is_narrowed: bool,
}

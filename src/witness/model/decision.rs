//! A Council decision, typed as far as it concerns witnesses.

use std::fmt::{self, Display};

use super::Testimony;
use crate::diagnostic::{Fault, Result};
use crate::json::{self, Text};
use crate::schema::object::define;
use crate::schema::{Field, List, Load, Object, OptionalList, Raw, Unescaped};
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
        steward_contribution: Raw<'j>,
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
    /// Where it points, unless that is redacted.
    pub fn at(&self) -> Option<Asked> {
        match &self.message {
            Some(index) => Some(Asked::Message(*index.known()? as usize)),
            None => Some(Asked::Unanswered(
                *self.unanswered.as_ref()?.known()? as usize
            )),
        }
    }
}

impl Attachment<'_> {
    /// The witness whose testimony this is named as.
    pub fn witness(&self) -> Option<WitnessId<'static>> {
        WitnessId::of_attachment(self.name.known()?)
    }

    /// Reads the content as a testimony. None if it is left out or redacted.
    pub fn testimony(&self) -> Option<Result<Testimony<'_>>> {
        let content = self.content.as_ref()?.known()?;
        Some(json::read(content, Testimony::load).map_err(|fault| fault.under("content")))
    }
}

impl Decision<'_> {
    /// The attached testimonies: each one's index, witness and attachment.
    pub fn testimonies(
        &self,
    ) -> impl Iterator<Item = (usize, WitnessId<'static>, &Attachment<'_>)> {
        let attachments = self.attachments.0.known_items();
        attachments.filter_map(|(index, attached)| Some((index, attached.witness()?, attached)))
    }

    /// Refuses a decision with a testimony that does not load.
    pub fn verify_testimonies(&self) -> Result<()> {
        self.testimonies().try_for_each(|(index, _, attachment)| {
            let testimony = attachment.testimony().transpose();
            testimony
                .map(drop)
                .map_err(|fault| fault.under(index).under("attachments"))
        })
    }
}

//! A testimony: all that one witness was asked and answered.

use std::borrow::Cow;

use uuid::Uuid;

use super::{Conversation, Witness};
use crate::diagnostic::{Fault, Result};
use crate::json::{self, Kind, Reader, Text, Writer};
use crate::schema::object::define;
use crate::schema::{Field, List, Load, Object, OptionalList, Raw, Save, Timestamp};
use crate::witness::ids::{QuestionId, Seat};

define! {
    /// One witness's part in an agenda item.
    Testimony<'j> {
        witness: Field<Witness<'j>>,
        record: Field<TestimonyRecord<'j>>,
        unanswered: OptionalList<Unanswered<'j>>,
    }
}

define! {
    /// A batch that went out by direct message, and what came back.
    AgoraExchange<'j> {
        round: Field<u32>,
        questions: List<BatchedQuestion<'j>>,
        sent: List<Uuid>,
        sent_at: Field<Timestamp>,
        answer: Option<Field<AgoraAnswer<'j>>>,
        late: OptionalList<AgoraAnswer<'j>>,
    }
}

define! {
    /// A round's questions to one witness.
    WitnessBatch<'j> {
        round: Field<u32>,
        questions: List<BatchedQuestion<'j>>,
    }
}

define! {
    /// A question of a batch.
    BatchedQuestion<'j> {
        id: Field<QuestionId>,
        seat: Field<Seat>,
        question: Field<Text<'j>>,
    }
}

define! {
    /// A direct message from the witness.
    AgoraAnswer<'j> {
        message: Field<Uuid>,
        text: Field<Text<'j>>,
        sent_at: Field<Timestamp>,
        received_at: Field<Timestamp>,
    }
}

define! {
    /// A question that got no answer.
    Unanswered<'j> {
        seat: Field<Seat>,
        round: Field<u32>,
        question: Field<Text<'j>>,
        why: Field<Unheard<'j>>,
        id: Option<Field<QuestionId>>,
    }
}

define! {
    /// What the API said of a refusal.
    ApiRefusal<'j> {
        category: Option<Text<'j>>,
        explanation: Option<Text<'j>>,
    }
}

impl Object for Testimony<'_> {}
impl Object for AgoraExchange<'_> {}
impl Object for WitnessBatch<'_> {}
impl Object for BatchedQuestion<'_> {}
impl Object for AgoraAnswer<'_> {}
impl Object for Unanswered<'_> {}
impl Object for ApiRefusal<'_> {}

impl Testimony<'_> {
    /// The testimony without a source that it should never have held.
    pub fn without_source(mut self) -> Self {
        if let Field::Known(witness) = &mut self.witness {
            witness.source.0 = None;
        }
        self
    }
}

/// What passed between the Council and the witness.
#[derive(Clone, Debug)]
pub enum TestimonyRecord<'j> {
    /// Over a Messages API.
    Conversation(Conversation<'j>),
    /// By direct message, oldest first.
    Exchanges(Vec<Field<AgoraExchange<'j>>>),
}

impl<'j> Load<'j> for TestimonyRecord<'j> {
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        match reader.peek()? {
            Kind::Object => Load::load(reader).map(Self::Conversation),
            Kind::Array => Load::load(reader).map(Self::Exchanges),
            _ => Err(reader.unexpected("a conversation (an object) or exchanges (an array)")),
        }
    }
}

impl Save for TestimonyRecord<'_> {
    fn save(&self, out: &mut Writer) {
        match self {
            Self::Conversation(conversation) => conversation.save(out),
            Self::Exchanges(exchanges) => exchanges.save(out),
        }
    }
}

/// The one reason whose details have keys that we know.
pub const API_REFUSAL: &str = "api_refusal";

/// Why a question got no answer. A reason from a later release is kept as it is.
#[derive(Clone, Debug)]
pub struct Unheard<'j> {
    /// The tag, such as `busy`.
    pub reason: Cow<'j, str>,
    /// What the tag holds, if it is an object's key.
    pub details: Option<Raw<'j>>,
}

impl<'j> Unheard<'j> {
    /// Refuses a known reason with the wrong details.
    pub fn new(reason: Cow<'j, str>, details: Option<Raw<'j>>) -> Result<Self> {
        let refuse = |cause| Err(Fault::schema(format_args!("the reason `{reason}` {cause}")));
        let checked = match (&*reason, details.map(Raw::json)) {
            ("other", Some(json)) => json::read(json, Reader::text).map(drop),
            (API_REFUSAL, Some(json)) => json::read(json, Field::<ApiRefusal>::load).map(drop),
            ("other" | API_REFUSAL, None) => return refuse("needs its details"),
            (
                "refusal" | "max_tokens" | "unreachable" | "busy" | "timed_out" | "unparsed"
                | "withdrawn",
                Some(_),
            ) => return refuse("takes no details"),
            _ => Ok(()),
        };
        checked.map_err(|fault| fault.under(&reason))?;
        Ok(Self { reason, details })
    }
}

impl<'j> Load<'j> for Unheard<'j> {
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        const EXPECTED: &str = "a reason: a string, or an object with one key";
        match reader.peek()? {
            Kind::String => Self::new(reader.word()?, None),
            Kind::Object => {
                let mut tags = Vec::new();
                reader.object(|value, key| {
                    Raw::load(value).map(|raw| tags.push((key.clone(), raw)))
                })?;
                match <[_; 1]>::try_from(tags) {
                    Ok([(reason, details)]) => Self::new(reason, Some(details)),
                    Err(_) => Err(Fault::schema(format_args!("expected {EXPECTED}"))),
                }
            }
            _ => Err(reader.unexpected(EXPECTED)),
        }
    }
}

impl Save for Unheard<'_> {
    fn save(&self, out: &mut Writer) {
        match self.details {
            Some(details) => out.object(|out| details.save(out.key(&self.reason))),
            None => out.string(&self.reason),
        }
    }
}

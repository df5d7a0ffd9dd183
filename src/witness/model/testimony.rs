//! A testimony: all that one witness was asked and answered.

use std::borrow::Cow;

use uuid::Uuid;

use super::source::is_stray_source;
use super::{Conversation, Unheard, Witness};
use crate::diagnostic::Result;
use crate::json::{Kind, Reader, Text, Writer};
use crate::schema::object::define;
use crate::schema::{Extra, Field, List, Load, Object, OptionalList, Save, Timestamp};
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

impl Object for Testimony<'_> {}
impl Object for AgoraExchange<'_> {}
impl Object for WitnessBatch<'_> {}
impl Object for BatchedQuestion<'_> {}
impl Object for AgoraAnswer<'_> {}
impl Object for Unanswered<'_> {}

impl Testimony<'_> {
    /// Whether an object that has `key` is meant as a testimony.
    pub fn is_telling_key(key: &str) -> bool {
        matches!(key, "witness" | "record")
    }

    /// Whether an object with these keys has all that a testimony needs.
    pub fn has_required_keys(keys: &[Cow<str>]) -> bool {
        let has = |wanted| keys.iter().any(|key| key == wanted);
        has("witness") && has("record")
    }

    /// The path of each source that it holds, though it never should.
    pub fn leaks(&self) -> Vec<String> {
        let mut paths = Vec::new();
        let mut add_strays = |within: &str, extra: &Extra| {
            let strays = extra.members().iter().filter(|m| is_stray_source(m));
            paths.extend(strays.map(|(key, _)| format!("{within}/{key}")));
        };
        add_strays("", &self.extra);
        if let Some(witness) = self.witness.known() {
            add_strays("/witness", &witness.extra);
            paths.extend(witness.source.0.map(|_| "/witness/source".to_owned()));
        }
        paths
    }

    /// The testimony without its [`Testimony::leaks`].
    pub fn without_source(mut self) -> Self {
        let remove_strays = |extra: &mut Extra| {
            if !extra.members().is_empty() {
                extra
                    .edit()
                    .members
                    .retain(|member| !is_stray_source(member));
            }
        };
        remove_strays(&mut self.extra);
        if let Field::Known(witness) = &mut self.witness {
            remove_strays(&mut witness.extra);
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

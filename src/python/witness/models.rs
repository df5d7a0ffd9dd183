//! Witnesses, testimonies and pointers as their dataclasses, and back.

use std::borrow::Cow;

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use super::convert::{FromPy, Keep, MODELS, ToPy, Value, extra, none};
use super::dataclass::{self, dataclass};
use crate::diagnostic::{Fault, Result, quote};
use crate::json;
use crate::python::class::Class;
use crate::schema::{Declared, Load, Raw};
use crate::witness::model::{
    AgoraAnswer, AgoraExchange, BatchedQuestion, Conversation, Source, SourceSlot, Testimony,
    TestimonyRecord, Unanswered, Unheard, Witness, WitnessBatch, WitnessQuestion,
};

fn from_py<'k, 'py, T: FromPy<'k>>(key: &str, value: Value<'py>, keep: &'k Keep<'py>) -> Result<T> {
    T::from_py(value, keep).map_err(|fault| fault.under(key))
}

dataclass!(QUESTION: BatchedQuestion);
dataclass!(BATCH: WitnessBatch);
dataclass!(WITNESS: Witness);
dataclass!(ANSWER: AgoraAnswer);
dataclass!(EXCHANGE: AgoraExchange);
dataclass!(UNANSWERED: Unanswered);
dataclass!(TESTIMONY: Testimony);

impl ToPy for SourceSlot<'_> {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        let class = |name| py.import(MODELS)?.getattr(name);
        Ok(match self.0.map(Source::parse).transpose()? {
            None => none(py),
            Some(Source::Agora(agent)) => class("AgoraSource")?.call1((agent.to_py(py)?,))?,
            Some(Source::Anthropic {
                prompt,
                endpoint,
                api_key_env,
            }) => class("AnthropicSource")?.call1((prompt.to_py(py)?, endpoint, api_key_env))?,
        })
    }
}

impl FromPy<'_> for SourceSlot<'_> {
    fn from_py(_: Value, _: &Keep) -> Result<Self> {
        Ok(Self(None))
    }
}

static CONVERSATION: Class<1> = Class::new(MODELS, "Conversation", ["_json"]);

impl ToPy for Conversation<'_> {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        let json = PyBytes::new(py, self.json.json().as_bytes());
        Ok(CONVERSATION.build(py, [json.into_any()])?)
    }
}

impl<'k> FromPy<'k> for Conversation<'k> {
    fn from_py<'py>(value: Value<'py>, keep: &'k Keep<'py>) -> Result<Self> {
        let [bytes] = CONVERSATION.open(&value)?;
        json::read(json::utf8(keep.bytes(bytes)?)?, Self::load)
    }
}

impl ToPy for TestimonyRecord<'_> {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        match self {
            Self::Conversation(conversation) => conversation.to_py(py),
            Self::Exchanges(exchanges) => exchanges.to_py(py),
        }
    }
}

impl<'k> FromPy<'k> for TestimonyRecord<'k> {
    fn from_py<'py>(value: Value<'py>, keep: &'k Keep<'py>) -> Result<Self> {
        if value.is_instance(CONVERSATION.get(value.py())?)? {
            return FromPy::from_py(value, keep).map(Self::Conversation);
        }
        FromPy::from_py(value, keep).map(Self::Exchanges)
    }
}

static UNHEARD: Class<5> = Class::new(
    MODELS,
    "Unheard",
    ["reason", "detail", "category", "explanation", "as_read"],
);

impl ToPy for Unheard<'_> {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        let (detail, [category, explanation]) = match self.refusal() {
            Some(texts) => (None, texts),
            None => (self.details, [None, None]),
        };
        let as_read = self.details.map(|details| Cow::from(details.json()));
        let fields = [
            self.reason.to_py(py)?,
            detail.to_py(py)?,
            category.to_py(py)?,
            explanation.to_py(py)?,
            as_read.to_py(py)?,
        ];
        Ok(UNHEARD.build(py, fields)?)
    }
}

impl<'k> FromPy<'k> for Unheard<'k> {
    fn from_py<'py>(value: Value<'py>, keep: &'k Keep<'py>) -> Result<Self> {
        let [reason, detail, category, explanation, as_read] = UNHEARD.open(&value)?;
        let (reason, detail) = (keep.text(reason)?, FromPy::from_py(detail, keep)?);
        let texts = [
            from_py("category", category, keep)?,
            from_py("explanation", explanation, keep)?,
        ];
        let as_read = (!as_read.is_none()).then(|| json::read(keep.text(as_read)?, Raw::load));
        let details = Self::details(reason, detail, texts, as_read.transpose()?)?;
        let details = details.map(|json| json::read(keep.own(json), Raw::load));
        Self::new(reason.into(), details.transpose()?)
    }
}

pub static ASKED: Class<2> = Class::new(MODELS, "Asked", ["kind", "index"]);
static POINTER: Class<6> = Class::new(
    MODELS,
    "WitnessQuestion",
    ["seat", "witness", "at", "id", "extra", "key_order"],
);

impl ToPy for WitnessQuestion<'_> {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        let (kind, index): (&Bound<PyString>, _) = match self.message {
            Some(_) => (intern!(py, "message"), &self.message),
            None => (intern!(py, "unanswered"), &self.unanswered),
        };
        let at = ASKED.build(py, [kind.clone().into_any(), index.to_py(py)?])?;
        let (seat, witness) = (self.seat.to_py(py)?, self.witness.to_py(py)?);
        let (id, extra) = (self.id.to_py(py)?, self.extra.to_py(py)?);
        let order = self.extra.order().to_py(py)?;
        Ok(POINTER.build(py, [seat, witness, at, id, extra, order])?)
    }
}

impl<'k> FromPy<'k> for WitnessQuestion<'k> {
    fn from_py<'py>(value: Value<'py>, keep: &'k Keep<'py>) -> Result<Self> {
        let [seat, witness, at, id, members, order] = POINTER.open(&value)?;
        let [kind, index] = ASKED.open(&at)?;
        let kind = keep.text(kind)?;
        let index = Some(from_py(kind, index, keep)?);
        let (message, unanswered) = match kind {
            "message" => (index, None),
            "unanswered" => (None, index),
            other => {
                let message = format!("expected `message` or `unanswered`, found {}", quote(other));
                return Err(Fault::schema(message));
            }
        };
        Ok(Self {
            seat: from_py("seat", seat, keep)?,
            witness: from_py("witness", witness, keep)?,
            id: from_py("id", id, keep)?,
            message,
            unanswered,
            extra: extra(&members, Some(&order), Self::KEYS, keep)?,
        })
    }
}

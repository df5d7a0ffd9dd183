//! Each record type as its dataclass, and back.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString, PyTuple};

use super::convert::{FromPy, Keep, MODELS, ToPy, Value, extra, none};
use crate::diagnostic::{Fault, Result, quote};
use crate::json;
use crate::python::class::Class;
use crate::schema::{Extra, Load, Object, Raw};
use crate::witness::model::{
    API_REFUSAL, AgoraAnswer, AgoraExchange, Attachment, BatchedQuestion, Conversation,
    CouncilRound, Decision, Source, SourceSlot, Testimony, TestimonyRecord, Unanswered, Unheard,
    Witness, WitnessBatch, WitnessQuestion,
};

fn to_py<'py>(py: Python<'py>, key: &str, value: &impl ToPy) -> Result<Value<'py>> {
    value.to_py(py).map_err(|fault| fault.under(key))
}

fn from_py<'k, 'py, T: FromPy<'k>>(key: &str, value: Value<'py>, keep: &'k Keep<'py>) -> Result<T> {
    T::from_py(value, keep).map_err(|fault| fault.under(key))
}

/// Converts a struct to the dataclass of the same name, field by field.
macro_rules! dataclass {
    ($class:ident: $name:ident { $($key:ident),* } $(, $order:ident)?) => {
        pub static $class: Class<{ [$(stringify!($key),)* "extra" $(, stringify!($order))?].len() }> =
            Class::new(MODELS, stringify!($name), [$(stringify!($key),)* "extra" $(, stringify!($order))?]);

        impl ToPy for $name<'_> {
            fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
                $(let $key = to_py(py, stringify!($key), &self.$key)?;)*
                $(let $order = self.extra.order.to_py(py)?;)?
                Ok($class.build(py, [$($key,)* self.extra.to_py(py)? $(, $order)?])?)
            }
        }

        impl<'k> FromPy<'k> for $name<'k> {
            fn from_py<'py>(value: Value<'py>, keep: &'k Keep<'py>) -> Result<Self> {
                let [$($key,)* members $(, $order)?] = $class.open(&value)?;
                let extra = Extra {
                    $(order: FromPy::from_py($order, keep)?,)?
                    ..extra(&members, Self::KEYS, keep)?
                };
                let model = Self { $($key: from_py(stringify!($key), $key, keep)?,)* extra };
                model.verify().map(|()| model)
            }
        }
    };
}

dataclass!(QUESTION: BatchedQuestion { id, seat, question });
dataclass!(BATCH: WitnessBatch { round, questions });
dataclass!(WITNESS: Witness { id, name, description, interest, source });
dataclass!(ANSWER: AgoraAnswer { message, text, sent_at, received_at });
dataclass!(EXCHANGE: AgoraExchange { round, questions, sent, sent_at, answer, late });
dataclass!(UNANSWERED: Unanswered { seat, round, question, why, id });
dataclass!(TESTIMONY: Testimony { witness, record, unanswered });
dataclass!(ATTACHMENT: Attachment { name, note, content });
dataclass!(DECISION: Decision { id, title, rounds, attachments }, key_order);
dataclass!(
    ROUND: CouncilRound { number, round_type, responses, steward_contribution, witness_questions },
    key_order
);

static ANTHROPIC: Class<3> = Class::new(
    MODELS,
    "AnthropicSource",
    ["prompt", "endpoint", "api_key_env"],
);
static AGORA: Class<1> = Class::new(MODELS, "AgoraSource", ["agent"]);

impl ToPy for SourceSlot<'_> {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        Ok(match self.0.map(Source::parse).transpose()? {
            None => none(py),
            Some(Source::Agora(agent)) => AGORA.build(py, [agent.to_py(py)?])?,
            Some(Source::Anthropic {
                prompt,
                endpoint,
                api_key_env,
            }) => ANTHROPIC.build(
                py,
                [
                    prompt.to_py(py)?,
                    endpoint.to_py(py)?,
                    api_key_env.to_py(py)?,
                ],
            )?,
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

const REFUSAL_KEYS: [&str; 2] = ["category", "explanation"];

impl ToPy for Unheard<'_> {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        let details = self.details.to_py(py)?;
        let [mut detail, mut category, mut explanation, mut as_read] = [(); 4].map(|()| none(py));
        match details.cast::<PyDict>() {
            Ok(refusal) if self.reason == API_REFUSAL => {
                let [read_category, read_explanation] =
                    REFUSAL_KEYS.map(|key| refusal.get_item(key));
                category = read_category?.unwrap_or(category);
                explanation = read_explanation?.unwrap_or(explanation);
                as_read = details;
            }
            _ if details.is_none() && self.details.is_some() => {
                as_read = PyTuple::empty(py).into_any()
            }
            _ => detail = details,
        }
        Ok(UNHEARD.build(
            py,
            [
                self.reason.to_py(py)?,
                detail,
                category,
                explanation,
                as_read,
            ],
        )?)
    }
}

impl<'k> FromPy<'k> for Unheard<'k> {
    fn from_py<'py>(value: Value<'py>, keep: &'k Keep<'py>) -> Result<Self> {
        let [reason, detail, category, explanation, as_read] = UNHEARD.open(&value)?;
        let (reason, held_null) = (keep.text(reason)?, as_read.is_instance_of::<PyTuple>());
        let details = if reason == API_REFUSAL && detail.is_none() {
            let refusal = as_read
                .cast::<PyDict>()
                .map_or_else(|_| Ok(PyDict::new(value.py())), |read| read.copy())?;
            for (key, text) in REFUSAL_KEYS.into_iter().zip([category, explanation]) {
                if !text.is_none() || refusal.contains(key)? {
                    refusal.set_item(key, text)?;
                }
            }
            Some(refusal.into_any())
        } else if category.is_none() && explanation.is_none() {
            Some(detail).filter(|detail| !detail.is_none() || held_null)
        } else {
            return Err(Fault::schema(
                "only `api_refusal` has a category and an explanation",
            ));
        };
        Self::new(
            reason.into(),
            details
                .map(|details| Raw::from_py(details, keep))
                .transpose()?,
        )
    }
}

pub static ASKED: Class<2> = Class::new(MODELS, "Asked", ["kind", "index"]);
static POINTER: Class<5> = Class::new(
    MODELS,
    "WitnessQuestion",
    ["seat", "witness", "at", "id", "extra"],
);

impl ToPy for WitnessQuestion<'_> {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        let (kind, index): (&Bound<PyString>, _) = match self.message {
            Some(_) => (intern!(py, "message"), &self.message),
            None => (intern!(py, "unanswered"), &self.unanswered),
        };
        let at = ASKED.build(py, [kind.clone().into_any(), index.to_py(py)?])?;
        let (seat, witness) = (self.seat.to_py(py)?, self.witness.to_py(py)?);
        Ok(POINTER.build(
            py,
            [seat, witness, at, self.id.to_py(py)?, self.extra.to_py(py)?],
        )?)
    }
}

impl<'k> FromPy<'k> for WitnessQuestion<'k> {
    fn from_py<'py>(value: Value<'py>, keep: &'k Keep<'py>) -> Result<Self> {
        let [seat, witness, at, id, members] = POINTER.open(&value)?;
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
            extra: extra(&members, Self::KEYS, keep)?,
        })
    }
}

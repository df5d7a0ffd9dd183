//! Loading, saving and resolving records.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyString};

use super::convert::{FromPy, Keep, MODELS, ToPy, Value, none};
use super::models::ASKED;
use crate::diagnostic::Result;
use crate::json::{self, Layout, Writer};
use crate::python::class::Class;
use crate::python::input::json_text;
use crate::python::stored::decoded;
use crate::python::value::as_str;
use crate::record::read_decision;
use crate::schema::{self, Load, Save, Timestamp};
use crate::witness::ids::WitnessId;
use crate::witness::index::{Resolved, resolve_decision, resolve_testimony};
use crate::witness::model::{
    AgoraAnswer, AgoraExchange, Asked, Attachment, BatchedQuestion, Conversation, CouncilRound,
    Decision, SourceSlot, Testimony, Unanswered, Unheard, Witness, WitnessBatch, WitnessQuestion,
};

/// Evaluates `$body` with `$type` as the model of the given name.
macro_rules! with_model {
    ($name:expr, $type:ident => $body:expr) => {
        with_model!($name, $type => $body; AgoraAnswer, AgoraExchange, Attachment, BatchedQuestion,
            Conversation, CouncilRound, Testimony, Timestamp, Unanswered, Unheard, Witness,
            WitnessBatch, WitnessQuestion)
    };
    ($name:expr, $type:ident => $body:expr; $($model:ident),*) => {
        match $name {
            $(stringify!($model) => {
                use $model as $type;
                $body
            })*
            other => return Err(PyValueError::new_err(format!("{other} has no JSON form"))),
        }
    };
}

/// Reads the JSON of the model called `name`.
#[pyfunction]
pub fn load<'py>(name: &str, data: &Value<'py>) -> PyResult<Value<'py>> {
    let (py, text) = (data.py(), json_text(data)??);
    Ok(match name {
        "Testimony" => json::read(text, Testimony::load)?
            .without_source()
            .to_py(py)?,
        "Decision" => read_decision(text)?.to_py(py)?,
        "Source" => json::read(text, SourceSlot::load)?.to_py(py)?,
        "Witnesses" => json::read(text, Vec::<Witness>::load)?.to_py(py)?,
        _ => with_model!(name, Model => json::read(text, Model::load)?.to_py(py)?),
    })
}

/// Writes the JSON of `model`, whose class is called `name`.
#[pyfunction]
pub fn save<'py>(name: &str, model: Value<'py>, pretty: bool) -> PyResult<Bound<'py, PyString>> {
    let py = model.py();
    let write = |record: &dyn Save| {
        const USUAL_BYTES: usize = 32 << 10;
        let save = |out: &mut Writer| {
            record.save(out);
            out.verify_depth()
        };
        json::write_then(
            Layout::pretty_if(pretty),
            USUAL_BYTES,
            save,
            |json, depth| {
                depth?;
                decoded(py, json)
            },
        )
    };
    let keep = Keep::default();
    match name {
        "Decision" => {
            let decision = Decision::from_py(model, &keep)?;
            decision.verify_testimonies()?;
            write(&decision)
        }
        _ => with_model!(name, Model => write(&Model::from_py(model, &keep)?)),
    }
}

/// The JSON of a Messages API request.
#[pyfunction]
pub fn encode_request<'py>(request: &Value<'py>) -> PyResult<Bound<'py, PyBytes>> {
    let keep = Keep::default();
    let text = keep.json(request)?;
    json::read(text, Conversation::load)?;
    Ok(PyBytes::new(request.py(), text.as_bytes()))
}

#[pyfunction]
pub fn is_marker(text: &Bound<PyString>) -> bool {
    text.to_str().is_ok_and(schema::is_marker)
}

#[pyfunction]
pub fn witness_id<'py>(text: &Value<'py>) -> PyResult<Value<'py>> {
    Ok(WitnessId::parse(as_str(text)?.into())?.to_py(text.py())?)
}

/// The name under which a decision attaches a witness's testimony: `witness-ID.json`.
#[pyfunction]
pub fn testimony_attachment_name(id: &Value) -> PyResult<String> {
    Ok(WitnessId::parse(as_str(id)?.into())?.attachment_name())
}

/// The witness whose testimony an attachment called `name` holds, if any.
#[pyfunction]
pub fn attachment_witness(name: &str) -> Option<String> {
    WitnessId::of_attachment(name).map(|id| id.to_string())
}

#[pyfunction]
pub fn parse_uuid<'py>(text: &Value<'py>) -> PyResult<Value<'py>> {
    Ok(schema::parse_uuid(as_str(text)?)?.to_py(text.py())?)
}

#[pyfunction]
pub fn parse_time<'py>(text: &Value<'py>) -> PyResult<Value<'py>> {
    Ok(Timestamp::parse(as_str(text)?)?.to_py(text.py())?)
}

#[pyfunction]
pub fn format_time(time: Value) -> PyResult<String> {
    Ok(Timestamp::from_py(time, &Keep::default())?.to_string())
}

#[pyfunction]
pub fn testimony_questions<'py>(testimony: Value<'py>) -> PyResult<Bound<'py, PyList>> {
    let (questions, keep) = (PyList::empty(testimony.py()), Keep::default());
    resolve_testimony(
        &Testimony::from_py(testimony, &keep)?,
        appending_to(&questions),
    )?;
    Ok(questions)
}

#[pyfunction]
pub fn decision_questions<'py>(decision: Value<'py>) -> PyResult<Bound<'py, PyList>> {
    let (questions, keep) = (PyList::empty(decision.py()), Keep::default());
    resolve_decision(
        &Decision::from_py(decision, &keep)?,
        appending_to(&questions),
    )?;
    Ok(questions)
}

static RESOLVED: Class<9> = Class::new(
    MODELS,
    "ResolvedQuestion",
    [
        "round",
        "seat",
        "witness",
        "id",
        "text",
        "answer",
        "why",
        "at",
        "unresolved",
    ],
);

fn appending_to<'py>(questions: &Bound<'py, PyList>) -> impl FnMut(Resolved) -> Result<()> {
    let py = questions.py();
    let mut made = Shared::default();
    move |question| {
        let at = question.at.map(|at| {
            let (kind, index) = match at {
                Asked::Message(index) => (intern!(py, "message"), index),
                Asked::Unanswered(index) => (intern!(py, "unanswered"), index),
            };
            ASKED.build(py, [kind.clone().into_any(), (index as u32).to_py(py)?])
        });
        let fields = [
            question.round.to_py(py)?,
            question.seat.to_py(py)?,
            made.once(py, question.witness, |witness| witness.to_py(py))?,
            question.id.to_py(py)?,
            made.once(py, question.text, |text| text.get().to_py(py))?,
            made.once(py, question.answer, |answer| answer.to_py(py))?,
            made.once(py, question.why, |why| why.to_py(py))?,
            at.transpose()?.unwrap_or(none(py)),
            question
                .unresolved
                .map(|code| Cow::from(code.name()))
                .to_py(py)?,
        ];
        Ok(questions.append(RESOLVED.build(py, fields)?)?)
    }
}

/// The values made so far, by the address and type of what each was made from. A batch has one
/// answer for all its questions, and any number of pointers may lead to one question.
#[derive(Default)]
struct Shared<'py>(foldhash::HashMap<(usize, &'static str), Value<'py>>);

impl<'py> Shared<'py> {
    fn once<T>(
        &mut self,
        py: Python<'py>,
        from: Option<&T>,
        make: impl FnOnce(&T) -> Result<Value<'py>>,
    ) -> Result<Value<'py>> {
        let Some(from) = from else {
            return Ok(none(py));
        };
        Ok(
            match self
                .0
                .entry((std::ptr::from_ref(from).addr(), std::any::type_name::<T>()))
            {
                Entry::Occupied(made) => made.get().clone(),
                Entry::Vacant(room) => room.insert(make(from)?).clone(),
            },
        )
    }
}

//! Conversations as `ToolTrace` objects.

use std::mem;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString, PyTuple};

use super::citations::{UnreadOutputs, citations, unread};
use super::cursor::PyCursor;
use super::model::{self, TOOL};
use crate::json::{Cursor, Reader};
use crate::python::input::json_text;
use crate::python::value::decode;
use crate::recall::{
    Conversation, ConversationOf, Output, Payload, Step, first_citations, is_memory,
    mend_surrogates, split_footer,
};

type Object<'py> = Bound<'py, PyAny>;

/// An output that came as text. Most callers want only its citations, which are known already,
/// so its Python objects are not built until someone reads them.
#[pyclass(frozen, module = "onrecord._core.recall")]
pub struct StoredOutput(pub Output<Reader<'static>>);

#[pymethods]
impl StoredOutput {
    fn decode<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        to_python(py, &self.0.payload)
    }
}

/// A cursor whose kept values can be given to Python.
trait ToPython<'py>: Cursor {
    fn to_python(py: Python<'py>, kept: &Self::Kept) -> PyResult<Object<'py>>;
}

impl<'py> ToPython<'py> for Reader<'_> {
    fn to_python(py: Python<'py>, json: &Self::Kept) -> PyResult<Object<'py>> {
        Ok(decode(py, &mut Reader::new(json))?)
    }
}

impl<'py> ToPython<'py> for PyCursor<'py> {
    fn to_python(_: Python<'py>, value: &Self::Kept) -> PyResult<Object<'py>> {
        Ok(Self::open(value).plain()?)
    }
}

fn to_python<'py, C: ToPython<'py>>(
    py: Python<'py>,
    payload: &Payload<C>,
) -> PyResult<Object<'py>> {
    match payload {
        Payload::Missing => Ok(py.None().into_bound(py)),
        Payload::Kept(kept) => C::to_python(py, kept),
        Payload::Json(json) => Reader::to_python(py, &&**json),
        Payload::Prose(text) => (&**text).into_bound_py_any(py),
        Payload::Blocks(blocks) => {
            let blocks = blocks.iter().map(|block| to_python(py, block));
            blocks.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
    }
}

fn tool_traces<'py, C: ToPython<'py>>(
    py: Python<'py>,
    conversation: &mut ConversationOf<C>,
) -> PyResult<Bound<'py, PyTuple>> {
    let outputs = conversation
        .results
        .iter_mut()
        .map(|result| Some(mem::take(&mut result.output)));
    let mut outputs: Vec<_> = outputs.collect();
    let traces = conversation.tool_uses().map(|used| {
        let output = used.result_index.and_then(|index| outputs[index].take());
        let is_error = output.as_ref().and_then(|output| output.is_error);
        let values = [
            model::text(py, Some(used.name()))?,
            to_python(
                py,
                used.call.map_or(&Payload::Missing, |call| &call.arguments),
            )?,
            model::text(py, used.id())?,
            match output {
                Some(output) if output.payload.is_text() => {
                    StoredOutput(output.into_owned()).into_bound_py_any(py)?
                }
                output => to_python(py, &output.unwrap_or_default().payload)?,
            },
            is_error.into_bound_py_any(py)?,
            used.result.is_some().into_bound_py_any(py)?,
        ];
        TOOL.build(py, values)
    });
    PyTuple::new(py, traces.collect::<PyResult<Vec<_>>>()?)
}

pub fn is_json_text(input: &Object) -> bool {
    input.is_instance_of::<PyString>() || input.is_instance_of::<PyBytes>()
}

/// Gives `then` the conversation in a `str` or `bytes`.
fn with_text<T>(input: &Object, then: impl FnOnce(Conversation) -> PyResult<T>) -> PyResult<T> {
    let text = json_text(input)??;
    match Conversation::from_text(text) {
        Ok(conversation) => then(conversation),
        Err(fault) => then(Conversation::from_text(
            &mend_surrogates(text).ok_or(fault)?,
        )?),
    }
}

/// The path of each part that was not read, and the reason.
type UnreadParts = Vec<(String, String)>;

fn unread_parts<C: Cursor>(conversation: &ConversationOf<C>) -> UnreadParts {
    let parts = conversation.unread_parts();
    parts
        .map(|(path, reason)| (path.to_string(), reason.into()))
        .collect()
}

#[pyfunction]
pub fn read_messages<'py>(messages: &Object<'py>) -> PyResult<(Bound<'py, PyTuple>, UnreadParts)> {
    let py = messages.py();
    if is_json_text(messages) {
        return with_text(messages, |mut read| {
            Ok((tool_traces(py, &mut read)?, unread_parts(&read)))
        });
    }
    let mut read = ConversationOf::read(&mut PyCursor::open(messages))?;
    Ok((tool_traces(py, &mut read)?, unread_parts(&read)))
}

/// The kind of each step of the conversation in `text`, with its pointer if it is a tool's use,
/// or its words if no field has them.
#[pyfunction]
pub fn read_dialogue(text: &Object) -> PyResult<Vec<(&'static str, String)>> {
    with_text(text, |conversation| {
        let steps = conversation.dialogue()?.into_iter().map(|step| match step {
            Step::Question => ("question", String::new()),
            Step::Answer => ("answer", String::new()),
            Step::Words(speaker, words) => (speaker, words.into()),
            Step::ToolUse(pointer) => ("tool", pointer),
        });
        Ok(steps.collect())
    })
}

/// The fields of a `RecallConversation`, some of them in a plainer form.
#[pyfunction]
pub fn read_conversation<'py>(
    messages: &Object<'py>,
    tools: Option<Vec<String>>,
) -> PyResult<Bound<'py, PyDict>> {
    let (py, tools) = (messages.py(), tools.as_deref());
    match is_json_text(messages) {
        true => with_text(messages, |read| fields(py, read, tools)),
        false => fields(
            py,
            ConversationOf::read(&mut PyCursor::open(messages))?,
            tools,
        ),
    }
}

fn fields<'py, C: ToPython<'py>>(
    py: Python<'py>,
    mut conversation: ConversationOf<C>,
    tools: Option<&[String]>,
) -> PyResult<Bound<'py, PyDict>> {
    conversation.search_own_values()?;
    let text = conversation.final_text()?;
    let (answer, footer) = text.as_deref().map(split_footer).unzip();
    let assertions = first_citations(conversation.retrieved(tools))
        .filter(|citation| citation.is_assertion())
        .map(|citation| (citation.entity, citation.stance, citation.lifecycle));
    let uses = conversation.tool_uses().enumerate();
    let outputs = uses.filter(|(_, used)| is_memory(used.name(), tools));
    let outputs = outputs.filter_map(|(at, used)| Some((at, used.result?.output.retrieved())));
    let unread: UnreadOutputs = unread(outputs, footer.flatten().is_some() || tools.is_some());

    let fields = PyDict::new(py);
    fields.set_item("id", conversation.id())?;
    fields.set_item("question", conversation.question()?)?;
    fields.set_item("failed_reason", conversation.failed_reason())?;
    fields.set_item("answer", answer)?;
    fields.set_item("meta", model::meta(py, footer.flatten())?)?;
    fields.set_item(
        "citations",
        citations(py, conversation.retrieved(tools))?.to_tuple(),
    )?;
    fields.set_item("assertions", assertions.collect::<Vec<_>>())?;
    fields.set_item("unread", unread)?;
    fields.set_item("unread_parts", unread_parts(&conversation))?;
    fields.set_item("trace", tool_traces(py, &mut conversation)?)?;
    Ok(fields)
}

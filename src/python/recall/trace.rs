//! Traces as `ToolTrace` objects, and the citations in them.

use std::convert::Infallible;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyString, PyTuple};
use pyo3::{IntoPyObjectExt, intern};

use super::model::{self, ToolOutput};
use super::source::PySource;
use crate::json::{self, Reader};
use crate::python::input::json_text;
use crate::python::value::decode;
use crate::recall::{
    Conversation, Entry, Found, Output, Source, Trace, Transcript, Unread, Value, counts,
    first_citations, split_footer,
};

/// An output that came as text. Most callers want only its citations, which are known already,
/// so its Python objects are not built until someone reads them.
#[pyclass(frozen, module = "onrecord._core.recall")]
pub struct StoredOutput {
    value: Value<Infallible>,
    found: Found,
}

#[pymethods]
impl StoredOutput {
    fn decode<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.value)
    }
}

/// How each source keeps a value.
trait Kept<'py>: Clone {
    fn to_python(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>>;

    /// The value as text, if it is text already.
    fn text(&self) -> Option<&str> {
        None
    }
}

impl<'py> Kept<'py> for &str {
    fn to_python(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(decode(py, &mut Reader::new(self))?)
    }

    fn text(&self) -> Option<&str> {
        Some(self)
    }
}

impl<'py> Kept<'py> for Bound<'py, PyAny> {
    fn to_python(&self, _: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(PySource::open(self).plain()?)
    }
}

impl<'py> Kept<'py> for Infallible {
    fn to_python(&self, _: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        match *self {}
    }
}

fn to_python<'py>(py: Python<'py>, value: &Value<impl Kept<'py>>) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Kept(kept) => kept.to_python(py),
        Value::Json(json) => json.as_str().to_python(py),
        Value::Prose(text) => text.into_bound_py_any(py),
        Value::Blocks(blocks) => {
            let blocks = blocks.iter().map(|block| to_python(py, block));
            blocks.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Value::Missing => Ok(py.None().into_bound(py)),
    }
}

fn is_text<'py>(value: &Value<impl Kept<'py>>) -> bool {
    match value {
        Value::Kept(kept) => kept.text().is_some(),
        Value::Blocks(blocks) => blocks.iter().all(is_text),
        _ => true,
    }
}

fn tool<'a, 'py, S: Source<'a, Kept: Kept<'py>>>(
    py: Python<'py>,
    entry: Entry<'a, S::Kept>,
) -> PyResult<Bound<'py, PyAny>> {
    let args = to_python(py, &entry.arguments::<S>()?)?;
    let output = entry.result.map(|(_, output)| output);
    let fields = [
        entry.name.into_bound_py_any(py)?,
        args,
        entry.call_id.into_bound_py_any(py)?,
        output
            .as_ref()
            .and_then(|output| output.is_error)
            .into_bound_py_any(py)?,
        output.is_some().into_bound_py_any(py)?,
    ];
    let output = match output {
        Some(Output { value, found, .. }) if is_text(&value) => {
            let value = value.into_owned(&|kept| kept.text().unwrap_or_default().to_owned());
            ToolOutput::Stored(StoredOutput { value, found }.into_bound_py_any(py)?)
        }
        Some(output) => ToolOutput::Value(to_python(py, &output.value)?),
        None => ToolOutput::Value(py.None().into_bound(py)),
    };
    model::tool(py, fields, output)
}

fn tools<'a, 'py, S: Source<'a, Kept: Kept<'py>>>(
    py: Python<'py>,
    trace: Trace<'a, S::Kept>,
) -> PyResult<Bound<'py, PyTuple>> {
    let tools = trace.entries.into_iter().map(|entry| tool::<S>(py, entry));
    PyTuple::new(py, tools.collect::<PyResult<Vec<_>>>()?)
}

fn is_json_text(input: &Bound<PyAny>) -> bool {
    input.is_instance_of::<PyString>() || input.is_instance_of::<PyBytes>()
}

#[pyfunction]
pub fn read_messages<'py>(messages: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyTuple>> {
    let py = messages.py();
    if is_json_text(messages) {
        let transcript = json::read(json_text(messages)??, Transcript::read)?;
        return tools::<Reader>(py, transcript.into_trace());
    }
    let transcript = Transcript::read(&mut PySource::open(messages))?;
    tools::<PySource>(py, transcript.into_trace())
}

/// An assertion's id, stance and lifecycle.
type Standing = (String, Option<String>, Option<String>);

#[pyfunction]
#[allow(clippy::type_complexity)]
pub fn read_conversation<'py>(
    json: &Bound<'py, PyAny>,
    counted: Option<Vec<String>>,
) -> PyResult<(
    Option<String>,
    Option<Bound<'py, PyAny>>,
    Bound<'py, PyTuple>,
    Vec<Standing>,
)> {
    let py = json.py();
    let conversation = json::read(json_text(json)??, Conversation::read)?;
    let text = conversation.final_text().map(|(_, text)| text);
    let (answer, footer) = text.as_deref().map(split_footer).unzip();
    let standings = first_citations(conversation.trace.found(counted.as_deref()))
        .filter(|citation| citation.is_assertion())
        .map(|citation| {
            let [stance, lifecycle] =
                [citation.stance, citation.lifecycle].map(|s| s.map(Into::into));
            (citation.entity.into(), stance, lifecycle)
        })
        .collect();
    let meta = model::meta(py, footer.flatten())?;
    let tools = tools::<Reader>(py, conversation.trace)?;
    Ok((answer.map(Into::into), meta, tools, standings))
}

/// What an output holds: known since it was read as text, or else found in its Python value now.
enum Holding<'py> {
    Stored(Bound<'py, StoredOutput>),
    Walked(Found),
}

impl Holding<'_> {
    fn found(&self) -> &Found {
        match self {
            Self::Stored(stored) => &stored.get().found,
            Self::Walked(found) => found,
        }
    }
}

/// What the output of each `ToolTrace` that counts holds, after its index.
fn holdings<'py>(
    tools: Vec<Bound<'py, PyAny>>,
    counted: Option<&[String]>,
) -> PyResult<Vec<(usize, Holding<'py>)>> {
    let mut holdings = Vec::with_capacity(tools.len());
    for (index, tool) in tools.iter().enumerate() {
        let py = tool.py();
        if counted.is_some() && !counts(tool.getattr(intern!(py, "name"))?.extract()?, counted) {
            continue;
        }
        let stored = tool.getattr_opt(intern!(py, "_stored"))?;
        if let Some(stored) = stored.and_then(|stored| stored.cast_into().ok()) {
            holdings.push((index, Holding::Stored(stored)));
            continue;
        }
        let mut found = Found::in_data(&mut PySource::open(&tool.getattr(intern!(py, "output"))?))?;
        if tool.getattr(intern!(py, "is_error"))?.is_truthy()? {
            found.mark_failed();
        }
        holdings.push((index, Holding::Walked(found)));
    }
    Ok(holdings)
}

fn citations<'py>(py: Python<'py>, found: &[&Found]) -> PyResult<Bound<'py, PyList>> {
    let citations =
        first_citations(found.iter().copied()).map(|citation| model::citation(py, &citation));
    PyList::new(py, citations.collect::<PyResult<Vec<_>>>()?)
}

/// The index of each output that could not be read, an id that it holds, and the reason.
type UnreadOutputs = Vec<(usize, String, &'static str)>;

/// The list that `list` makes of the outputs that count, and those that could not be read.
fn survey<'py>(
    tools: Vec<Bound<'py, PyAny>>,
    counted: Option<Vec<String>>,
    list: impl FnOnce(&[&Found]) -> PyResult<Bound<'py, PyList>>,
) -> PyResult<(Bound<'py, PyList>, UnreadOutputs)> {
    let holdings = holdings(tools, counted.as_deref())?;
    let found: Vec<_> = holdings
        .iter()
        .map(|(_, holding)| holding.found())
        .collect();
    let unread = holdings.iter().filter_map(|(index, holding)| {
        let Unread { id, reason } = holding.found().unread()?;
        Some((*index, id.into(), reason))
    });
    Ok((list(&found)?, unread.collect()))
}

#[pyfunction]
pub fn trace_citations<'py>(
    py: Python<'py>,
    tools: Vec<Bound<'py, PyAny>>,
    counted: Option<Vec<String>>,
) -> PyResult<(Bound<'py, PyList>, UnreadOutputs)> {
    survey(tools, counted, |found| citations(py, found))
}

#[pyfunction]
pub fn trace_entity_ids<'py>(
    py: Python<'py>,
    tools: Vec<Bound<'py, PyAny>>,
    counted: Option<Vec<String>>,
) -> PyResult<(Bound<'py, PyList>, UnreadOutputs)> {
    survey(tools, counted, |found| {
        let citations = first_citations(found.iter().copied());
        let mut ids: Vec<_> = citations.map(|citation| citation.entity).collect();
        ids.sort_unstable();
        PyList::new(py, ids)
    })
}

#[pyfunction]
pub fn value_citations<'py>(
    value: &Bound<'py, PyAny>,
) -> PyResult<(Bound<'py, PyList>, UnreadOutputs)> {
    let found = match is_json_text(value) {
        true => json::read(json_text(value)??, Found::in_data)?,
        false => Found::in_data(&mut PySource::open(value))?,
    };
    let unread = Vec::from_iter(
        found
            .unread()
            .map(|Unread { id, reason }| (0, id.into(), reason)),
    );
    Ok((citations(value.py(), &[&found])?, unread))
}

//! The citations in `ToolTrace` objects, and in a response alone.

use pyo3::prelude::*;
use pyo3::types::PyList;

use super::cursor::PyCursor;
use super::model::{self, TOOL};
use super::trace::{StoredOutput, is_json_text};
use crate::json::{self, Cursor};
use crate::python::input::json_text;
use crate::python::keys::RecentKeys;
use crate::recall::{Retrieved, first_citations, is_memory, unread_outputs};

/// The index of each output that could not be read, an id that it holds, and the reason.
pub type UnreadOutputs = Vec<(usize, String, &'static str)>;

pub fn unread<'r>(
    outputs: impl Iterator<Item = (usize, &'r Retrieved)> + Clone,
    expects_kip: bool,
) -> UnreadOutputs {
    let unread = unread_outputs(outputs, expects_kip);
    unread
        .map(|(index, unread)| (index, unread.id.into(), unread.reason))
        .collect()
}

pub fn citations<'py, 'r>(
    py: Python<'py>,
    outputs: impl Iterator<Item = &'r Retrieved> + Clone,
) -> PyResult<Bound<'py, PyList>> {
    let common = &mut RecentKeys::take();
    let citations = first_citations(outputs).map(|citation| model::citation(py, &citation, common));
    PyList::new(py, citations.collect::<PyResult<Vec<_>>>()?)
}

/// What an output holds: known since it was read as text, or else found in its Python value now.
enum Holding<'py> {
    Stored(Bound<'py, StoredOutput>),
    Walked(Retrieved),
}

impl Holding<'_> {
    fn retrieved(&self) -> &Retrieved {
        match self {
            Self::Stored(stored) => stored.get().0.retrieved(),
            Self::Walked(retrieved) => retrieved,
        }
    }
}

/// The list that `list` makes of the outputs that count, and those that could not be read.
fn survey<'py>(
    traces: Vec<Bound<'py, PyAny>>,
    tools: Option<Vec<String>>,
    list: impl FnOnce(&[&Retrieved]) -> PyResult<Bound<'py, PyList>>,
) -> PyResult<(Bound<'py, PyList>, UnreadOutputs)> {
    let mut holdings = Vec::with_capacity(traces.len());
    for (index, trace) in traces.iter().enumerate() {
        let [name, _, _, output, is_error, _] = TOOL.open(trace)?;
        if tools.is_some() && !is_memory(name.extract()?, tools.as_deref()) {
            continue;
        }
        let holding = match output.cast_exact::<StoredOutput>() {
            Ok(stored) => Holding::Stored(stored.clone()),
            Err(_) => {
                let output = &mut PyCursor::open(&output);
                Holding::Walked(Retrieved::in_output(output, is_error.is_truthy()?)?)
            }
        };
        holdings.push((index, holding));
    }
    let outputs = holdings
        .iter()
        .map(|(index, holding)| (*index, holding.retrieved()));
    let retrieved: Vec<_> = outputs.clone().map(|(_, retrieved)| retrieved).collect();
    Ok((list(&retrieved)?, unread(outputs, tools.is_some())))
}

#[pyfunction]
pub fn trace_citations<'py>(
    py: Python<'py>,
    traces: Vec<Bound<'py, PyAny>>,
    tools: Option<Vec<String>>,
) -> PyResult<(Bound<'py, PyList>, UnreadOutputs)> {
    survey(traces, tools, |outputs| {
        citations(py, outputs.iter().copied())
    })
}

#[pyfunction]
pub fn trace_entity_ids<'py>(
    py: Python<'py>,
    traces: Vec<Bound<'py, PyAny>>,
    tools: Option<Vec<String>>,
) -> PyResult<(Bound<'py, PyList>, UnreadOutputs)> {
    survey(traces, tools, |outputs| {
        let citations = first_citations(outputs.iter().copied());
        let mut ids: Vec<_> = citations.map(|citation| citation.entity).collect();
        ids.sort_unstable();
        PyList::new(py, ids)
    })
}

#[pyfunction]
pub fn value_citations<'py>(
    value: &Bound<'py, PyAny>,
) -> PyResult<(Bound<'py, PyList>, UnreadOutputs)> {
    let retrieved = match is_json_text(value) {
        true => json::read(json_text(value)??, Retrieved::in_data)?,
        false => Retrieved::in_data(&mut PyCursor::open(value))?,
    };
    let unread = unread([(0, &retrieved)].into_iter(), true);
    Ok((citations(value.py(), [&retrieved].into_iter())?, unread))
}

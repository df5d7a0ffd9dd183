//! Batches and direct messages.

use std::borrow::Cow;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};

use super::convert::{ToPy, Value, integer, no_extra, seat};
use super::models::{BATCH, QUESTION};
use crate::fault::Result;
use crate::python::value::{as_str, unexpected};
use crate::witness::batch::{self, BatchError, Question, breaks};
use crate::witness::dm;

type Str<'py> = Bound<'py, PyString>;

fn utf8<'a>(text: &'a Str) -> PyResult<&'a str> {
    as_str(text).map_err(|fault| BatchError::from(fault).into())
}

/// `original` itself if `result` is still borrowed from it.
fn unless_unchanged<'py>(original: &Str<'py>, result: Cow<str>) -> Str<'py> {
    match result {
        Cow::Borrowed(_) => original.clone(),
        Cow::Owned(changed) => PyString::new(original.py(), &changed),
    }
}

#[pyfunction]
pub fn render<'py>(model: &Value<'py>) -> PyResult<Str<'py>> {
    let text = render_model(model).map_err(BatchError::from)??;
    Ok(PyString::new(model.py(), &text))
}

fn render_model(model: &Value) -> Result<std::result::Result<String, BatchError>> {
    let [round, questions, _] = BATCH.open(model)?;
    let round = integer(&round, 0).map_err(|fault| fault.under("round"))?;
    let models = questions
        .cast::<PyTuple>()
        .map_err(|_| unexpected(&questions, "a tuple"))?;
    let at =
        |index: usize| move |fault: Box<crate::fault::Fault>| fault.under(index).under("questions");
    let mut fields = Vec::with_capacity(models.len());
    for (index, model) in models.iter_borrowed().enumerate() {
        fields.push(QUESTION.open(&model).map_err(at(index))?);
    }
    let mut questions = Vec::with_capacity(fields.len());
    for (index, [id, asked_by, text, _]) in fields.iter().enumerate() {
        questions.push(Question {
            id: integer(id, 1).map_err(at(index))?,
            seat: seat(asked_by).map_err(at(index))?,
            text: as_str(text).map_err(at(index))?,
        });
    }
    Ok(batch::render(round, &questions))
}

#[pyfunction]
pub fn parse<'py>(text: &Str<'py>) -> PyResult<Value<'py>> {
    let py = text.py();
    let mut quoted = Vec::with_capacity(16);
    let outline = batch::parse(utf8(text)?, |question| quoted.push(question))?;
    let extra = no_extra(py)?;
    let mut scratch = String::new();
    let mut questions = Vec::with_capacity(quoted.len());
    for question in &quoted {
        let text = PyString::new(py, question.text_in(&mut scratch)).into_any();
        let fields = [
            question.id.to_py(py)?,
            question.seat.to_py(py)?,
            text,
            extra.clone(),
        ];
        questions.push(QUESTION.build(py, fields)?);
    }
    let questions = PyTuple::new(py, questions)?.into_any();
    BATCH.build(py, [outline.round.to_py(py)?, questions, extra.clone()])
}

/// Add a backslash after the digits of a line that could pass for a question's id.
#[pyfunction]
pub fn escape<'py>(line: &Str<'py>) -> PyResult<Str<'py>> {
    Ok(unless_unchanged(line, batch::escape(utf8(line)?)))
}

/// Undo `escape`. An id-like line without a backslash is a `BatchError`.
#[pyfunction]
pub fn unescape<'py>(line: &Str<'py>) -> PyResult<Str<'py>> {
    Ok(unless_unchanged(line, batch::unescape(utf8(line)?)?))
}

/// Turn CRLF, CR, form feed, U+2028 and the other line breaks into LF.
#[pyfunction]
pub fn normalize_line_breaks<'py>(text: &Str<'py>) -> PyResult<Str<'py>> {
    Ok(unless_unchanged(text, breaks::normalize(utf8(text)?)))
}

/// The direct messages that carry `text`, each at most `max_bytes` of UTF-8.
#[pyfunction]
#[pyo3(signature = (text, max_bytes = dm::MAX_DM_BYTES as i64), text_signature = "(text, max_bytes=65536)")]
pub fn split_for_dms<'py>(text: &Str<'py>, max_bytes: i64) -> PyResult<Bound<'py, PyList>> {
    let least = dm::MIN_DM_BYTES;
    let max_bytes = usize::try_from(max_bytes)
        .ok()
        .filter(|&bytes| bytes >= least);
    let max_bytes = max_bytes
        .ok_or_else(|| PyValueError::new_err(format!("max_bytes must be at least {least}")))?;
    let parts = dm::split(utf8(text)?, max_bytes);
    PyList::new(text.py(), parts.map(|part| unless_unchanged(text, part)))
}

/// What opens part `k` of `n`.
#[pyfunction]
pub fn part_label(k: usize, n: usize) -> String {
    dm::part_label(k, n)
}

/// Undo `split_for_dms`, for parts in any order.
///
/// A missing, repeated or foreign part is a `BatchError`.
#[pyfunction]
pub fn join_dms<'py>(parts: &Value<'py>) -> PyResult<Str<'py>> {
    if parts.is_instance_of::<PyString>() {
        return Err(BatchError::from(unexpected(parts, "the parts in a list")).into());
    }
    let parts = parts.try_iter()?.map(|part| Ok(part?.cast_into()?));
    let parts: Vec<Str> = parts.collect::<PyResult<_>>()?;
    let texts: Vec<&str> = parts.iter().map(utf8).collect::<PyResult<_>>()?;
    let joined = dm::join(&texts)?;
    Ok(unless_unchanged(&parts[0], joined))
}

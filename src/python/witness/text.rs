//! Batches and direct messages.

use std::borrow::Cow;

use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::string::PyStringData;
use pyo3::types::{PyList, PyString, PyTuple};

use super::convert::{ToPy, Value, integer, no_extra, seat};
use super::models::{BATCH, QUESTION};
use crate::diagnostic::Fault;
use crate::python::errors::batch_error;
use crate::python::stored::{new_str, stored, with_common_width, with_units};
use crate::python::value::{as_str, unexpected};
use crate::witness::batch::{self, Question, breaks};
use crate::witness::chars::Chars;
use crate::witness::dm;

type Str<'py> = Bound<'py, PyString>;

fn points<'a>(text: &'a Str) -> PyResult<PyStringData<'a>> {
    stored(text).map_err(batch_error)
}

/// `original` itself if `result` is still borrowed from it.
fn unless_unchanged<'py, C: Chars + ?Sized>(
    original: &Str<'py>,
    result: Cow<C>,
) -> PyResult<Str<'py>> {
    match result {
        Cow::Borrowed(_) => Ok(original.clone()),
        Cow::Owned(_) => new_str(original.py(), &*result),
    }
}

#[pyfunction]
pub fn render<'py>(model: &Value<'py>) -> PyResult<Str<'py>> {
    let [round, models, _] = BATCH.open(model).map_err(batch_error)?;
    let round = integer(&round, 0).map_err(|fault| batch_error(fault.under("round")))?;
    let models = models.cast::<PyTuple>();
    let models = models.map_err(|_| batch_error(Fault::schema("the questions are no tuple")))?;
    let at =
        |index: usize| move |fault: Box<Fault>| batch_error(fault.under(index).under("questions"));
    let mut fields = Vec::with_capacity(models.len());
    for (index, model) in models.iter_borrowed().enumerate() {
        let [id, asked_by, text, _] = QUESTION.open(&model).map_err(at(index))?;
        fields.push((
            integer(&id, 1).map_err(at(index))?,
            seat(&asked_by).map_err(at(index))?,
            text,
        ));
    }
    let mut texts = Vec::with_capacity(fields.len());
    for (index, (.., text)) in fields.iter().enumerate() {
        texts.push(stored(text).map_err(at(index))?);
    }
    with_common_width!(texts, |widened| {
        let questions = fields
            .iter()
            .zip(widened)
            .map(|(&(id, seat, _), text)| Question { id, seat, text });
        new_str(
            model.py(),
            &*batch::render(round, &questions.collect::<Vec<_>>())?,
        )
    })
}

#[pyfunction]
pub fn parse<'py>(text: &Str<'py>) -> PyResult<Value<'py>> {
    with_units!(points(text)?, |units| parse_units(text.py(), units))
}

fn parse_units<'py, C: Chars + ?Sized>(py: Python<'py>, text: &C) -> PyResult<Value<'py>> {
    let mut quoted = Vec::with_capacity(16);
    let outline = batch::parse(text, |question| quoted.push(question))?;
    let extra = no_extra(py)?;
    let mut scratch = C::buffer(1024);
    let mut questions = Vec::with_capacity(quoted.len());
    for question in &quoted {
        let text = new_str(py, question.text_in(&mut scratch))?.into_any();
        let fields = [
            question.id.to_py(py)?,
            question.seat.to_py(py)?,
            text,
            extra.clone(),
        ];
        questions.push(QUESTION.build_leaf(py, fields)?);
    }
    let questions = PyTuple::new(py, questions)?.into_any();
    BATCH.build(py, [outline.round.to_py(py)?, questions, extra.clone()])
}

/// Add a backslash after the digits of a line that could pass for a question's id.
#[pyfunction]
pub fn escape<'py>(line: &Str<'py>) -> PyResult<Str<'py>> {
    with_units!(points(line)?, |units| unless_unchanged(
        line,
        batch::escape(units)
    ))
}

/// Undo `escape`. An id-like line without a backslash is a `BatchError`.
#[pyfunction]
pub fn unescape<'py>(line: &Str<'py>) -> PyResult<Str<'py>> {
    with_units!(points(line)?, |units| unless_unchanged(
        line,
        batch::unescape(units)?
    ))
}

/// Turn CRLF, CR, form feed, U+2028 and the other line breaks into LF.
#[pyfunction]
pub fn normalize_line_breaks<'py>(text: &Str<'py>) -> PyResult<Str<'py>> {
    Ok(
        match breaks::normalize(as_str(text).map_err(batch_error)?) {
            Cow::Borrowed(_) => text.clone(),
            Cow::Owned(changed) => PyString::new(text.py(), &changed),
        },
    )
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
    let points = points(text)?;
    // Python knows which strings are ASCII, whose size in UTF-8 needs no counting.
    if matches!(points, PyStringData::Ucs1(units) if units.len() > max_bytes / 4)
        && text.is_exact_instance_of::<PyString>()
        && text
            .call_method0(intern!(text.py(), "isascii"))?
            .is_truthy()?
    {
        return split_units(text, text.to_str()?, max_bytes);
    }
    with_units!(points, |units| split_units(text, units, max_bytes))
}

fn split_units<'py, C: Chars + ?Sized>(
    text: &Str<'py>,
    units: &C,
    max_bytes: usize,
) -> PyResult<Bound<'py, PyList>> {
    if dm::fits(units, max_bytes) {
        return PyList::new(text.py(), [text]);
    }
    let parts = dm::split(units, max_bytes).map(|part| new_str(text.py(), &*part));
    PyList::new(text.py(), parts.collect::<PyResult<Vec<_>>>()?)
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
        return Err(batch_error(unexpected(parts, "the parts in a list")));
    }
    let parts = parts.try_iter()?.map(|part| Ok(part?.cast_into()?));
    let parts: Vec<Str> = parts.collect::<PyResult<_>>()?;
    let texts: Vec<_> = parts.iter().map(points).collect::<PyResult<_>>()?;
    with_common_width!(texts, |widened| {
        let widened: Vec<_> = widened.collect();
        let joined = dm::join(&widened.iter().map(|part| &**part).collect::<Vec<_>>())?;
        unless_unchanged(&parts[0], joined)
    })
}

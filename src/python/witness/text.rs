//! Batches and direct messages.

use std::borrow::Cow;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::string::PyStringData;
use pyo3::types::{PyList, PyString, PyTuple};
use typed_arena::Arena;

use super::convert::{ToPy, Value, integer, no_extra, seat};
use super::models::{BATCH, QUESTION};
use crate::diagnostic::Fault;
use crate::python::errors::batch_error;
use crate::python::prefetch;
use crate::python::stored::{
    new_str, refuse_surrogates, storage_of, stored, unchecked, with_units,
};
use crate::python::str_builder::{Storage, StrBuilder};
use crate::python::value::{as_str, unexpected};
use crate::witness::batch::{self, FewOf, Question, breaks};
use crate::witness::chars::{Append, Builder, Chars};
use crate::witness::dm;

type Str<'py> = Bound<'py, PyString>;

#[inline(always)]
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
    let (models, texts) = (models.as_slice(), Arena::with_capacity(models.len()));
    let mut questions = FewOf::with_capacity(models.len());
    let (mut prose, mut storage) = (0, Storage::Ascii);
    for (index, model) in models.iter().enumerate() {
        QUESTION.prefetch(&models[index..]);
        let [id, asked_by, text, _] = QUESTION.open(model).map_err(at(index))?;
        let text = &*texts.alloc(text);
        let question = Question {
            id: integer(&id, 1).map_err(at(index))?,
            seat: seat(&asked_by).map_err(at(index))?,
            text: unchecked(text).map_err(at(index))?,
        };
        prose += with_units!(question.text, |units| units.len());
        storage = storage.max(storage_of(text, question.text));
        questions.push(question);
    }
    let room = batch::usual_room(questions.len(), prose);
    let mut out = StrBuilder::with_spare_room(model.py(), storage, room)?;
    batch::render_into(&mut out, round, &questions, |out, id, &text, later| {
        if let Some(later) = later.get(prefetch::AHEAD) {
            prefetch::start_of(later.text.as_bytes());
        }
        with_units!(text, |units| batch::push_question(out, id, units));
    })?;
    let text = out.finish()?;
    // One search of the whole for surrogates is quicker than one of each question.
    if stored(&text).is_err() {
        for (index, question) in questions.iter().enumerate() {
            refuse_surrogates(question.text).map_err(at(index))?;
        }
    }
    Ok(text)
}

#[pyfunction]
pub fn parse<'py>(text: &Str<'py>) -> PyResult<Value<'py>> {
    with_units!(points(text)?, |units| parse_units(text.py(), units))
}

fn parse_units<'py, C: Chars + ?Sized>(py: Python<'py>, text: &C) -> PyResult<Value<'py>> {
    let mut quoted = Vec::with_capacity(16);
    let overview = batch::parse(text, |question| quoted.push(question))?;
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
    BATCH.build(py, [overview.round.to_py(py)?, questions, extra.clone()])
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
    if storage_of(text, points) == Storage::Ascii {
        // Its size in UTF-8 needs no counting.
        return split_units(text, text.to_str()?, Some(Storage::Ascii), max_bytes);
    }
    with_units!(points, |units| split_units(text, units, None, max_bytes))
}

fn split_units<'py, C: Chars + ?Sized>(
    text: &Str<'py>,
    units: &C,
    known_storage: Option<Storage>,
    max_bytes: usize,
) -> PyResult<Bound<'py, PyList>> {
    if dm::fits(units, max_bytes) {
        return PyList::new(text.py(), [text]);
    }
    let pieces = dm::pieces(units, max_bytes);
    let parts = pieces.iter().zip(1..).map(|(piece, nth)| {
        let label = dm::part_label(nth, pieces.len());
        let storage = known_storage.unwrap_or_else(|| Storage::of(piece.units()));
        let mut part = StrBuilder::new(text.py(), storage, label.len() + piece.size())?;
        part.push_ascii(&label);
        part.append(*piece);
        part.finish()
    });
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
    if let Ok(list) = parts.cast_exact::<PyList>()
        && list.len() == 1
        && let only = list.get_item(0)?.cast_into()?
        && label_of(points(&only)?).is_none()
    {
        return Ok(only);
    }
    let py = parts.py();
    let parts = parts.try_iter()?.map(|part| Ok(part?.cast_into()?));
    let parts: Vec<Str> = parts.collect::<PyResult<_>>()?;
    let texts: Vec<_> = parts.iter().map(points).collect::<PyResult<_>>()?;
    let labels: Vec<_> = texts.iter().copied().map(label_of).collect();
    if let [None] = labels[..] {
        return Ok(parts[0].clone());
    }
    let ordered = dm::in_order(&labels)?;
    let size_of = |&(label, index): &(dm::Label, usize)| {
        with_units!(texts[index], |units| units.len() - label.size)
    };
    let size = ordered.iter().map(size_of).sum();
    let storage = parts
        .iter()
        .zip(&texts)
        .map(|(part, &text)| storage_of(part, text));
    let mut joined = StrBuilder::new(py, storage.fold(Storage::Ascii, Ord::max), size)?;
    for (label, index) in ordered {
        with_units!(texts[index], |units| joined.append(&units[label.size..]));
    }
    joined.finish()
}

#[inline]
fn label_of(part: PyStringData) -> Option<dm::Label> {
    with_units!(part, |units| dm::read_label(units))
}

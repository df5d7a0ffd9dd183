//! Rendering and parsing the text of a batch.

use std::borrow::Cow;

use fearless_simd::{Level, Simd, dispatch};
use pyo3::prelude::*;
use pyo3::types::string::PyStringData;
use pyo3::types::{PyString, PyTuple};

use super::convert::{Seats, ToPy, Value, integer, no_extra};
use super::models::{BATCH, QUESTION};
use crate::allocator;
use crate::diagnostic::Fault;
use crate::json::strings::BLOCK;
use crate::python::errors::batch_error;
use crate::python::prefetch;
use crate::python::stored::{
    new_str, new_str_as, refuse_surrogates, storage_of, stored, unchecked, with_units,
};
use crate::python::str_builder::{Storage, StrBuilder, build_str};
use crate::python::value::as_str;
use crate::witness::batch::{self, FewOf, Question, breaks};
use crate::witness::chars::Chars;

pub type Str<'py> = Bound<'py, PyString>;

#[inline(always)]
pub fn points<'a>(text: &'a Str) -> PyResult<PyStringData<'a>> {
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
#[allow(unsafe_code)] // Counting references to the fields would add a tenth to the time.
pub fn render<'py>(model: &Value<'py>) -> PyResult<Str<'py>> {
    let [round, models, _] = BATCH.open(model).map_err(batch_error)?;
    let round = integer(&round, 0).map_err(|fault| batch_error(fault.under("round")))?;
    let models = models.cast::<PyTuple>();
    let models = models.map_err(|_| batch_error(Fault::schema("the questions are no tuple")))?;
    let at =
        |index: usize| move |fault: Box<Fault>| batch_error(fault.under(index).under("questions"));
    let (py, models) = (model.py(), models.as_slice());
    let (seats, mut questions) = (Seats::get(py)?, FewOf::with_capacity(models.len()));
    let (mut prose, mut storage) = (0, Storage::Ascii);
    for (index, model) in models.iter().enumerate() {
        QUESTION.prefetch(&models[index..]);
        // SAFETY: reading an `int` or a `str` runs no Python code, and nor does making a `str`.
        // An error may, but it ends the call.
        let [id, asked_by, text, _] = unsafe { QUESTION.peek(model) }.map_err(at(index))?;
        let question = Question {
            id: integer(id, 1).map_err(at(index))?,
            seat: seats.read(asked_by).map_err(at(index))?,
            text: unchecked(text).map_err(at(index))?,
        };
        prose += with_units!(question.text, |units| units.len());
        storage = storage.max(storage_of(text, question.text));
        questions.push(question);
    }
    // Lines are copied in whole blocks, of which the last may go past the end.
    let room = batch::usual_room(questions.len(), prose) + BLOCK;
    // The text is shortened before it is freed, so freeing it teaches the allocator nothing.
    allocator::expect(storage.width() * room);
    let text =
        dispatch!(Level::new(), simd => render_as(simd, py, storage, room, round, &questions))?;
    // One search of the whole for surrogates is quicker than one of each question.
    if stored(&text).is_err() {
        for (index, question) in questions.iter().enumerate() {
            refuse_surrogates(question.text).map_err(at(index))?;
        }
    }
    Ok(text)
}

#[inline(always)]
fn render_as<'py>(
    simd: impl Simd,
    py: Python<'py>,
    storage: Storage,
    room: usize,
    round: u32,
    questions: &[Question<PyStringData>],
) -> PyResult<Str<'py>> {
    build_str!(py, storage, room, |out| batch::render_into(
        out,
        round,
        questions,
        #[inline(always)]
        |out, id, &text, later| {
            if let Some(later) = later.get(prefetch::AHEAD) {
                prefetch::start_of(later.text.as_bytes());
            }
            with_units!(text, |units| batch::push_question(
                out,
                id,
                units,
                #[inline(always)]
                |out, rest| out.append_line(simd, rest)
            ));
        }
    )?)
}

#[pyfunction]
pub fn parse<'py>(text: &Str<'py>) -> PyResult<Value<'py>> {
    let points = points(text)?;
    let whole = storage_of(text, points);
    with_units!(points, |units| parse_units(text.py(), units, whole))
}

fn parse_units<'py, C: Chars + ?Sized>(
    py: Python<'py>,
    text: &C,
    whole: Storage,
) -> PyResult<Value<'py>> {
    let (seats, extra, mut scratch) = (Seats::get(py)?, no_extra(py)?, C::buffer(1024));
    let (mut questions, mut failure) = (FewOf::new(), None);
    // Each is built as it is met, while its text is still in the processor's cache.
    let overview = batch::parse(
        text,
        #[inline(always)]
        |question| {
            let text = question.text_in(&mut scratch);
            let built = new_str_as(py, whole.of_part(text.units()), text).and_then(
                #[inline(always)]
                |text| {
                    let (id, seat) = (question.id.to_py(py)?, seats.member(question.seat));
                    QUESTION.build_leaf(py, [id, seat, text.into_any(), extra.clone()])
                },
            );
            match built {
                Ok(question) => questions.push(question),
                Err(error) => failure = Some(error),
            }
        },
    )?;
    failure.map_or(Ok(()), Err)?;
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

//! `onrecord._core.recall`.

mod citations;
mod cursor;
mod model;
mod trace;
mod usage;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;

pub(super) use cursor::PyCursor;

use super::value::{as_str, decode};
use crate::diagnostic::{Code, Fault};
use crate::json::Reader;
use crate::recall::{self, EntityKind};

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("META_TAG_OPEN", recall::META_OPEN)?;
    module.add("META_TAG_CLOSE", recall::META_CLOSE)?;
    module.add_function(wrap_pyfunction!(usage::count_usage, module)?)?;
    module.add_class::<trace::StoredOutput>()?;
    module.add_function(wrap_pyfunction!(trace::read_messages, module)?)?;
    module.add_function(wrap_pyfunction!(trace::read_dialogue, module)?)?;
    module.add_function(wrap_pyfunction!(trace::read_conversation, module)?)?;
    module.add_function(wrap_pyfunction!(citations::trace_citations, module)?)?;
    module.add_function(wrap_pyfunction!(citations::trace_entity_ids, module)?)?;
    module.add_function(wrap_pyfunction!(citations::value_citations, module)?)?;
    module.add_function(wrap_pyfunction!(is_entity_id, module)?)?;
    module.add_function(wrap_pyfunction!(is_concept_entity_id, module)?)?;
    module.add_function(wrap_pyfunction!(is_proposition_entity_id, module)?)?;
    module.add_function(wrap_pyfunction!(is_assertion_entity_id, module)?)?;
    module.add_function(wrap_pyfunction!(local_symbol_name, module)?)?;
    module.add_function(wrap_pyfunction!(split_recall_meta, module)?)?;
    module.add_function(wrap_pyfunction!(parse_json_payload, module)?)?;
    module.add_function(wrap_pyfunction!(truncate_chars, module)?)
}

fn entity_kind(text: &Bound<PyString>) -> Option<EntityKind> {
    EntityKind::of(text.to_str().ok()?)
}

/// Whether `text` is the id of a concept, a proposition or an assertion.
#[pyfunction]
fn is_entity_id(text: &Bound<PyString>) -> bool {
    entity_kind(text).is_some()
}

/// Whether `text` is `C-` and ASCII digits.
#[pyfunction]
fn is_concept_entity_id(text: &Bound<PyString>) -> bool {
    entity_kind(text) == Some(EntityKind::Concept)
}

/// Whether `text` is `P-` and ASCII digits.
#[pyfunction]
fn is_proposition_entity_id(text: &Bound<PyString>) -> bool {
    entity_kind(text) == Some(EntityKind::Proposition)
}

/// Whether `text` is `A-` and ASCII digits.
#[pyfunction]
fn is_assertion_entity_id(text: &Bound<PyString>) -> bool {
    entity_kind(text) == Some(EntityKind::Assertion)
}

/// What follows the last `/` of a schema or predicate reference.
#[pyfunction]
fn local_symbol_name<'a>(reference: &'a Bound<PyString>) -> PyResult<&'a str> {
    Ok(recall::local_symbol_name(as_str(reference)?))
}

/// Splits model output into its answer and the self-report in its last footer.
///
/// The report is None if there is no footer, or if the footer holds no JSON object.
/// Prose that only mentions the tags stays in the answer.
#[pyfunction]
fn split_recall_meta<'py>(
    text: &Bound<'py, PyString>,
) -> PyResult<(Bound<'py, PyString>, Option<Bound<'py, PyAny>>)> {
    let (answer, footer) = recall::split_footer(as_str(text)?);
    Ok((
        PyString::new(text.py(), &answer),
        model::meta(text.py(), footer)?,
    ))
}

/// The first JSON object in model output, whatever fences, prose or thinking surround it.
///
/// Raises `RecordError`, a `ValueError`, if there is no whole object.
#[pyfunction]
fn parse_json_payload<'py>(text: &Bound<'py, PyString>) -> PyResult<Bound<'py, PyAny>> {
    let none = || {
        Box::new(Fault::new(
            Code::JSON_SYNTAX,
            "",
            "the text holds no whole JSON object",
        ))
    };
    let payload = recall::json_payload(as_str(text)?).ok_or_else(none)?;
    Ok(decode(text.py(), &mut Reader::new(payload))?)
}

/// Cuts `text` after `limit` code points, and appends `…(truncated)` if that removed anything.
#[pyfunction]
fn truncate_chars<'py>(text: Bound<'py, PyString>, limit: isize) -> PyResult<Bound<'py, PyString>> {
    let limit =
        usize::try_from(limit).map_err(|_| PyValueError::new_err("limit must not be negative"))?;
    Ok(match recall::truncate_chars(as_str(&text)?, limit) {
        std::borrow::Cow::Owned(cut) => PyString::new(text.py(), &cut),
        std::borrow::Cow::Borrowed(_) => text,
    })
}

//! Splitting a text into direct messages, and joining them again.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::string::PyStringData;
use pyo3::types::{PyList, PyString};

use super::batch::{Str, points};
use super::convert::Value;
use crate::python::errors::batch_error;
use crate::python::stored::{storage_of, with_units};
use crate::python::str_builder::{Storage, StrBuilder, build_str};
use crate::python::value::unexpected;
use crate::witness::chars::{Append, Builder, Chars};
use crate::witness::dm;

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
    let whole = storage_of(text, points);
    if whole == Storage::Ascii {
        // Its size in UTF-8 needs no counting.
        return split_units(text, text.to_str()?, whole, max_bytes);
    }
    with_units!(points, |units| split_units(text, units, whole, max_bytes))
}

fn split_units<'py, C: Chars + ?Sized>(
    text: &Str<'py>,
    units: &C,
    whole: Storage,
    max_bytes: usize,
) -> PyResult<Bound<'py, PyList>> {
    if dm::fits(units, max_bytes) {
        return PyList::new(text.py(), [text]);
    }
    let pieces = dm::pieces(units, max_bytes);
    let parts = pieces.iter().zip(1..).map(|(piece, nth)| {
        let label = dm::part_label(nth, pieces.len());
        let storage = whole.of_part(piece.units());
        build_str!(text.py(), storage, label.len() + piece.size(), |part| {
            part.push_ascii(&label);
            part.append(*piece);
        })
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
    let storage = storage.fold(Storage::Ascii, Ord::max);
    build_str!(py, storage, size, |joined| for (label, index) in ordered {
        with_units!(texts[index], |units| joined.append(&units[label.size..]));
    })
}

#[inline]
fn label_of(part: PyStringData) -> Option<dm::Label> {
    with_units!(part, |units| dm::read_label(units))
}

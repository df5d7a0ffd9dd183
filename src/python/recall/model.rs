//! Building the frozen dataclasses of `onrecord.recall`.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::python::class::Class;
use crate::python::keys::RecentKeys;
use crate::python::stored::decoded;
use crate::recall::{Citation, Footer};

const MODELS: &str = "onrecord.recall._models";

pub static TOOL: Class<6> = Class::new(
    MODELS,
    "ToolTrace",
    ["name", "args", "call_id", "output", "is_error", "answered"],
);
static CITATION: Class<6> = Class::new(
    MODELS,
    "MemoryCitation",
    [
        "entity",
        "type",
        "name",
        "confidence",
        "source",
        "created_at",
    ],
);
static META: Class<2> = Class::new(MODELS, "RecallMeta", ["found", "uncertainty"]);

/// A `MemoryCitation`.
pub fn citation<'py>(
    py: Python<'py>,
    citation: &Citation,
    common: &mut RecentKeys,
) -> PyResult<Bound<'py, PyAny>> {
    let values = [
        text(py, Some(citation.entity))?,
        common_text(py, citation.type_name, common)?,
        text(py, citation.name)?,
        citation.confidence.into_bound_py_any(py)?,
        common_text(py, citation.source, common)?,
        text(py, citation.created_at)?,
    ];
    CITATION.build_leaf(py, values)
}

/// A `str`, or None.
#[inline]
pub fn text<'py>(py: Python<'py>, text: Option<&str>) -> PyResult<Bound<'py, PyAny>> {
    match text {
        Some(text) => decoded(py, text).map(Bound::into_any),
        None => Ok(py.None().into_bound(py)),
    }
}

/// The same, for a text that many memories share.
#[inline]
pub fn common_text<'py>(
    py: Python<'py>,
    text: Option<&str>,
    common: &mut RecentKeys,
) -> PyResult<Bound<'py, PyAny>> {
    text.map(|text| common.get(py, text))
        .transpose()?
        .into_bound_py_any(py)
}

/// A `RecallMeta`, if there is a footer and it holds an object.
pub fn meta(py: Python<'_>, footer: Option<Footer>) -> PyResult<Option<Bound<'_, PyAny>>> {
    let build = |footer: Footer| {
        let found = footer.found.into_bound_py_any(py)?;
        META.build(py, [found, footer.uncertainty.into_bound_py_any(py)?])
    };
    footer
        .filter(|footer| footer.has_payload)
        .map(build)
        .transpose()
}

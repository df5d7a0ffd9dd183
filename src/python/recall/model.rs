//! Building the frozen dataclasses of `onrecord.recall`.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::python::class::Class;
use crate::recall::{Citation, Footer};

const MODELS: &str = "onrecord.recall._models";

static TOOL: Class<6> = Class::new(
    MODELS,
    "ToolTrace",
    ["name", "args", "call_id", "is_error", "answered", "output"],
);
static TOOL_WITHOUT_OUTPUT: Class<5> = Class::new(
    MODELS,
    "ToolTrace",
    ["name", "args", "call_id", "is_error", "answered"],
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

/// The output of a `ToolTrace`.
pub enum ToolOutput<'py> {
    Value(Bound<'py, PyAny>),
    /// A `StoredOutput`, to be decoded when it is first read.
    Stored(Bound<'py, PyAny>),
}

/// A `ToolTrace`, from its name, args, call_id, is_error and answered, and its output.
pub fn tool<'py>(
    py: Python<'py>,
    fields: [Bound<'py, PyAny>; 5],
    output: ToolOutput<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    static SET_STORED: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let (tool, stored) = match (output, fields) {
        (ToolOutput::Stored(stored), fields) => {
            (TOOL_WITHOUT_OUTPUT.build(py, fields)?, Some(stored))
        }
        (ToolOutput::Value(output), [name, args, call_id, is_error, answered]) => (
            TOOL.build(py, [name, args, call_id, is_error, answered, output])?,
            None,
        ),
    };
    let find_setter = || {
        TOOL.get(py)?
            .getattr("_stored")?
            .getattr("__set__")
            .map(Bound::unbind)
    };
    SET_STORED
        .get_or_try_init(py, find_setter)?
        .call1(py, (&tool, stored))?;
    Ok(tool)
}

/// A `MemoryCitation`.
pub fn citation<'py>(py: Python<'py>, citation: &Citation) -> PyResult<Bound<'py, PyAny>> {
    let values = [
        citation.entity.into_bound_py_any(py)?,
        citation.type_name.into_bound_py_any(py)?,
        citation.name.into_bound_py_any(py)?,
        citation.confidence.into_bound_py_any(py)?,
        citation.source.into_bound_py_any(py)?,
        citation.created_at.into_bound_py_any(py)?,
    ];
    CITATION.build(py, values)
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

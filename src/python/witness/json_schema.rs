//! The JSON Schema of each kind of file.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::schema::describe::{Definitions, Describe};
use crate::witness::model::{Decision, Testimony, describe_witnesses};

/// The schema of a `testimony`, a `decision` or a file of `witnesses`, as JSON.
#[pyfunction]
pub fn json_schema(kind: &str) -> PyResult<String> {
    let describe = match kind {
        "testimony" => Testimony::describe,
        "decision" => Decision::describe,
        "witnesses" => describe_witnesses,
        _ => return Err(PyValueError::new_err(format!("{kind} has no schema"))),
    };
    Ok(Definitions::document(describe).to_string())
}

//! JSON text as callers pass it: `str` or `bytes`.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::fault::{Code, Fault, Result};
use crate::json;

/// The text of a `str` or `bytes` without its byte-order mark, or why it is not UTF-8.
pub fn json_text<'a>(input: &'a Bound<PyAny>) -> PyResult<Result<&'a str>> {
    let text = if let Ok(text) = input.cast::<PyString>() {
        let lone_surrogate = |_| Fault::new(Code::JsonSyntax, "", "not UTF-8: a lone surrogate");
        text.to_str().map_err(lone_surrogate).map_err(Box::new)
    } else if let Ok(bytes) = input.cast::<PyBytes>() {
        let bytes = bytes.as_bytes();
        json::utf8(bytes).map_err(|fault| fault.locate(bytes, 1))
    } else {
        let found = input.get_type().name()?;
        let message = format!("expected JSON as str or bytes, found {found}");
        return Err(PyTypeError::new_err(message));
    };
    Ok(text.map(|text| text.strip_prefix('\u{feff}').unwrap_or(text)))
}

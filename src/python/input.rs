//! JSON text as callers pass it: `str` or `bytes`.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::diagnostic::Position;
use crate::diagnostic::{Code, Fault, Result};
use crate::json;

/// The bytes of a `bytes`, or the UTF-8 of a `str`.
pub fn json_bytes<'a>(input: &'a Bound<PyAny>) -> PyResult<Result<&'a [u8]>> {
    if let Ok(bytes) = input.cast::<PyBytes>() {
        return Ok(Ok(bytes.as_bytes()));
    }
    Ok(json_str(input)?.map(str::as_bytes))
}

/// The text of a `str` or `bytes` without its byte-order mark, or why it is not UTF-8.
pub fn json_text<'a>(input: &'a Bound<PyAny>) -> PyResult<Result<&'a str>> {
    let text = match input.cast::<PyBytes>().map(|bytes| bytes.as_bytes()) {
        Ok(bytes) => json::utf8(bytes).map_err(|fault| fault.locate(bytes, Position::START)),
        Err(_) => json_str(input)?,
    };
    Ok(text.map(|text| text.strip_prefix('\u{feff}').unwrap_or(text)))
}

fn json_str<'a>(input: &'a Bound<PyAny>) -> PyResult<Result<&'a str>> {
    let Ok(text) = input.cast::<PyString>() else {
        let found = input.get_type().name()?;
        let message = format!("expected JSON as str or bytes, found {found}");
        return Err(PyTypeError::new_err(message));
    };
    let lone_surrogate =
        |_| Fault::new(Code::JSON_SYNTAX, "", "not UTF-8: a lone surrogate").into();
    Ok(text.to_str().map_err(lone_surrogate))
}

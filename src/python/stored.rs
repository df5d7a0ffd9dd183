//! A `str` as CPython stores it, for the batch codec to work on in place.
//!
//! This needs more than the stable ABI, and is why each Python version has a wheel of its own.
#![allow(unsafe_code)]

use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3::types::string::PyStringData;

use super::str_builder::{Storage, StrBuilder, build_str};
use super::value::{LONE_SURROGATE, unexpected};
use crate::diagnostic::{Fault, Result};
use crate::witness::chars::{Append, Builder, Chars};
use crate::witness::units::has_surrogate;

/// The code points of a `str`, none of which may be a surrogate.
#[inline(always)]
pub fn stored<'a>(value: &'a Bound<PyAny>) -> Result<PyStringData<'a>> {
    refuse_surrogates(unchecked(value)?)
}

/// The same code points, unless one is a surrogate.
#[inline(always)]
pub fn refuse_surrogates(data: PyStringData) -> Result<PyStringData> {
    if with_units!(data, |units| has_surrogate(units)) {
        return Err(Fault::schema(LONE_SURROGATE));
    }
    Ok(data)
}

/// The code points of a `str`, whatever they are.
#[inline(always)]
pub fn unchecked<'a>(value: &'a Bound<PyAny>) -> Result<PyStringData<'a>> {
    let text = value.cast::<PyString>();
    let text = text.map_err(|_| unexpected(value, "a str"))?;
    // SAFETY: PyO3 reads a C bit field here, whose layout the tests cover on each platform that
    // has a wheel. A `str` never changes once it is shared.
    Ok(unsafe { text.data() }?)
}

/// How `text` is stored. `data` are its code points.
#[inline(always)]
pub fn storage_of(text: &Bound<PyAny>, data: PyStringData) -> Storage {
    match data {
        PyStringData::Ucs1(units) => match units.as_ptr() {
            start if start == Storage::Ascii.data_of(text) => Storage::Ascii,
            start if start == Storage::Latin1.data_of(text) => Storage::Latin1,
            _ => Storage::of(units),
        },
        PyStringData::Ucs2(_) => Storage::Ucs2,
        PyStringData::Ucs4(_) => Storage::Ucs4,
    }
}

/// A new `str` from UTF-8. CPython's own decoder takes twice as long on prose with an accent.
pub fn decoded<'py>(py: Python<'py>, text: &str) -> PyResult<Bound<'py, PyString>> {
    if text.is_ascii() {
        return build_str!(py, Storage::Ascii, text.len(), |new| new.push_ascii(text));
    }
    if text.bytes().fold(0, u8::max) >= 0xf0 {
        // UTF-16 would hold surrogates here, and not code points.
        return Ok(PyString::new(py, text));
    }
    let mut units = vec![0; text.len()];
    let length = encoding_rs::mem::convert_str_to_utf16(text, &mut units);
    new_str(py, &units[..length])
}

/// A new `str`. Of UTF-8, only ASCII can be taken as code points.
#[inline]
pub fn new_str<'py, C: Chars + ?Sized>(
    py: Python<'py>,
    text: &C,
) -> PyResult<Bound<'py, PyString>> {
    new_str_as(py, Storage::of(text.units()), text)
}

/// Like [`new_str`], for a text that is known to have this `storage`.
#[inline(always)]
pub fn new_str_as<'py, C: Chars + ?Sized>(
    py: Python<'py>,
    storage: Storage,
    text: &C,
) -> PyResult<Bound<'py, PyString>> {
    build_str!(py, storage, text.size(), |new| new.append(text))
}

/// Evaluates `$body` with `$units` as the code points of `$data`, in their own width.
macro_rules! with_units {
    ($data:expr, |$units:ident| $body:expr) => {
        match $data {
            pyo3::types::string::PyStringData::Ucs1($units) => $body,
            pyo3::types::string::PyStringData::Ucs2($units) => $body,
            pyo3::types::string::PyStringData::Ucs4($units) => $body,
        }
    };
}

pub(super) use with_units;

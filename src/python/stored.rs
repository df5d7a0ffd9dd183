//! A `str` as CPython stores it, for the batch codec to work on in place.
//!
//! This needs more than the stable ABI, and is why each Python version has a wheel of its own.
#![allow(unsafe_code)]

use std::borrow::Cow;

use multiversion::multiversion;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3::types::string::PyStringData;

use super::value::{LONE_SURROGATE, unexpected};
use crate::diagnostic::{Fault, Result};
use crate::witness::chars::Chars;

/// The code points of a `str`, none of which may be a surrogate.
#[inline]
pub fn stored<'a>(value: &'a Bound<PyAny>) -> Result<PyStringData<'a>> {
    let text = value
        .cast::<PyString>()
        .map_err(|_| unexpected(value, "a str"))?;
    // SAFETY: PyO3 reads a C bit field here, whose layout the tests cover on each platform that
    // has a wheel. A `str` never changes once it is shared.
    let data = unsafe { text.data() }?;
    if !matches!(data, PyStringData::Ucs1(_)) && has_surrogate(data) {
        return Err(Fault::schema(LONE_SURROGATE));
    }
    Ok(data)
}

#[multiversion(targets("x86_64+avx2"))]
fn has_surrogate(text: PyStringData) -> bool {
    match text {
        PyStringData::Ucs1(_) => false,
        PyStringData::Ucs2(units) => {
            // Shifted so that surrogates are the least of all, which vector instructions find.
            let shifted = units.iter().map(|unit| unit.wrapping_sub(0xd800));
            shifted.fold(u16::MAX, u16::min) < 0x800
        }
        PyStringData::Ucs4(units) => units
            .iter()
            .fold(false, |any, unit| any | (unit >> 11 == 0x1b)),
    }
}

/// A new `str` from UTF-8. CPython's own decoder takes twice as long on prose with an accent.
pub fn decoded<'py>(py: Python<'py>, text: &str) -> PyResult<Bound<'py, PyString>> {
    if text.is_ascii() {
        return new_str(py, text);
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
    let bytes: &[u8] = bytemuck::cast_slice(text.units());
    let (length, width) = (text.size() as ffi::Py_ssize_t, size_of::<C::Unit>());
    // SAFETY: `bytes` has `length` units of `width` bytes each. A new ASCII `str` has room for
    // them, and is not shared yet.
    unsafe {
        if width == 1 && length > 1 && bytes.is_ascii() {
            let new = Bound::from_owned_ptr_or_err(py, ffi::PyUnicode_New(length, 0x7f))?;
            ffi::PyUnicode_1BYTE_DATA(new.as_ptr())
                .copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            return Ok(new.cast_into_unchecked());
        }
        let new = ffi::PyUnicode_FromKindAndData(width as _, bytes.as_ptr().cast(), length);
        Ok(Bound::from_owned_ptr_or_err(py, new)?.cast_into_unchecked())
    }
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

/// Evaluates `$body` with `$widened` as an iterator over `$texts`, all in the greatest width.
macro_rules! with_common_width {
    ($texts:ident, |$widened:ident| $body:expr) => {
        match $texts.iter().map(|text| text.value_width_bytes()).max() {
            None | Some(1) => with_common_width!(u8, $texts, $widened, $body),
            Some(2) => with_common_width!(u16, $texts, $widened, $body),
            Some(_) => with_common_width!(u32, $texts, $widened, $body),
        }
    };
    ($unit:ty, $texts:ident, $widened:ident, $body:expr) => {{
        let $widened = $texts
            .iter()
            .map(|&text| <$unit as $crate::python::stored::Unit>::widen(text));
        $body
    }};
}

pub(super) use {with_common_width, with_units};

/// A width in which CPython stores code points.
pub trait Unit: Clone {
    /// `text` in this width, which must be no less than its own.
    fn widen(text: PyStringData<'_>) -> Cow<'_, [Self]>;
}

macro_rules! units {
    ($($unit:ty: $form:ident),*) => {$(
        impl Unit for $unit {
            #[inline]
            #[allow(clippy::unnecessary_cast)]
            fn widen(text: PyStringData<'_>) -> Cow<'_, [Self]> {
                match text {
                    PyStringData::$form(units) => units.into(),
                    narrower => with_units!(narrower, |units| units.iter().map(|&unit| unit as Self).collect()),
                }
            }
        }
    )*};
}
units!(u8: Ucs1, u16: Ucs2, u32: Ucs4);

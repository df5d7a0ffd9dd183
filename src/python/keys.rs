//! The `str` of each key that was decoded lately. Records repeat a few keys endlessly, and a `str`
//! that is used again needs neither memory nor a new hash.

use std::cell::RefCell;

use pyo3::prelude::*;
use pyo3::types::PyString;

use super::stored::decoded;
use crate::json::ShortKey;

const SLOT_BITS: u32 = 10;

type Slot = Option<(ShortKey, usize, Py<PyString>)>;

thread_local! {
    static RECENT: RefCell<Vec<Slot>> = RefCell::new((0..1 << SLOT_BITS).map(|_| None).collect());
}

/// `key` as a `str`.
#[inline(always)]
pub fn key_str<'py>(py: Python<'py>, key: &str) -> PyResult<Bound<'py, PyString>> {
    if key.len() > size_of::<ShortKey>() {
        return decoded(py, key);
    }
    let short = ShortKey::new(key);
    // Making or dropping a `str` runs no Python code, so nothing borrows this a second time.
    RECENT.with_borrow_mut(|slots| match &mut slots[short.hash(SLOT_BITS)] {
        Some((known, length, text)) if known.is(short) && *length == key.len() => {
            Ok(text.bind(py).clone())
        }
        slot => {
            decoded(py, key).inspect(|text| *slot = Some((short, key.len(), text.clone().unbind())))
        }
    })
}

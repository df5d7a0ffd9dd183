//! The `str` of each key that was decoded lately. Records repeat a few keys endlessly, and a `str`
//! that is used again needs neither memory nor a new hash.

use std::cell::Cell;

use pyo3::prelude::*;
use pyo3::types::PyString;

use super::stored::decoded;
use crate::json::ShortKey;

const SLOT_BITS: u32 = 10;

type Slot = Option<(ShortKey, usize, Py<PyString>)>;

thread_local! {
    static IDLE: Cell<Vec<Slot>> = const { Cell::new(Vec::new()) };
}

/// The thread's recent keys, which go back to it when this is dropped. Asking the thread for them
/// at every key would take as long as looking the key up.
pub struct RecentKeys(Vec<Slot>);

impl RecentKeys {
    /// Takes them from the thread. Any caller that comes before they are back starts afresh.
    pub fn take() -> Self {
        let mut slots = IDLE.take();
        slots.resize_with(1 << SLOT_BITS, || None);
        Self(slots)
    }

    /// `key` as a `str`.
    #[inline(always)]
    pub fn get<'py>(&mut self, py: Python<'py>, key: &str) -> PyResult<Bound<'py, PyString>> {
        if key.len() > size_of::<ShortKey>() {
            return decoded(py, key);
        }
        let short = ShortKey::new(key);
        match &mut self.0[short.hash(SLOT_BITS)] {
            Some((known, length, text)) if known.is(short) && *length == key.len() => {
                Ok(text.bind(py).clone())
            }
            slot => decoded(py, key)
                .inspect(|text| *slot = Some((short, key.len(), text.clone().unbind()))),
        }
    }
}

impl Drop for RecentKeys {
    fn drop(&mut self) {
        IDLE.set(std::mem::take(&mut self.0));
    }
}

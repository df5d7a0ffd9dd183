//! Faults as the exceptions of `onrecord.errors`.

use pyo3::prelude::*;

use crate::fault::Fault;

pyo3::import_exception!(onrecord.errors, RecordError);

impl From<Box<Fault>> for PyErr {
    fn from(fault: Box<Fault>) -> Self {
        RecordError::new_err((fault.message, fault.code.name(), fault.path))
    }
}

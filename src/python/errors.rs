//! Faults as the exceptions of `onrecord._errors`.

use pyo3::prelude::*;

use crate::diagnostic::{Code, Fault};
use crate::witness::batch;

pyo3::import_exception!(onrecord._errors, BatchError);
pyo3::import_exception!(onrecord._errors, RecordError);

impl From<Box<Fault>> for PyErr {
    fn from(fault: Box<Fault>) -> Self {
        RecordError::new_err((fault.message, fault.code.name(), fault.path))
    }
}

impl From<batch::BatchError> for PyErr {
    fn from(error: batch::BatchError) -> Self {
        BatchError::new_err((error.cause, Code::BatchMalformed.name(), error.line))
    }
}

impl From<Box<Fault>> for batch::BatchError {
    /// A wrong value met on the way into a batch.
    fn from(fault: Box<Fault>) -> Self {
        let cause = fault.to_string();
        Self { line: None, cause }
    }
}

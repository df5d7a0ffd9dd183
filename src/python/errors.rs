//! Faults as the exceptions of `onrecord._errors`.

use std::sync::Arc;

use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::diagnostic::{Code, Fault, Interruption};
use crate::witness::batch;

pyo3::import_exception!(onrecord._errors, BatchError);
pyo3::import_exception!(onrecord._errors, RecordError);

impl From<Box<Fault>> for PyErr {
    fn from(fault: Box<Fault>) -> Self {
        interruption(&fault)
            .unwrap_or_else(|| RecordError::new_err((fault.message, fault.code.name(), fault.path)))
    }
}

impl From<PyErr> for Box<Fault> {
    /// Only an error about a value makes that value the one at fault. Any other, such as Ctrl-C
    /// or a lack of memory, comes back to the caller as it was raised.
    fn from(error: PyErr) -> Self {
        Python::attach(|py| {
            if error.is_instance_of::<PyValueError>(py)
                || error.is_instance_of::<PyTypeError>(py)
                || error.is_instance_of::<PyOverflowError>(py)
            {
                return Fault::schema(error.value(py));
            }
            let mut fault = Fault::schema("reading was interrupted");
            fault.interruption = Some(Interruption(Arc::new(error)));
            fault
        })
    }
}

/// The exception that broke off the reading, if that is what `fault` stands for.
pub fn interruption(fault: &Fault) -> Option<PyErr> {
    let error = fault.interruption.as_ref()?.0.downcast_ref::<PyErr>()?;
    Some(Python::attach(|py| error.clone_ref(py)))
}

impl From<batch::BatchError> for PyErr {
    fn from(error: batch::BatchError) -> Self {
        BatchError::new_err((error.cause, Code::BATCH_MALFORMED.name(), error.line))
    }
}

/// The exception for a wrong value that was met on the way into a batch.
#[cold]
pub fn batch_error(fault: Box<Fault>) -> PyErr {
    let (line, cause) = (None, fault.to_string());
    interruption(&fault).unwrap_or_else(|| batch::BatchError { line, cause }.into())
}

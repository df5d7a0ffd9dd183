//! A table as Arrow's C stream.
//!
//! A library may pull batches on threads of its own, even ahead of need and while Python exits. So
//! the stream calls into Python only to look for Ctrl-C, on the thread that asked for it, and once
//! at its end.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, ThreadId};

use arrow_array::RecordBatch;
use arrow_schema::ArrowError;
use arrow_schema::ffi::FFI_ArrowSchema;
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::{arrow, job};
use crate::input::files;
use crate::jobs::export::{Export, Exported};
use crate::python::scan::{Deliver, Listing};
use crate::scan::Scan;
use crate::table::{Column, Encoding};

/// A table that has not been read. Each of its streams reads the files anew.
#[pyclass(frozen, module = "onrecord._core.table")]
pub struct Source(Arc<Plan>);

struct Plan {
    job: Export,
    listing: files::Listing,
    was_read: AtomicBool,
}

#[pymethods]
impl Source {
    #[new]
    fn new(name: &str, listing: &Listing, chosen: &Bound<PyAny>) -> PyResult<Self> {
        Ok(Self(Arc::new(Plan {
            job: job(name, Encoding::Columns, chosen)?,
            listing: listing.0.clone(),
            was_read: AtomicBool::new(false),
        })))
    }

    fn schema<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let schema = FFI_ArrowSchema::try_from(&*arrow::schema(self.0.job.table));
        let schema = schema.map_err(|error| PyValueError::new_err(error.to_string()))?;
        PyCapsule::new_with_value(py, schema, c"arrow_schema")
    }

    /// At its end the stream gives `conclude` the report, and fails if that raises. If it
    /// `stops_early`, it ends at the first record or file that cannot be read.
    fn stream<'py>(
        &self,
        py: Python<'py>,
        conclude: Py<PyAny>,
        stops_early: bool,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        let batches = Batches {
            plan: Arc::clone(&self.0),
            stage: Stage::Waiting,
            conclude,
            stops_early,
            asker: thread::current().id(),
        };
        arrow::stream_capsule(py, arrow::schema(self.0.job.table), batches)
    }
}

struct Batches {
    plan: Arc<Plan>,
    stage: Stage,
    conclude: Py<PyAny>,
    stops_early: bool,
    asker: ThreadId,
}

enum Stage {
    /// Nothing is read until a batch is wanted, since DuckDB opens streams just for their schema.
    Waiting,
    Reading(Scan<Export>, Box<Exported>),
    Ended,
    /// A reader that tries again must not take the stream for whole.
    Failed(String),
}

impl Iterator for Batches {
    type Item = Result<RecordBatch, ArrowError>;

    /// Waits a short while at most, so a batch may be empty.
    fn next(&mut self) -> Option<Self::Item> {
        let step = match mem::replace(&mut self.stage, Stage::Ended) {
            Stage::Waiting => self.start(),
            Stage::Reading(scan, exported) => self.advance(scan, exported),
            Stage::Ended => return None,
            Stage::Failed(cause) => Err(cause),
        };
        Some(match step {
            Ok((stage, columns)) => {
                self.stage = stage;
                Ok(arrow::batch(self.plan.job.table, columns))
            }
            Err(cause) => {
                self.stage = Stage::Failed(cause.clone());
                Err(ArrowError::ExternalError(cause.into()))
            }
        })
    }
}

/// The next stage, and the rows that have come; or why the stream fails.
type Step = Result<(Stage, Vec<Column>), String>;

impl Batches {
    fn start(&self) -> Step {
        let Plan { job, listing, .. } = &*self.plan;
        if self.plan.was_read.swap(true, Relaxed) && listing.bytes.is_none() {
            let cause = "standard input or a pipe can be read only once: keep the first result";
            return Err(cause.into());
        }
        let scan = Scan::start::<Exported>(job.clone(), listing, job.options.threads);
        let scan = scan.map_err(|error| error.to_string())?;
        self.advance(scan, job.begin(listing).into())
    }

    /// Waits a short while at most.
    fn advance(&self, mut scan: Scan<Export>, mut exported: Box<Exported>) -> Step {
        let goes_on = scan.advance(&mut *exported);
        let columns = exported.take_columns();
        if thread::current().id() == self.asker {
            in_python(|py| py.check_signals())?;
        }
        if goes_on && !(self.stops_early && exported.has_failed()) {
            return Ok((Stage::Reading(scan, exported), columns));
        }
        in_python(|py| self.conclude.call1(py, (exported.finish(py)?,)).map(drop))?;
        Ok((Stage::Ended, columns))
    }
}

/// Runs `work`. Only the text of an exception can pass through the stream, so Ctrl-C is raised
/// once more, for when the library returns to Python.
fn in_python(work: impl FnOnce(Python) -> PyResult<()>) -> Result<(), String> {
    let done = Python::try_attach(|py| {
        work(py).map_err(|error| {
            let cause = error.to_string().replace('\0', "\\x00");
            if error.is_instance_of::<PyKeyboardInterrupt>(py) {
                let again =
                    |module: Bound<PyModule>| module.call_method0("interrupt_main").map(drop);
                py.import("_thread").and_then(again).ok();
            }
            cause
        })
    });
    done.unwrap_or_else(|| Err("Python is exiting".into()))
}

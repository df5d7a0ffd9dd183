//! A job on an archive, as Python drives it: `onrecord._archive.follow`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::scan;
use crate::scan::Job;
use crate::scan::Piece;

/// A job under way on other threads.
#[pyclass(module = "onrecord._core", generic)]
pub struct Scan(Option<Box<dyn Collect>>);

trait Collect: Send + Sync {
    fn collect(&mut self, py: Python) -> PyResult<Option<Py<PyAny>>>;
    fn bytes_read(&self) -> u64;
    fn problems(&self) -> &[String];
}

struct Converting<J: Job, F> {
    scan: scan::Scan<J>,
    convert: F,
}

impl<J: Job, F> Collect for Converting<J, F>
where
    F: FnMut(Python, Vec<Piece<J::Output>>) -> PyResult<Py<PyAny>> + Send + Sync,
{
    fn collect(&mut self, py: Python) -> PyResult<Option<Py<PyAny>>> {
        let pieces = py.detach(|| self.scan.collect());
        pieces.map(|pieces| (self.convert)(py, pieces)).transpose()
    }

    fn bytes_read(&self) -> u64 {
        self.scan.bytes_read()
    }

    fn problems(&self) -> &[String] {
        &self.scan.problems
    }
}

impl Scan {
    /// Starts `job`. Each `collect` gives what `convert` makes of the next pieces, never None.
    pub fn start<J: Job>(
        job: J,
        files: Vec<PathBuf>,
        jobs: Option<i64>,
        convert: impl FnMut(Python, Vec<Piece<J::Output>>) -> PyResult<Py<PyAny>>
        + Send
        + Sync
        + 'static,
    ) -> PyResult<Self> {
        let threads = jobs.map(|jobs| {
            let threads = usize::try_from(jobs).ok().and_then(NonZeroUsize::new);
            threads.ok_or_else(|| PyValueError::new_err("jobs must be at least 1"))
        });
        let scan = scan::Scan::start(job, files, threads.transpose()?)?;
        Ok(Self(Some(Box::new(Converting { scan, convert }))))
    }
}

#[pymethods]
impl Scan {
    /// The next results, after a short wait at most. None when there are no more.
    fn collect(&mut self, py: Python) -> PyResult<Option<Py<PyAny>>> {
        self.0.as_mut().map_or(Ok(None), |scan| scan.collect(py))
    }

    /// How many bytes of the files, as they are stored, have been read.
    fn bytes_read(&self) -> u64 {
        self.0.as_ref().map_or(0, |scan| scan.bytes_read())
    }

    /// Stops the threads, and tells why any files could not be read whole.
    fn close(&mut self) -> Vec<String> {
        self.0
            .take()
            .map_or(Vec::new(), |scan| scan.problems().to_vec())
    }
}

//! A job on an archive, as Python drives it: `onrecord._archive.follow`.

use std::ffi::OsStr;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::input::files;
use crate::jobs::Options;
use crate::scan::{self, Job, Sink};

/// The files that some paths stand for.
#[pyclass(frozen, module = "onrecord._core")]
pub struct Listing(pub files::Listing);

#[pymethods]
impl Listing {
    #[new]
    fn new(py: Python, paths: Vec<PathBuf>) -> PyResult<Self> {
        const BETWEEN_SIGNAL_CHECKS: u64 = 4096;
        let mut met = 0;
        let go_on = || {
            met += 1;
            match met % BETWEEN_SIGNAL_CHECKS {
                0 => Python::attach(|py| py.check_signals()),
                _ => Ok(()),
            }
        };
        py.detach(|| files::list(&paths, go_on)).map(Self)
    }

    /// A share of another listing's `files`, for a process whose own folder is not `folder`.
    #[staticmethod]
    fn share(files: Vec<PathBuf>, folder: PathBuf) -> Self {
        Self(files::Listing {
            files,
            folder,
            ..Default::default()
        })
    }

    /// The same listing, to be read later, when the current folder may be another.
    fn anchored(&self) -> Self {
        Self(files::Listing {
            folder: std::env::current_dir().unwrap_or_default(),
            ..self.0.clone()
        })
    }

    /// What is left once all the files have been shared out.
    fn without_files(&self) -> Self {
        let files = Vec::new();
        Self(files::Listing {
            files,
            ..self.0.clone()
        })
    }

    #[getter]
    fn files(&self) -> Vec<&OsStr> {
        self.0.files.iter().map(|file| file.as_os_str()).collect()
    }

    /// The files that may hold records and are not read, each with the reason.
    #[getter]
    fn unread(&self) -> Vec<(&OsStr, &str)> {
        let unread = self.0.unread.iter();
        unread.map(|(file, why)| (file.as_os_str(), *why)).collect()
    }

    #[getter]
    fn bytes(&self) -> Option<u64> {
        self.0.bytes
    }
}

/// Reads an `onrecord._archive.Options`.
pub fn options(chosen: &Bound<PyAny>) -> PyResult<Options> {
    let threads = chosen
        .getattr("jobs")?
        .extract::<Option<i64>>()?
        .map(|jobs| {
            let threads = usize::try_from(jobs).ok().and_then(NonZeroUsize::new);
            threads.ok_or_else(|| PyValueError::new_err("jobs must be at least 1"))
        });
    let max_findings = match chosen.getattr("max_findings")?.extract::<Option<i64>>()? {
        Some(..0) => return Err(PyValueError::new_err("max_findings must not be negative")),
        most => most.map_or(usize::MAX, |most| most as usize),
    };
    Ok(Options {
        messages: pointer(chosen.getattr("messages")?.extract()?),
        threads: threads.transpose()?,
        tools: chosen.getattr("tools")?.extract()?,
        max_findings,
        suppressed: chosen.getattr("suppressed")?.extract()?,
    })
}

/// The JSON pointer that the user meant, who may have left out its first slash.
pub fn pointer(given: Option<String>) -> Option<String> {
    given.map(|given| match given.is_empty() || given.starts_with('/') {
        true => given,
        false => format!("/{given}"),
    })
}

/// How a sink's contents reach Python.
pub trait Deliver: Send + Sync + 'static {
    /// Called once the job has given its last output, and before the last [`Deliver::drain`].
    fn end(&mut self) {}

    /// Takes what can be used before the job ends.
    fn drain(&mut self, py: Python) -> PyResult<Py<PyAny>> {
        Ok(py.None())
    }

    /// The outcome of the whole job.
    fn finish(self, py: Python) -> PyResult<Py<PyAny>>;
}

/// A job under way on other threads.
#[pyclass(module = "onrecord._core", generic)]
pub struct Scan(Option<Box<dyn Running>>);

trait Running: Send + Sync {
    fn advance(&mut self, py: Python) -> PyResult<(Py<PyAny>, u64, bool)>;
    fn finish(self: Box<Self>, py: Python) -> PyResult<Py<PyAny>>;
}

impl<J: Job, S: Sink<J::Output> + Deliver> Running for (scan::Scan<J>, S) {
    fn advance(&mut self, py: Python) -> PyResult<(Py<PyAny>, u64, bool)> {
        let (scan, sink) = self;
        let goes_on = py.detach(|| scan.advance(sink));
        if !goes_on {
            sink.end();
        }
        Ok((sink.drain(py)?, scan.bytes_read(), goes_on))
    }

    fn finish(self: Box<Self>, py: Python) -> PyResult<Py<PyAny>> {
        self.1.finish(py)
    }
}

impl Scan {
    /// Starts `job` on the listed files, with `sink` to take its outputs.
    pub fn start<J: Job, S: Sink<J::Output> + Deliver>(
        job: J,
        sink: S,
        listing: &Listing,
        threads: Option<NonZeroUsize>,
    ) -> PyResult<Self> {
        let scan = scan::Scan::start::<S>(job, &listing.0, threads)?;
        Ok(Self(Some(Box::new((scan, sink)))))
    }
}

#[pymethods]
impl Scan {
    /// Waits a short while at most. Gives what can be used now, the number of stored bytes that
    /// have been read, and whether the job goes on.
    fn advance(&mut self, py: Python) -> PyResult<(Py<PyAny>, u64, bool)> {
        self.0.as_mut().ok_or_else(closed)?.advance(py)
    }

    /// Stops the threads, and gives the outcome.
    fn finish(&mut self, py: Python) -> PyResult<Py<PyAny>> {
        self.0.take().ok_or_else(closed)?.finish(py)
    }

    /// Stops the threads.
    fn close(&mut self) {
        self.0 = None;
    }
}

fn closed() -> PyErr {
    PyValueError::new_err("the scan is closed")
}

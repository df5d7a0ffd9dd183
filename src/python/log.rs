//! Verifying a signed log.

use std::collections::HashMap;
use std::path::PathBuf;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::report::{self, report_fields};
use super::scan::{Deliver, Listing, Scan, options};
use crate::jobs::validate::Validate;
use crate::jobs::verify::{Expected, Gather, Verification};
use crate::{json, log};

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Pin>()?;
    module.add_class::<Trust>()?;
    module.add_function(wrap_pyfunction!(verify, module)?)
}

/// The keys of a trust file, given its text.
#[pyclass(frozen, module = "onrecord._core.log")]
struct Trust(log::Trust);

#[pymethods]
impl Trust {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        Ok(Self(json::read(text, log::Trust::read)?))
    }
}

/// The head in a pin file, given its text.
#[pyclass(frozen, module = "onrecord._core.log")]
struct Pin(log::Pin);

#[pymethods]
impl Pin {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        Ok(Self(json::read(text, log::Pin::read)?))
    }
}

/// Starts verifying the listed files. `streams` has the name of each that is a copy of a stream.
#[pyfunction]
fn verify(
    listing: &Listing,
    chosen: &Bound<PyAny>,
    format: &str,
    trust: Option<&Trust>,
    pin: Option<(PathBuf, PyRef<Pin>)>,
    streams: HashMap<PathBuf, PathBuf>,
) -> PyResult<Scan> {
    let (options, format) = (options(chosen)?, report::format(format)?);
    let expected = Expected {
        trust: trust.map_or_else(log::Trust::published, |trust| trust.0.clone()),
        pin: pin.map(|(file, pin)| (file, pin.0)),
    };
    let names = streams.into_iter().map(|(copy, name)| (copy, name.into()));
    let verification = Verification::new(&listing.0, names.collect(), expected, &options, format);
    let threads = options.threads;
    Scan::start(Gather(Validate(options)), verification, listing, threads)
}

impl Deliver for Verification {
    fn drain(&mut self, py: Python) -> PyResult<Py<PyAny>> {
        self.report.drain(py)
    }

    /// The report, the JSON of its last findings, and the text of the new pin if there is one.
    fn finish(mut self, py: Python) -> PyResult<Py<PyAny>> {
        let summary = py.detach(|| self.judge(&mut || Python::attach(|py| py.check_signals())))?;
        let fields = report_fields(py, &self.report)?;
        fields.set_item("head", summary.head.map(|head| head.id.to_string()))?;
        fields.set_item(
            "head_hash",
            summary.head.map(|head| head.entry_hash.to_string()),
        )?;
        fields.set_item("entries", summary.entries)?;
        fields.set_item("contents_checked", summary.contents_checked)?;
        fields.set_item("retroactive", summary.retroactive)?;
        let report = py
            .import("onrecord._verification")?
            .getattr("LogReport")?
            .call((), Some(&fields))?;
        (
            report,
            self.drain(py)?,
            summary.pin.map(|pin| pin.to_json()),
        )
            .into_py_any(py)
    }
}

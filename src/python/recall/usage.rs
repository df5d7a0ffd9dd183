//! The job behind `onrecord.recall.usage`.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use super::model::{common_text, text};
use crate::jobs::usage::{CountUsage, MemoryUse, ToolCount, Usage};
use crate::python::class::Class;
use crate::python::keys::RecentKeys;
use crate::python::scan::{Deliver, Listing, Scan, options};
use crate::report::Format;

static MEMORY_USE: Class<5> = Class::new(
    "onrecord.recall._usage",
    "MemoryUse",
    ["entity", "type", "name", "retrieved", "behind_beliefs"],
);

static TOOL_COUNT: Class<3> = Class::new(
    "onrecord.recall._usage",
    "ToolCount",
    ["name", "calls", "errors"],
);

/// Starts counting the use of memories in the listed files.
#[pyfunction]
pub fn count_usage(listing: &Listing, chosen: &Bound<PyAny>) -> PyResult<Scan> {
    let options = options(chosen)?;
    let (report, threads) = (options.report(&listing.0, Format::Objects), options.threads);
    Scan::start(CountUsage(options), Usage::new(report), listing, threads)
}

impl Deliver for Usage {
    /// The `Report`, and the other fields of a `Usage`.
    fn finish(self, py: Python) -> PyResult<Py<PyAny>> {
        let (totals, fields) = (self.totals, PyDict::new(py));
        fields.set_item("conversations", totals.conversations)?;
        fields.set_item("with_citations", totals.with_citations)?;
        fields.set_item("reported_found", totals.reported_found)?;
        fields.set_item("claimed_found", totals.claimed_found)?;
        fields.set_item("reported_uncertainty", totals.reported_uncertainty)?;
        fields.set_item("mean_uncertainty", totals.mean_uncertainty())?;
        fields.set_item("skipped", totals.skipped)?;
        fields.set_item("failed", totals.failed)?;
        fields.set_item("repeated", totals.repeated)?;
        let ranking = py.detach(|| self.ranking()).into_iter();
        let memories = ranking.map(|(entity, used)| memory_use(py, entity, used));
        let memories = PyTuple::new(py, memories.collect::<PyResult<Vec<_>>>()?)?;
        fields.set_item("memories", memories)?;
        let tools = self.tools().into_iter();
        let tools = tools.map(|(name, count)| tool_count(py, name, count));
        fields.set_item(
            "tools",
            PyTuple::new(py, tools.collect::<PyResult<Vec<_>>>()?)?,
        )?;
        (self.report.finish(py)?, fields).into_py_any(py)
    }
}

fn tool_count<'py>(py: Python<'py>, name: &str, count: ToolCount) -> PyResult<Bound<'py, PyAny>> {
    let values = [
        text(py, Some(name))?,
        count.calls.into_bound_py_any(py)?,
        count.errors.into_bound_py_any(py)?,
    ];
    TOOL_COUNT.build_leaf(py, values)
}

fn memory_use<'py>(py: Python<'py>, entity: &str, used: &MemoryUse) -> PyResult<Bound<'py, PyAny>> {
    let values = [
        text(py, Some(entity))?,
        common_text(py, used.type_name.as_deref(), &mut RecentKeys::take())?,
        text(py, used.name.as_deref())?,
        used.retrieved.into_bound_py_any(py)?,
        used.behind_beliefs.into_bound_py_any(py)?,
    ];
    MEMORY_USE.build_leaf(py, values)
}

//! Findings and reports as Python objects.

use std::path::Path;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyTuple};

use super::class::Class;
use super::scan::Deliver;
use crate::report::{Finding, Format, Report};
use crate::scan::Problem;

const MODULE: &str = "onrecord._report";

static FINDING: Class<9> = Class::new(
    MODULE,
    "Finding",
    [
        "file",
        "line",
        "path",
        "code",
        "severity",
        "message",
        "column",
        "id",
        "fault_line",
    ],
);

pub fn finding<'py>(
    py: Python<'py>,
    file: Option<&Path>,
    finding: &Finding,
) -> PyResult<Bound<'py, PyAny>> {
    let Finding {
        position, fault, ..
    } = finding;
    let fields = [
        file.map(Path::as_os_str).into_bound_py_any(py)?,
        position.line.into_bound_py_any(py)?,
        fault.path.as_str().into_bound_py_any(py)?,
        fault.code.name().into_bound_py_any(py)?,
        fault.code.severity().name().into_bound_py_any(py)?,
        fault.message.as_str().into_bound_py_any(py)?,
        position.telling_column().into_bound_py_any(py)?,
        finding.id.as_deref().into_bound_py_any(py)?,
        finding.fault_line.into_bound_py_any(py)?,
    ];
    FINDING.build(py, fields)
}

/// The format that Python calls `name`.
pub fn format(name: &str) -> PyResult<Format> {
    match name {
        "objects" => Ok(Format::Objects),
        "text" => Ok(Format::Text),
        "json" => Ok(Format::Json),
        _ => Err(PyValueError::new_err(format!("{name} is no format"))),
    }
}

pub fn problems<'py>(py: Python<'py>, problems: &[Problem]) -> PyResult<Bound<'py, PyTuple>> {
    PyTuple::new(py, problems.iter().map(Problem::to_string))
}

/// The keyword arguments of a Python `Report`.
pub fn report_fields<'py>(py: Python<'py>, report: &Report) -> PyResult<Bound<'py, PyDict>> {
    let fields = report.counts.named().into_py_dict(py)?;
    let mut codes = Vec::from_iter(report.codes.iter().map(|(code, &n)| (code.name(), n)));
    codes.sort_unstable();
    let counter = py.import("collections")?.getattr("Counter")?;
    fields.set_item("codes", counter.call1((codes.into_py_dict(py)?,))?)?;
    let findings = report.findings.iter();
    let findings = findings.map(|(file, found)| finding(py, Some(file), found));
    fields.set_item("findings", findings.collect::<PyResult<Vec<_>>>()?)?;
    fields.set_item("problems", problems(py, &report.problems)?)?;
    fields.set_item("uncalled_tools", PyTuple::new(py, &report.uncalled_tools)?)?;
    fields.set_item("suppressed", report.suppressed)?;
    fields.set_item("needs_verify", report.needs_verify)?;
    fields.set_item("pointer_matched", report.pointer_matched)?;
    Ok(fields)
}

impl Deliver for Report {
    /// The JSON of the latest findings.
    fn drain(&mut self, py: Python) -> PyResult<Py<PyAny>> {
        std::mem::take(&mut self.json.text).into_py_any(py)
    }

    fn finish(self, py: Python) -> PyResult<Py<PyAny>> {
        let class = py.import(MODULE)?.getattr("Report")?;
        Ok(class.call((), Some(&report_fields(py, &self)?))?.unbind())
    }
}

//! The job behind `onrecord.recall.usage`.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};

use crate::jobs::usage::{CountUsage, MemoryUse, Sample, Usage};
use crate::jobs::validate::Finding;
use crate::python::class::Class;
use crate::python::jobs::finding;
use crate::python::scan::Scan;
use crate::scan::Piece;

static MEMORY_USE: Class<5> = Class::new(
    "onrecord.recall._usage",
    "MemoryUse",
    ["entity", "type", "name", "retrieved", "behind_beliefs"],
);

/// The usage that scans have counted so far.
#[pyclass(frozen, module = "onrecord._core.recall")]
#[derive(Default)]
pub struct UsageCounter(Arc<Mutex<Usage>>);

#[pymethods]
impl UsageCounter {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Starts counting `files`. The scan gives the first `keep` findings.
    fn scan(
        &self,
        files: Vec<PathBuf>,
        jobs: Option<i64>,
        tools: Option<Vec<String>>,
        mut keep: usize,
    ) -> PyResult<Scan> {
        let usage = Arc::clone(&self.0);
        let convert = move |py: Python, pieces: Vec<Piece<Sample>>| {
            py.detach(|| {
                let mut usage = usage.lock().unwrap_or_else(PoisonError::into_inner);
                pieces.iter().for_each(|piece| usage.add(&piece.output));
            });
            let kept = PyList::empty(py);
            for Piece { file, output, .. } in &pieces {
                for Finding { position, fault } in output.findings.iter().take(keep - kept.len()) {
                    kept.append(finding(py, Some(file), *position, fault)?)?;
                }
            }
            keep -= kept.len();
            kept.into_py_any(py)
        };
        Scan::start(CountUsage { tools }, files, jobs, convert)
    }

    /// Takes what was counted, as the fields of a `Usage`.
    fn take<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let usage = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let (totals, fields) = (usage.totals, PyDict::new(py));
        fields.set_item("conversations", totals.conversations)?;
        fields.set_item("with_citations", totals.with_citations)?;
        fields.set_item("reported_found", totals.reported_found)?;
        fields.set_item("claimed_found", totals.claimed_found)?;
        fields.set_item("reported_uncertainty", totals.reported_uncertainty)?;
        fields.set_item("mean_uncertainty", totals.mean_uncertainty())?;
        fields.set_item("unread_outputs", totals.unread_outputs)?;
        fields.set_item("invalid", totals.invalid)?;
        fields.set_item("skipped", totals.skipped)?;
        fields.set_item("called_tools", Vec::from_iter(&usage.called_tools))?;
        let ranking = py.detach(|| usage.ranking()).into_iter();
        let memories = ranking.map(|(entity, used)| memory_use(py, entity, used));
        fields.set_item(
            "memories",
            PyTuple::new(py, memories.collect::<PyResult<Vec<_>>>()?)?,
        )?;
        Ok(fields)
    }
}

fn memory_use<'py>(py: Python<'py>, entity: &str, used: &MemoryUse) -> PyResult<Bound<'py, PyAny>> {
    let values = [
        entity.into_bound_py_any(py)?,
        used.type_name.as_deref().into_bound_py_any(py)?,
        used.name.as_deref().into_bound_py_any(py)?,
        used.retrieved.into_bound_py_any(py)?,
        used.behind_beliefs.into_bound_py_any(py)?,
    ];
    MEMORY_USE.build(py, values)
}

//! Files, and the jobs that validate and extract their records.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use super::class::Class;
use super::input::json_bytes;
use super::scan::Scan;
use crate::diagnostic::Position;
use crate::diagnostic::{Code, Fault};
use crate::input::MAX_RECORD_BYTES;
use crate::input::files;
use crate::input::stream;
use crate::jobs::extract::Extract;
use crate::jobs::validate::{Counts, Tally, Validate};
use crate::json::{self, Layout};
use crate::record::too_large;
use crate::scan::Piece;

pub fn register(core: &Bound<PyModule>) -> PyResult<()> {
    let rules = Code::GROUPS.iter().flat_map(|&(group, codes)| {
        let rule = move |c: &Code| {
            (
                group,
                c.name(),
                c.severity().name(),
                c.summary(),
                c.remedy(),
            )
        };
        codes.iter().map(rule)
    });
    core.add("RULES", Vec::from_iter(rules))?;
    core.add_class::<Scan>()?;
    core.add_function(wrap_pyfunction!(check, core)?)?;
    core.add_function(wrap_pyfunction!(extract, core)?)?;
    core.add_function(wrap_pyfunction!(list_files, core)?)?;
    core.add_function(wrap_pyfunction!(read_text, core)?)?;
    core.add_function(wrap_pyfunction!(stored_bytes, core)?)?;
    core.add_function(wrap_pyfunction!(validate, core)?)
}

/// The files that `paths` stand for.
#[pyfunction]
fn list_files(py: Python, paths: Vec<PathBuf>) -> PyResult<Vec<OsString>> {
    const BETWEEN_SIGNAL_CHECKS: usize = 4096;
    let mut found = paths
        .iter()
        .flat_map(|path| files::list(path))
        .map(PathBuf::into_os_string);
    let mut listed = Vec::new();
    loop {
        let before = listed.len();
        py.detach(|| listed.extend(found.by_ref().take(BETWEEN_SIGNAL_CHECKS)));
        if listed.len() == before {
            return Ok(listed);
        }
        py.check_signals()?;
    }
}

/// The size of all `files`, unless one is a stream.
#[pyfunction]
fn stored_bytes(py: Python, files: Vec<PathBuf>) -> Option<u64> {
    py.detach(|| files.iter().map(|file| files::size(file)).sum())
}

/// The text of one file, however it was saved.
#[pyfunction]
fn read_text(path: PathBuf) -> PyResult<String> {
    let mut bytes = Vec::new();
    let read = stream::open(&path, stream::Meter::default()).and_then(|text| {
        text.take(MAX_RECORD_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
    });
    read.map_err(|error| {
        std::io::Error::new(error.kind(), format!("{}: {error}", path.display()))
    })?;
    if bytes.len() > MAX_RECORD_BYTES {
        return Err(too_large().into());
    }
    let text = json::utf8(&bytes).map_err(|fault| fault.locate(&bytes, Position::START))?;
    Ok(text.to_owned())
}

static FINDING: Class<7> = Class::new(
    "onrecord._report",
    "Finding",
    [
        "file", "line", "path", "code", "severity", "message", "column",
    ],
);

pub fn finding<'py>(
    py: Python<'py>,
    file: Option<&Path>,
    position: Position,
    fault: &Fault,
) -> PyResult<Bound<'py, PyAny>> {
    let fields = [
        file.map(Path::as_os_str).into_bound_py_any(py)?,
        position.line.into_bound_py_any(py)?,
        fault.path.as_str().into_bound_py_any(py)?,
        fault.code.name().into_bound_py_any(py)?,
        fault.code.severity().name().into_bound_py_any(py)?,
        fault.message.as_str().into_bound_py_any(py)?,
        position.telling_column().into_bound_py_any(py)?,
    ];
    FINDING.build(py, fields)
}

/// The findings on JSON in memory.
#[pyfunction]
fn check<'py>(
    data: &Bound<'py, PyAny>,
    tools: Option<Vec<String>>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let (py, bytes) = (data.py(), json_bytes(data)??);
    let tally = py.detach(|| Validate { tools }.check(bytes));
    tally
        .findings
        .iter()
        .map(|found| finding(py, None, found.position, &found.fault))
        .collect()
}

/// Starts validating `files`. The first `keep` findings become objects; with `as_json`, all of
/// them are given as JSON too, each after a comma and an LF.
#[pyfunction]
fn validate(
    files: Vec<PathBuf>,
    jobs: Option<i64>,
    tools: Option<Vec<String>>,
    mut keep: usize,
    as_json: bool,
) -> PyResult<Scan> {
    Scan::start(
        Validate { tools },
        files,
        jobs,
        move |py, pieces: Vec<Piece<Tally>>| {
            let (mut counts, mut by_code) = (Counts::default(), foldhash::HashMap::default());
            let (kept, mut lines) = (PyList::empty(py), String::new());
            for Piece { file, output, .. } in &pieces {
                counts += output.counts;
                for found in &output.findings {
                    *by_code.entry(found.fault.code).or_insert(0_u64) += 1;
                    if kept.len() < keep {
                        kept.append(finding(py, Some(file), found.position, &found.fault)?)?;
                    }
                    if as_json {
                        lines += ",\n";
                        lines += &json::write(Layout::Ascii, |out| found.save(file, out)).0;
                    }
                }
            }
            keep -= kept.len();
            let codes = PyDict::new(py);
            for (code, count) in by_code {
                codes.set_item(code.name(), count)?;
            }
            let Counts {
                records,
                invalid,
                unchecked,
                skipped,
            } = counts;
            (records, invalid, unchecked, skipped, codes, kept, lines).into_py_any(py)
        },
    )
}

/// Starts picking out the records of `files`: all, or those that start on `line`.
#[pyfunction]
fn extract(files: Vec<PathBuf>, line: Option<u64>, tools: Option<Vec<String>>) -> PyResult<Scan> {
    let validate = Validate { tools };
    Scan::start(Extract { validate, line }, files, None, |py, pieces| {
        let records = PyList::empty(py);
        for Piece { file, output, .. } in pieces {
            for record in output {
                let findings = record
                    .faults
                    .iter()
                    .map(|fault| finding(py, Some(&file), record.position, fault));
                let findings = findings.collect::<PyResult<Vec<_>>>()?;
                records.append((
                    file.as_os_str(),
                    record.position.line,
                    record.kind,
                    record.json,
                    findings,
                ))?;
            }
        }
        records.into_py_any(py)
    })
}

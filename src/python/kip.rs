//! `onrecord._core.kip`.

use std::borrow::Cow;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyBytes, PyDict, PyInt, PyList, PyMapping, PyString, PyTuple};

use super::input::json_text;
use super::value::{as_str, decode, encode};
use crate::json::{self, Layout};
use crate::kip::{self, Columns, Command, Failure, Key, Server, Value};

pyo3::import_exception!(onrecord._errors, KipError);

type Object<'py> = Bound<'py, PyAny>;

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        KipError::new_err((failure.cause, failure.code, failure.hint))
    }
}

fn interned(py: Python<'_>, key: Key) -> &Bound<'_, PyString> {
    static KEYS: PyOnceLock<Vec<Py<PyString>>> = PyOnceLock::new();
    let intern = |name: &&str| PyString::intern(py, name).unbind();
    KEYS.get_or_init(py, || Key::NAMES.iter().map(intern).collect())[key as usize].bind(py)
}

impl Value for Object<'_> {
    fn is_object(&self) -> bool {
        let plain = || self.is_exact_instance_of::<PyList>() || self.is_instance_of::<PyInt>();
        self.is_instance_of::<PyDict>() || !plain() && self.cast::<PyMapping>().is_ok()
    }

    fn get(&self, key: Key) -> Option<Self> {
        let key = interned(self.py(), key);
        let member = match self.cast::<PyDict>() {
            Ok(dict) => dict.get_item(key).ok()?,
            Err(_) => self.cast::<PyMapping>().ok()?.get_item(key).ok(),
        };
        member.filter(|member| !member.is_none())
    }

    fn items(&self) -> Option<impl ExactSizeIterator<Item = Self>> {
        let list = match self.cast::<PyList>() {
            Ok(list) => list.clone(),
            Err(_) => self.cast::<PyTuple>().ok()?.to_list(),
        };
        Some(list.into_iter())
    }

    fn text(&self) -> Option<&str> {
        self.cast::<PyString>().ok()?.to_str().ok()
    }

    fn boolean(&self) -> Option<bool> {
        Some(self.cast::<PyBool>().ok()?.is_true())
    }

    fn unsigned(&self) -> Option<u64> {
        let whole = self.is_instance_of::<PyInt>() && !self.is_instance_of::<PyBool>();
        whole.then(|| self.extract().ok())?
    }
}

fn is_text(input: &Object) -> bool {
    input.is_instance_of::<PyString>() || input.is_instance_of::<PyBytes>()
}

/// A request as JSON text, so that what is checked is what is sent.
fn request_text<'a>(request: &'a Object) -> PyResult<Cow<'a, str>> {
    if is_text(request) {
        return Ok(json_text(request)?.map_err(Failure::from)?.into());
    }
    let (text, written) = json::write(Layout::Compact, |out| encode(request, out));
    written.map_err(Failure::from)?;
    Ok(text.into())
}

/// A response as Python values, decoded first if it is JSON text.
#[pyfunction]
fn decoded(response: Object<'_>) -> PyResult<Object<'_>> {
    if !is_text(&response) {
        return Ok(response);
    }
    let read = |text| json::read(text, |reader| decode(response.py(), reader));
    let value = json_text(&response)?.and_then(read);
    // The fault's path is left out, as its steps are the server's words.
    let not_json = |cause| Failure::new(format_args!("the reply is not JSON: {cause}"));
    Ok(value.map_err(|fault| not_json(fault.message))?)
}

#[pyfunction]
fn classify(command: &Object) -> PyResult<(&'static str, Option<&'static str>, bool, bool, bool)> {
    let find = match kip::classify(as_str(command).map_err(Failure::from)?)? {
        Command::Find(find) => find,
        Command::Search => return Ok(("SEARCH", None, false, false, false)),
        Command::List => return Ok(("LIST", None, false, false, false)),
        Command::Describe => return Ok(("DESCRIBE", None, false, false, false)),
    };
    let columns = Some(match find.columns {
        Columns::Belief => "belief",
        Columns::Count => "count",
        Columns::Aggregates => "aggregates",
        Columns::Values => "values",
    });
    let (belief, search) = (find.has_belief, find.has_search);
    Ok(("FIND", columns, belief, search, find.continues))
}

#[pyfunction]
fn check_path(path: &str) -> PyResult<()> {
    Ok(Server::at(path).map(drop)?)
}

#[pyfunction]
fn body(request: &Object, path: &str) -> PyResult<String> {
    Ok(kip::body(&request_text(request)?, Server::at(path)?)?)
}

#[pyfunction]
fn question(request: &Object) -> PyResult<&'static str> {
    Ok(kip::question(&request_text(request)?)?.name())
}

#[pyfunction]
fn page(response: Object<'_>) -> PyResult<(Object<'_>, Option<Object<'_>>)> {
    let page = kip::page(&decoded(response)?)?;
    Ok((page.result, page.cursor))
}

#[pyfunction]
fn search(response: Object<'_>) -> PyResult<(Object<'_>, Option<bool>)> {
    let search = kip::search(&decoded(response)?)?;
    Ok((search.hits, search.exhaustive))
}

/// The fields of a `ProbeObservation`, in order.
#[pyfunction]
fn probe<'py>(request: &Object<'py>, response: Object<'py>) -> PyResult<Bound<'py, PyTuple>> {
    let question = kip::question(&request_text(request)?)?;
    let probe = kip::probe(question, &decoded(response)?)?;
    let belief = probe.belief.as_ref();
    let fields = (
        question.name(),
        probe.hit_count,
        probe.complete,
        probe.raw_presence,
        belief.and_then(|belief| belief.holds),
        belief.map(|belief| belief.status),
        belief.map(|belief| &belief.policy),
    );
    fields.into_pyobject(request.py())
}

/// The count that `value` is or wraps, or None.
///
/// A count is an `int` from 0 to 2**64 - 1, never a `bool` or a `float`. It may be wrapped as a
/// list's only item, or as the `result`, else the `count`, of a mapping that has no `error`.
#[pyfunction]
fn first_integer(value: Object) -> Option<u64> {
    kip::first_integer(value)
}

#[pyfunction]
fn predicates(response: Object) -> PyResult<(Vec<String>, Option<String>)> {
    Ok(kip::predicates(&decoded(response)?)?)
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", kip::VERSION)?;
    module.add("MAX_COMMAND_BYTES", kip::MAX_COMMAND_BYTES)?;
    module.add_function(wrap_pyfunction!(body, module)?)?;
    module.add_function(wrap_pyfunction!(check_path, module)?)?;
    module.add_function(wrap_pyfunction!(classify, module)?)?;
    module.add_function(wrap_pyfunction!(decoded, module)?)?;
    module.add_function(wrap_pyfunction!(first_integer, module)?)?;
    module.add_function(wrap_pyfunction!(page, module)?)?;
    module.add_function(wrap_pyfunction!(predicates, module)?)?;
    module.add_function(wrap_pyfunction!(probe, module)?)?;
    module.add_function(wrap_pyfunction!(question, module)?)?;
    module.add_function(wrap_pyfunction!(search, module)?)
}

//! `onrecord._core.kip`.

use std::borrow::Cow;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyString, PyTuple};

use super::class::Class;
use super::input::json_text;
use super::recall::PyCursor;
use super::value::{Keeps, as_str, decode_as, encode};
use crate::diagnostic::Fault;
use crate::json::{self, Layout};
use crate::kip::{self, Columns, Command, Failure, Reply, Server};

pyo3::import_exception!(onrecord._errors, KipError);

type Object<'py> = Bound<'py, PyAny>;

static SEARCH: Class<2> = Class::new(
    "onrecord.kip._observations",
    "SearchObservation",
    ["hits", "exhaustive"],
);

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        if failure.interruption.is_none() {
            return KipError::new_err((failure.cause, failure.code, failure.hint));
        }
        let mut fault = Fault::schema(failure.cause);
        fault.interruption = failure.interruption;
        fault.into()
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
    let not_json = |cause| Failure::new(format_args!("the reply is not JSON: {cause}"));
    let text = json_text(&response)?.map_err(|fault| not_json(fault.message))?;
    let read = json::read(text, |reply| {
        decode_as(response.py(), reply, Keeps::Nothing)
    });
    read.map_err(|fault| match fault.interruption {
        Some(_) => fault.into(),
        // The fault's path is left out, as its steps are the server's words.
        None => not_json(fault.message).into(),
    })
}

#[inline]
fn reply(response: Object<'_>) -> PyResult<Reply<PyCursor<'_>>> {
    decoded(response).map(Reply)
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

/// The result of a response that holds exactly one and reports nothing but success.
///
/// Raises `KipError` otherwise, with the server's own code and hint when it gave them.
#[pyfunction]
fn single_read_result(response: Object<'_>) -> PyResult<Object<'_>> {
    Ok(kip::page(&reply(response)?)?.result.0)
}

/// The CURSOR of the next page, or None on the last. Raises as `single_read_result` does.
#[pyfunction]
fn next_cursor(response: Object<'_>) -> PyResult<Option<Object<'_>>> {
    Ok(kip::page(&reply(response)?)?.cursor.map(|cursor| cursor.0))
}

/// Read the response to a SEARCH. Raises `KipError` if it failed or is malformed.
#[pyfunction]
fn search_observation(response: Object<'_>) -> PyResult<Object<'_>> {
    let py = response.py();
    let search = kip::search(&reply(response)?)?;
    let hits = match search.hits.0.cast::<PyList>() {
        Ok(list) => list.to_tuple().into_any(),
        Err(_) => search.hits.0,
    };
    SEARCH.build(py, [hits, search.exhaustive.into_bound_py_any(py)?])
}

/// The fields of a `ProbeObservation`, in order.
#[pyfunction]
fn probe<'py>(request: &Object<'py>, response: Object<'py>) -> PyResult<Bound<'py, PyTuple>> {
    let question = kip::question(&request_text(request)?)?;
    let probe = kip::probe(question, &reply(response)?)?;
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
fn first_integer(value: Object) -> PyResult<Option<u64>> {
    Ok(kip::first_integer(Reply::<PyCursor>(value))?)
}

#[pyfunction]
fn predicates(response: Object) -> PyResult<(Vec<String>, Option<String>)> {
    Ok(kip::predicates(&reply(response)?)?)
}

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", kip::VERSION)?;
    module.add("MAX_COMMAND_BYTES", kip::MAX_COMMAND_BYTES)?;
    module.add_function(wrap_pyfunction!(body, module)?)?;
    module.add_function(wrap_pyfunction!(check_path, module)?)?;
    module.add_function(wrap_pyfunction!(classify, module)?)?;
    module.add_function(wrap_pyfunction!(decoded, module)?)?;
    module.add_function(wrap_pyfunction!(first_integer, module)?)?;
    module.add_function(wrap_pyfunction!(next_cursor, module)?)?;
    module.add_function(wrap_pyfunction!(predicates, module)?)?;
    module.add_function(wrap_pyfunction!(probe, module)?)?;
    module.add_function(wrap_pyfunction!(question, module)?)?;
    module.add_function(wrap_pyfunction!(search_observation, module)?)?;
    module.add_function(wrap_pyfunction!(single_read_result, module)?)
}

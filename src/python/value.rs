//! Free-form JSON as Python values and back, with every number's spelling kept.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString, PyTuple, PyType};

use super::input::json_text;
use super::keys::RecentKeys;
use super::stored::decoded;
use crate::diagnostic::{Code, Fault, Result};
use crate::json::{self, Kind, Layout, MAX_DEPTH, Reader, Writer};

pub const LONE_SURROGATE: &str = "the text holds a lone surrogate";

fn spelled_float(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    CLASS.import(py, "onrecord._json", "SpelledFloat")
}

/// The fault for a Python value of the wrong type.
#[cold]
pub fn unexpected(value: &Bound<PyAny>, expected: &str) -> Box<Fault> {
    match value.get_type().name() {
        Ok(found) => Fault::schema(format_args!("expected {expected}, found {found}")),
        Err(error) => error.into(),
    }
}

/// The text of a `str`.
pub fn as_str<'a>(value: &'a Bound<PyAny>) -> Result<&'a str> {
    let text = value.cast::<PyString>();
    let text = text.map_err(|_| unexpected(value, "a str"))?.to_str();
    text.map_err(|_| Fault::schema(LONE_SURROGATE))
}

/// JSON as dicts, lists and scalars whose numbers keep their spelling.
#[pyfunction]
pub fn decode_json<'py>(data: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    Ok(json::read(json_text(data)??, |reader| {
        decode(data.py(), reader)
    })?)
}

/// The JSON of dicts, lists and scalars.
#[pyfunction]
#[pyo3(signature = (value, pretty = false))]
pub fn encode_json<'py>(value: &Bound<'py, PyAny>, pretty: bool) -> PyResult<Bound<'py, PyString>> {
    let (json, encoded) = json::write(Layout::pretty_if(pretty), |out| encode(value, out));
    encoded?;
    decoded(value.py(), &json)
}

/// Reads the next value as dicts, lists and scalars. Of a repeated key, the last value counts.
pub fn decode<'py>(py: Python<'py>, reader: &mut Reader) -> Result<Bound<'py, PyAny>> {
    decode_as(py, reader, Keeps::Spellings)
}

/// What decoding keeps that Python's own values would lose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keeps {
    Nothing,
    /// How each number was spelled.
    Spellings,
    /// Also every value of a repeated key, for a value that must be saved again whole.
    Everything,
}

/// Like [`decode`], with a choice of what it `keeps`.
pub fn decode_as<'py>(
    py: Python<'py>,
    reader: &mut Reader,
    keeps: Keeps,
) -> Result<Bound<'py, PyAny>> {
    decode_with(py, reader, keeps, &mut RecentKeys::take())
}

fn decode_with<'py>(
    py: Python<'py>,
    reader: &mut Reader,
    keeps: Keeps,
    keys: &mut RecentKeys,
) -> Result<Bound<'py, PyAny>> {
    Ok(match reader.peek()? {
        Kind::Object => {
            let mut members = WholeDict::new(py);
            reader.object(
                #[inline(always)]
                |value, key| {
                    let (key, value) = (keys.get(py, key)?, decode_with(py, value, keeps, keys)?);
                    let added = match keeps {
                        Keeps::Everything => members.add(key, value),
                        _ => members.first_values.set_item(key, value),
                    };
                    Ok(added?)
                },
            )?;
            members.finish()?.into_any()
        }
        Kind::Array => {
            let list = PyList::empty(py);
            reader.array(|item| Ok(list.append(decode_with(py, item, keeps, keys)?)?))?;
            list.into_any()
        }
        Kind::String => decoded(py, &reader.string()?)?.into_any(),
        Kind::Number => match reader.small_integer() {
            Some(small) => PyInt::new(py, small).into_any(),
            None => number(py, reader.number()?, keeps)?,
        },
        Kind::Bool => PyBool::new(py, reader.boolean()?).to_owned().into_any(),
        Kind::Null => reader.skip().map(|()| py.None().into_bound(py))?,
    })
}

/// Builds a dict that loses no value of a repeated key.
pub struct WholeDict<'py> {
    first_values: Bound<'py, PyDict>,
    /// Each later value, after the number of distinct keys before it and its own key.
    repeats: Vec<(usize, Bound<'py, PyAny>, Bound<'py, PyAny>)>,
}

impl<'py> WholeDict<'py> {
    pub fn new(py: Python<'py>) -> Self {
        let (first_values, repeats) = (PyDict::new(py), Vec::new());
        Self {
            first_values,
            repeats,
        }
    }

    pub fn add(&mut self, key: Bound<'py, PyString>, value: Bound<'py, PyAny>) -> PyResult<()> {
        if !self.first_values.set_default(&key, &value)? {
            self.repeats
                .push((self.first_values.len(), key.into_any(), value));
        }
        Ok(())
    }

    #[inline(always)]
    pub fn finish(self) -> PyResult<Bound<'py, PyDict>> {
        if self.repeats.is_empty() {
            return Ok(self.first_values);
        }
        let merge = self
            .first_values
            .py()
            .import("onrecord._json")?
            .getattr("with_repeats")?;
        Ok(merge
            .call1((self.first_values, self.repeats))?
            .cast_into()?)
    }
}

fn number<'py>(py: Python<'py>, spelling: &str, keeps: Keeps) -> PyResult<Bound<'py, PyAny>> {
    // No `int` is spelled `-0`, and CPython may refuse to convert more digits than this.
    const MAX_DIGITS: usize = 640;
    if spelling == "-0" || spelling.contains(['.', 'e', 'E']) || spelling.len() > MAX_DIGITS {
        return match (keeps, spelling.parse()) {
            (Keeps::Nothing, Ok(float)) => Ok(PyFloat::new(py, float).into_any()),
            _ => spelled_float(py)?.call1((spelling,)),
        };
    }
    match spelling.parse::<i64>() {
        Ok(small) => Ok(PyInt::new(py, small).into_any()),
        Err(_) => py.get_type::<PyInt>().call1((spelling,)),
    }
}

/// Writes mappings, lists, tuples and scalars as JSON.
pub fn encode(value: &Bound<PyAny>, out: &mut Writer) -> Result<()> {
    encode_at(value, out, 1).map_err(|mut fault| {
        if fault.code == Code::TOO_DEEP {
            fault.path.clear();
        }
        fault
    })
}

fn encode_at(value: &Bound<PyAny>, out: &mut Writer, depth: usize) -> Result<()> {
    if value.is_instance_of::<PyString>() {
        out.string(as_str(value)?);
    } else if value.is_none() {
        out.token("null");
    } else if let Ok(flag) = value.cast::<PyBool>() {
        out.token(if flag.is_true() { "true" } else { "false" });
    } else if value.is_instance_of::<PyInt>() {
        let int = value.py().get_type::<PyInt>();
        out.token(as_str(&int.call_method1("__repr__", (value,))?)?);
    } else if let Ok(float) = value.cast::<PyFloat>() {
        encode_float(float, out)?;
    } else if depth > MAX_DEPTH {
        let message = format_args!("cyclic, or nested more than {MAX_DEPTH} levels deep");
        return Err(Fault::new(Code::TOO_DEEP, "", message).into());
    } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        out.array(|out| {
            value.try_iter()?.enumerate().try_for_each(|(index, item)| {
                encode_at(&item?, out, depth + 1).map_err(|fault| fault.under(index))
            })
        })?;
    } else if let Ok(mapping) = value.cast::<PyMapping>() {
        out.object(|out| {
            mapping.items()?.iter().try_for_each(|member| {
                let key = member.get_item(0)?;
                let key = as_str(&key)?;
                encode_at(&member.get_item(1)?, out.key(key), depth + 1)
                    .map_err(|fault| fault.under(key))
            })
        })?;
    } else {
        return Err(unexpected(value, "a JSON value"));
    }
    Ok(())
}

fn encode_float(float: &Bound<PyFloat>, out: &mut Writer) -> Result<()> {
    if float.is_instance(spelled_float(float.py())?)? {
        let spelling = float.getattr("spelling")?;
        out.token(json::read(as_str(&spelling)?, Reader::number)?);
    } else if float.value().is_finite() {
        out.float(float.value());
    } else {
        return Err(Fault::schema("NaN and Infinity are not JSON"));
    }
    Ok(())
}

//! Python values as a [`Cursor`]: dicts, lists and scalars, and the SDKs' own objects.

use std::borrow::Cow;

use pyo3::exceptions::PyUnicodeEncodeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString, PyTuple};

use crate::diagnostic::{Code, Fault, Result};
use crate::json::{Cursor, Kind, MAX_DEPTH};
use crate::python::value::unexpected;

/// A Python value, and how many containers are open around it.
pub struct PyCursor<'py> {
    value: Bound<'py, PyAny>,
    depth: usize,
}

impl<'py> PyCursor<'py> {
    #[inline]
    fn child(&self, value: Bound<'py, PyAny>) -> Self {
        let depth = self.depth + 1;
        Self { value, depth }
    }

    #[inline]
    fn check_depth(&self) -> Result<()> {
        if self.depth < MAX_DEPTH {
            return Ok(());
        }
        let message = format_args!("cyclic, or nested more than {MAX_DEPTH} levels deep");
        Err(Fault::new(Code::TOO_DEEP, "", message).into())
    }

    /// The value, with an object that is no dict turned into one.
    pub fn plain(mut self) -> Result<Bound<'py, PyAny>> {
        Ok(match self.json_kind()? {
            Some(Kind::Object) => self.dict()?.into_owned().into_any(),
            _ => self.value,
        })
    }

    #[inline(always)]
    fn dict(&self) -> Result<Cow<'_, Bound<'py, PyDict>>> {
        self.check_depth()?;
        match self
            .value
            .cast_exact::<PyDict>()
            .or_else(|_| self.value.cast())
        {
            Ok(dict) => Ok(Cow::Borrowed(dict)),
            Err(_) => self.other_members().map(Cow::Owned),
        }
    }

    /// Gives `visit` each member that has a `str` as its key, until it gives something.
    #[inline]
    fn find_member<T>(
        &self,
        mut visit: impl FnMut(Bound<'py, PyAny>, &str) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let dict = self.dict()?;
        let size = dict.len();
        // The iterator would panic if it went on in a dict that Python code has changed.
        for (key, value) in dict.iter().take(size) {
            if let Some(key) = text_of(&key)?
                && let found @ Some(_) = visit(value, &key).map_err(|fault| under(fault, key))?
            {
                return Ok(found);
            }
            if dict.len() != size {
                return Err(Fault::schema("the dict changed size while it was read"));
            }
        }
        Ok(None)
    }

    /// The members of a mapping that is no dict, or the attributes of a model or dataclass.
    #[cold]
    fn other_members(&self) -> Result<Bound<'py, PyDict>> {
        let (value, py) = (&self.value, self.value.py());
        let members = PyDict::new(py);
        if let Ok(mapping) = value.cast::<PyMapping>() {
            members.update(mapping)?;
            return Ok(members);
        }
        let attributes = value.getattr_opt(intern!(py, "__dict__"))?;
        let attributes = attributes.ok_or_else(|| unexpected(value, "an object"))?;
        // Pydantic keeps apart the members that a server sent and the SDK does not know.
        let extras = value.getattr_opt(intern!(py, "__pydantic_extra__"))?;
        for part in extras.iter().chain([&attributes]) {
            if let Ok(part) = part.cast::<PyDict>() {
                members.update(part.as_mapping())?;
            }
        }
        Ok(members)
    }
}

/// The text of a `str`. Checking for the exact type first saves a call into Python.
#[inline(always)]
fn text_of<'a>(value: &'a Bound<PyAny>) -> Result<Option<Cow<'a, str>>> {
    let text = value.cast_exact::<PyString>().ok();
    let Some(text) = text.or_else(|| value.cast().ok()) else {
        return Ok(None);
    };
    match text.to_str() {
        Ok(text) => Ok(Some(text.into())),
        Err(error) => with_surrogates_replaced(text, error).map(|text| Some(text.into())),
    }
}

/// Text that was cut inside a surrogate pair is still read, with U+FFFD.
#[cold]
fn with_surrogates_replaced(text: &Bound<PyString>, error: PyErr) -> Result<String> {
    if !error.is_instance_of::<PyUnicodeEncodeError>(text.py()) {
        return Err(error.into());
    }
    let units = text.call_method1("encode", ("utf-16", "surrogatepass"))?;
    Ok(units
        .call_method1("decode", ("utf-16", "replace"))?
        .extract()?)
}

/// The keys that are looked up in every hit or element, where a search by hash is worth it.
#[inline(always)]
fn interned<'py>(py: Python<'py>, key: &str) -> Option<&'py Bound<'py, PyString>> {
    Some(match key {
        "id" => intern!(py, "id"),
        "element" => intern!(py, "element"),
        "created_at" => intern!(py, "created_at"),
        _ => return None,
    })
}

/// A cycle has no end, so its fault gets no path.
#[cold]
fn under(fault: Box<Fault>, step: impl std::fmt::Display) -> Box<Fault> {
    match fault.code {
        Code::TOO_DEEP => fault,
        _ => fault.under(step),
    }
}

impl<'py> Cursor for PyCursor<'py> {
    type Kept = Bound<'py, PyAny>;
    type Str = String;

    const IS_TEXT: bool = false;

    #[inline]
    fn open(kept: &Self::Kept) -> Self {
        let value = kept.clone();
        Self { value, depth: 0 }
    }

    #[inline]
    fn spelling(_: &Self::Kept) -> Option<&str> {
        None
    }

    #[inline(always)]
    fn json_kind(&mut self) -> Result<Option<Kind>> {
        if self.value.is_exact_instance_of::<PyDict>() {
            return Ok(Some(Kind::Object));
        }
        match self.kind() {
            Err(fault) if fault.is_fatal() => Err(fault),
            kind => Ok(kind.ok()),
        }
    }

    #[inline]
    fn kind(&mut self) -> Result<Kind> {
        let value = &self.value;
        Ok(if value.is_exact_instance_of::<PyDict>() {
            Kind::Object
        } else if value.is_exact_instance_of::<PyList>() {
            Kind::Array
        } else if value.is_none() {
            Kind::Null
        } else if value.is_instance_of::<PyString>() {
            Kind::String
        } else if value.is_instance_of::<PyBool>() {
            Kind::Bool
        } else if value.is_instance_of::<PyInt>() || value.is_instance_of::<PyFloat>() {
            Kind::Number
        } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
            Kind::Array
        } else if value.is_instance_of::<PyDict>()
            || value.hasattr(intern!(value.py(), "__dict__"))?
            || value.cast::<PyMapping>().is_ok()
        {
            Kind::Object
        } else {
            return Err(unexpected(value, "a JSON value"));
        })
    }

    #[inline]
    fn skip(&mut self) -> Result<()> {
        Ok(())
    }

    #[inline]
    fn keeping<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Self::Kept)> {
        Ok((read(self)?, self.value.clone()))
    }

    #[inline]
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Result<T>> {
        match read(self) {
            Err(fault) if fault.is_fatal() => Err(fault),
            read => Ok(read),
        }
    }

    #[inline]
    fn with_str<T>(&mut self, read: impl FnOnce(&str) -> T) -> Result<Option<T>> {
        Ok(text_of(&self.value)?.map(|text| read(&text)))
    }

    #[inline]
    fn string(&mut self) -> Result<String> {
        let text = text_of(&self.value)?.map(Cow::into_owned);
        text.ok_or_else(|| unexpected(&self.value, "a str"))
    }

    fn flag(&mut self) -> Result<Option<bool>> {
        Ok(self.value.cast::<PyBool>().ok().map(PyBoolMethods::is_true))
    }

    fn float(&mut self) -> Result<Option<f64>> {
        if self.json_kind()? != Some(Kind::Number) {
            return Ok(None);
        }
        Ok(self.attempt(|number| Ok(number.value.extract()?))?.ok())
    }

    #[inline]
    fn unsigned(&mut self) -> Result<Option<u64>> {
        if !self.value.is_instance_of::<PyInt>() || self.value.is_instance_of::<PyBool>() {
            return Ok(None);
        }
        Ok(self.attempt(|number| Ok(number.value.extract()?))?.ok())
    }

    #[inline]
    fn array(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.check_depth()?;
        let visit = |(index, value)| item(&mut self.child(value)).map_err(|f| under(f, index));
        if let Ok(list) = self.value.cast::<PyList>() {
            list.iter().enumerate().try_for_each(visit)
        } else if let Ok(tuple) = self.value.cast::<PyTuple>() {
            tuple.iter().enumerate().try_for_each(visit)
        } else {
            Err(unexpected(&self.value, "a list"))
        }
    }

    #[inline]
    fn object(&mut self, mut member: impl FnMut(&mut Self, &str) -> Result<()>) -> Result<()> {
        let visit = |value, key: &str| member(&mut self.child(value), key).map(|()| None::<()>);
        self.find_member(visit).map(drop)
    }

    #[inline(always)]
    fn member<T>(
        &mut self,
        wanted: &str,
        mut read: impl FnMut(&mut Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        if self.json_kind()? != Some(Kind::Object) {
            return Ok(None);
        }
        if let Some(key) = interned(self.value.py(), wanted) {
            let read = self
                .dict()?
                .get_item(key)?
                .map(|value| read(&mut self.child(value)));
            return read
                .unwrap_or(Ok(None))
                .map_err(|fault| under(fault, wanted));
        }
        let visit = |value, key: &str| {
            (key == wanted)
                .then(|| read(&mut self.child(value)))
                .transpose()
        };
        Ok(self.find_member(visit)?.flatten())
    }

    #[inline]
    fn null(&mut self) -> Result<bool> {
        Ok(self.value.is_none())
    }
}

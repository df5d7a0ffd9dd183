//! Python values as a [`Source`]: dicts, lists and scalars, and the SDKs' own objects.

use std::borrow::Cow;

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString, PyTuple};

use crate::diagnostic::{Code, Fault, Result};
use crate::json::{Kind, MAX_DEPTH};
use crate::python::value::{as_str, unexpected};
use crate::recall::Source;

/// A Python value, and how many containers are open around it.
pub struct PySource<'py> {
    value: Bound<'py, PyAny>,
    depth: usize,
}

impl<'py> PySource<'py> {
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
        Ok(match self.kind() {
            Ok(Kind::Object) => self.dict()?.into_owned().into_any(),
            _ => self.value,
        })
    }

    #[inline]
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
#[inline]
fn text_of<'a>(value: &'a Bound<PyAny>) -> Option<&'a str> {
    let text = value.cast_exact::<PyString>().ok();
    text.or_else(|| value.cast().ok())?.to_str().ok()
}

/// A cycle has no end, so its fault gets no path.
#[cold]
fn under(fault: Box<Fault>, step: impl std::fmt::Display) -> Box<Fault> {
    match fault.code {
        Code::TOO_DEEP => fault,
        _ => fault.under(step),
    }
}

impl<'py> Source<'static> for PySource<'py> {
    type Kept = Bound<'py, PyAny>;

    const IMMUTABLE: bool = false;

    #[inline]
    fn open(kept: &Self::Kept) -> Self {
        let value = kept.clone();
        Self { value, depth: 0 }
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
        Ok(read(self))
    }

    #[inline]
    fn with_str<T>(&mut self, read: impl FnOnce(&str) -> T) -> Result<Option<T>> {
        match text_of(&self.value) {
            None if self.value.is_instance_of::<PyString>() => {
                as_str(&self.value).map(read).map(Some)
            }
            text => Ok(text.map(read)),
        }
    }

    #[inline]
    fn string(&mut self) -> Result<Cow<'static, str>> {
        Ok(as_str(&self.value)?.to_owned().into())
    }

    fn flag(&mut self) -> Result<Option<bool>> {
        Ok(self.value.cast::<PyBool>().ok().map(PyBoolMethods::is_true))
    }

    fn float(&mut self) -> Result<Option<f64>> {
        let is_number = matches!(self.kind(), Ok(Kind::Number));
        Ok(is_number.then(|| self.value.extract().ok()).flatten())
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
        for (key, value) in self.dict()?.iter() {
            if let Some(key) = text_of(&key) {
                member(&mut self.child(value), key).map_err(|fault| under(fault, key))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn member<T>(
        &mut self,
        wanted: &str,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let member = self
            .dict()?
            .iter()
            .find(|(key, _)| text_of(key) == Some(wanted));
        let read = member.map(|(_, value)| read(&mut self.child(value)));
        read.transpose().map_err(|fault| under(fault, wanted))
    }

    #[inline]
    fn null(&mut self) -> Result<bool> {
        Ok(self.value.is_none())
    }
}

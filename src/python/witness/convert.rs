//! The parts of a record as Python values, and back.

use std::borrow::Cow;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyBytes, PyInt, PyList, PySequence, PyString, PyTuple, PyType};
use pyo3::{IntoPyObjectExt, intern};
use typed_arena::Arena;
use uuid::Uuid;

use crate::diagnostic::{Fault, Result};
use crate::json::{self, Layout, Reader, Text};
use crate::python::class::Class;
use crate::python::stored::decoded;
use crate::python::value::{Keeps, WholeDict, as_str, decode_as, encode, unexpected};
use crate::schema::{
    Defaulted, Extra, Field, Flag, LazyText, Load, Marker, Nullable, OptionalList, Raw, TextOr,
    Timestamp, not_in_range,
};
use crate::witness::ids::{QuestionId, Seat, WitnessId};

/// Where the classes are.
pub const MODELS: &str = "onrecord.witness";

const BASE: &str = "onrecord.witness._model";

pub type Value<'py> = Bound<'py, PyAny>;

pub trait ToPy {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>>;
}

pub trait FromPy<'k>: Sized {
    fn from_py<'py>(value: Value<'py>, keep: &'k Keep<'py>) -> Result<Self>;
}

/// Owns what a record that was made from Python values borrows.
#[derive(Default)]
pub struct Keep<'py> {
    values: Arena<Value<'py>>,
    json: Arena<String>,
}

impl<'py> Keep<'py> {
    pub fn text(&self, value: Value<'py>) -> Result<&str> {
        as_str(self.values.alloc(value))
    }

    pub fn bytes(&self, value: Value<'py>) -> Result<&[u8]> {
        let bytes = self.values.alloc(value).cast::<PyBytes>();
        Ok(bytes.map_err(PyErr::from)?.as_bytes())
    }

    /// The JSON of dicts, lists and scalars.
    pub fn json(&self, value: &Value) -> Result<&str> {
        let (json, encoded) = json::write(Layout::Compact, |out| encode(value, out));
        encoded.map(|()| self.own(json))
    }

    pub fn own(&self, json: String) -> &str {
        self.json.alloc(json)
    }
}

pub fn none(py: Python) -> Value {
    py.None().into_bound(py)
}

impl<T: ToPy> ToPy for Field<T> {
    // Every model has many fields, and a copy of this for each is slow to compile.
    #[inline(never)]
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        static REDACTED: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        match self {
            Self::Known(value) => value.to_py(py),
            Self::Redacted(marker) => Ok(REDACTED
                .import(py, MODELS, "Redacted")?
                .call1((marker.to_string(),))?),
            Self::Invalid => Ok(py.import(BASE)?.getattr("UNREADABLE")?),
        }
    }
}

impl<'k, T: FromPy<'k>> FromPy<'k> for Field<T> {
    #[inline(never)]
    fn from_py<'py>(value: Value<'py>, keep: &'k Keep<'py>) -> Result<Self> {
        if value.is_instance_of::<PyString>()
            && let Some(marker) = Marker::parse(as_str(&value)?)
        {
            return Ok(Self::Redacted(marker));
        }
        T::from_py(value, keep).map(Self::Known)
    }
}

impl<T: ToPy> ToPy for Option<T> {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        self.as_ref()
            .map_or_else(|| Ok(none(py)), |value| value.to_py(py))
    }
}

impl<'k, T: FromPy<'k>> FromPy<'k> for Option<T> {
    fn from_py<'py>(value: Value<'py>, keep: &'k Keep<'py>) -> Result<Self> {
        (!value.is_none())
            .then(|| T::from_py(value, keep))
            .transpose()
    }
}

impl<T: ToPy> ToPy for Vec<T> {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        self[..].to_py(py)
    }
}

impl<T: ToPy> ToPy for [T] {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        let items = self.iter().enumerate();
        let items = items.map(|(index, item)| item.to_py(py).map_err(|fault| fault.under(index)));
        Ok(PyTuple::new(py, items.collect::<Result<Vec<_>>>()?)?.into_any())
    }
}

impl<'k, T: FromPy<'k>> FromPy<'k> for Vec<T> {
    fn from_py<'py>(value: Value<'py>, keep: &'k Keep<'py>) -> Result<Self> {
        if !(value.is_instance_of::<PyTuple>() || value.is_instance_of::<PyList>()) {
            return Err(unexpected(&value, "a tuple or a list"));
        }
        let items = value
            .cast::<PySequence>()
            .map_err(PyErr::from)?
            .to_tuple()?;
        let mut read = Self::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            read.push(T::from_py(item, keep).map_err(|fault| fault.under(index))?);
        }
        Ok(read)
    }
}

/// Conversions for a type that only changes how JSON spells the value in it.
macro_rules! transparent {
    ($type:ty $(, $item:ident)?) => {
        impl<$($item: ToPy)?> ToPy for $type {
            fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
                self.0.to_py(py)
            }
        }

        impl<'k $(, $item: FromPy<'k>)?> FromPy<'k> for $type {
            fn from_py<'py>(value: Value<'py>, keep: &'k Keep<'py>) -> Result<Self> {
                FromPy::from_py(value, keep).map(Self)
            }
        }
    };
}
transparent!(OptionalList<T>, T);
transparent!(Nullable<T>, T);
transparent!(Flag);

impl<T: ToPy> ToPy for TextOr<'_, T> {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        match self {
            Self::Text(text) => text.to_py(py),
            Self::Value(value) => value.to_py(py),
        }
    }
}

impl<'k, T: FromPy<'k>> FromPy<'k> for TextOr<'k, T> {
    fn from_py<'py>(value: Value<'py>, keep: &'k Keep<'py>) -> Result<Self> {
        match value.is_instance_of::<PyString>() {
            true => Text::from_py(value, keep).map(Self::Text),
            false => T::from_py(value, keep).map(Self::Value),
        }
    }
}

impl ToPy for bool {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        Ok(self.into_bound_py_any(py)?)
    }
}

impl FromPy<'_> for bool {
    fn from_py(value: Value, _: &Keep) -> Result<Self> {
        let flag = value.cast::<PyBool>().map(|flag| flag.is_true());
        flag.map_err(|_| unexpected(&value, "a bool"))
    }
}

/// Conversions for a type that Python holds as a `str`.
macro_rules! textual {
    ($type:ty, |$this:ident| $to_text:expr, |$text:ident| $from_text:expr) => {
        impl<'k> ToPy for $type {
            fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
                let $this = self;
                Ok(decoded(py, $to_text)?.into_any())
            }
        }

        impl<'k> FromPy<'k> for $type {
            fn from_py<'py>(value: Value<'py>, keep: &'k Keep<'py>) -> Result<Self> {
                let $text = keep.text(value)?;
                $from_text
            }
        }
    };
}
textual!(Cow<'k, str>, |this| this, |text| Ok(text.into()));
textual!(Text<'k>, |this| &this.get(), |text| Ok(text.into()));
textual!(LazyText<'k>, |this| this.get(), |text| Ok(
    Text::from(text).into()
));
textual!(Defaulted<'k>, |this| &this.0.get(), |text| Ok(Self(
    text.into()
)));
textual!(WitnessId<'k>, |this| this.as_str(), |text| Self::parse(
    text.into()
));

/// An `int` of at least `least`, and never a `bool`.
#[inline(always)]
pub fn integer<T: TryFrom<u32>>(value: &Value, least: u32) -> Result<T> {
    if !value.is_exact_instance_of::<PyInt>()
        && (value.is_instance_of::<PyBool>() || !value.is_instance_of::<PyInt>())
    {
        return Err(unexpected(value, "an int"));
    }
    let number = value
        .extract::<u32>()
        .ok()
        .and_then(|number| number.try_into().ok());
    number.ok_or_else(|| match value.extract::<i128>() {
        Ok(number) => not_in_range(&number.to_string(), least, u32::MAX),
        Err(_) => not_in_range("a huge one", least, u32::MAX),
    })
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl ToPy for $type {
            fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
                Ok(u32::from(*self).into_bound_py_any(py)?)
            }
        }

        impl FromPy<'_> for $type {
            fn from_py(value: Value, _: &Keep) -> Result<Self> {
                integer(&value, Self::MIN.into())
            }
        }
    )*};
}
integers!(u32, QuestionId);

/// Where the members of an enum are kept once they have been looked up.
pub type Members = PyOnceLock<Vec<Py<PyAny>>>;

/// The members of the enum called `class` that have these `values`.
#[inline]
pub fn members<'m>(
    py: Python,
    kept: &'m Members,
    class: &str,
    values: impl Iterator<Item = &'static str>,
) -> PyResult<&'m Vec<Py<PyAny>>> {
    kept.get_or_try_init(py, || {
        let class = py.import(MODELS)?.getattr(class)?;
        values
            .map(|value| Ok(class.call1((value,))?.unbind()))
            .collect()
    })
}

/// The members of `CouncilSeat`, in the order of [`Seat::ALL`].
#[derive(Clone, Copy)]
pub struct Seats<'py>(Python<'py>, &'py [Py<PyAny>]);

impl<'py> Seats<'py> {
    #[inline(always)]
    pub fn get(py: Python<'py>) -> PyResult<Self> {
        static SEATS: Members = PyOnceLock::new();
        let names = Seat::ALL.into_iter().map(Seat::name);
        Ok(Self(
            py,
            &members(py, &SEATS, "CouncilSeat", names)?[..Seat::ALL.len()],
        ))
    }

    #[inline(always)]
    pub fn member(self, seat: Seat) -> Value<'py> {
        self.1[seat as usize].bind(self.0).clone()
    }

    #[inline(always)]
    pub fn read(self, value: &Value) -> Result<Seat> {
        // Seats come in no foreseeable order, so all four are compared without a branch.
        let mut found = None;
        for (member, seat) in self.1.iter().zip(Seat::ALL) {
            found = std::hint::select_unpredictable(member.is(value), Some(seat), found);
        }
        found.map_or_else(|| Seat::parse(as_str(value)?), Ok)
    }
}

impl ToPy for Seat {
    #[inline]
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        Ok(Seats::get(py)?.member(*self))
    }
}

impl FromPy<'_> for Seat {
    fn from_py(value: Value, _: &Keep) -> Result<Self> {
        Seats::get(value.py())?.read(&value)
    }
}

fn uuid_class(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static UUID: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    UUID.import(py, "uuid", "UUID")
}

impl ToPy for Uuid {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        // `int` is the fifth parameter, and passing it by name would take a dict.
        let unused = None::<bool>;
        Ok(uuid_class(py)?.call1((unused, unused, unused, unused, self.as_u128()))?)
    }
}

impl FromPy<'_> for Uuid {
    fn from_py(value: Value, _: &Keep) -> Result<Self> {
        if !value.is_instance(uuid_class(value.py())?)? {
            return Err(unexpected(&value, "UUID"));
        }
        Ok(Self::from_u128(
            value.getattr(intern!(value.py(), "int"))?.extract()?,
        ))
    }
}

static TIMESTAMP: Class<2> = Class::new(MODELS, "Timestamp", ["seconds", "nanoseconds"]);

impl ToPy for Timestamp {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        let (seconds, nanoseconds) = self.to_unix();
        Ok(TIMESTAMP.build(py, [seconds.into_bound_py_any(py)?, nanoseconds.to_py(py)?])?)
    }
}

impl FromPy<'_> for Timestamp {
    fn from_py(value: Value, _: &Keep) -> Result<Self> {
        let [seconds, nanoseconds] = TIMESTAMP.open(&value)?;
        if seconds.is_instance_of::<PyBool>() {
            return Err(unexpected(&seconds, "an int"));
        }
        Self::from_unix(seconds.extract()?, integer(&nanoseconds, 0)?)
    }
}

impl ToPy for Raw<'_> {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        decode_as(py, &mut Reader::new(self.json()), Keeps::Everything)
    }
}

impl<'k> FromPy<'k> for Raw<'k> {
    fn from_py<'py>(value: Value<'py>, keep: &'k Keep<'py>) -> Result<Self> {
        json::read(keep.json(&value)?, Self::load)
    }
}

/// The one empty mapping that models without unknown keys share.
#[inline]
pub fn no_extra(py: Python<'_>) -> PyResult<&Value<'_>> {
    static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    EMPTY.import(py, BASE, "NO_EXTRA")
}

impl ToPy for Extra<'_> {
    fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
        if self.members().is_empty() {
            return Ok(no_extra(py)?.clone());
        }
        let mut members = WholeDict::new(py);
        for (key, raw) in self.members() {
            members.add(PyString::new(py, key), raw.to_py(py)?)?;
        }
        Ok(members.finish()?.into_any())
    }
}

/// Reads a model's `extra`, which may not repeat its `known` keys, and the `order` of all its keys.
pub fn extra<'k, 'py>(
    value: &Value,
    order: Option<&Value<'py>>,
    known: &[&str],
    keep: &'k Keep<'py>,
) -> Result<Extra<'k>> {
    let mut extra = Extra::default();
    let order: Vec<_> = order.map_or(Ok(Vec::new()), |keys| FromPy::from_py(keys.clone(), keep))?;
    if !order.is_empty() {
        extra.edit().order = order;
    }
    if !value.is(no_extra(value.py())?) {
        json::read(keep.json(value)?, |members| {
            members.object(|value, key| match known.contains(&&**key) {
                true => Err(Fault::schema("`extra` repeats this key")),
                false => Raw::load(value).map(|raw| extra.edit().members.push((key.clone(), raw))),
            })
        })?;
    }
    Ok(extra)
}

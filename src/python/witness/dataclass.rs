//! A declared object as the dataclass of its name, with the same fields.

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::convert::{FromPy, Keep, ToPy, Value, extra, none};
use crate::diagnostic::Result;
use crate::python::class::Class;
use crate::schema::Declared;

/// Borrowed values, as nested pairs, that can fill a slot each.
pub trait ToSlots {
    fn fill<'py>(self, py: Python<'py>, keys: &[&str], slots: &mut [Value<'py>]) -> Result<()>;
}

impl ToSlots for () {
    fn fill(self, _: Python, _: &[&str], _: &mut [Value]) -> Result<()> {
        Ok(())
    }
}

impl<First: ToPy, Rest: ToSlots> ToSlots for (&First, Rest) {
    #[inline]
    fn fill<'py>(self, py: Python<'py>, keys: &[&str], slots: &mut [Value<'py>]) -> Result<()> {
        slots[0] = self.0.to_py(py).map_err(|fault| fault.under(keys[0]))?;
        self.1.fill(py, &keys[1..], &mut slots[1..])
    }
}

/// Values, as nested pairs, that can be read from a slot each.
pub trait FromSlots<'k>: Sized {
    fn read<'py>(keys: &[&str], slots: &[Value<'py>], keep: &'k Keep<'py>) -> Result<Self>;
}

impl FromSlots<'_> for () {
    fn read(_: &[&str], _: &[Value], _: &Keep) -> Result<Self> {
        Ok(())
    }
}

impl<'k, First: FromPy<'k>, Rest: FromSlots<'k>> FromSlots<'k> for (First, Rest) {
    #[inline]
    fn read<'py>(keys: &[&str], slots: &[Value<'py>], keep: &'k Keep<'py>) -> Result<Self> {
        let first = First::from_py(slots[0].clone(), keep).map_err(|fault| fault.under(keys[0]))?;
        Ok((first, Rest::read(&keys[1..], &slots[1..], keep)?))
    }
}

/// The slots of a dataclass: its `fields`, then `extra`, then `more`.
pub const fn slot_names<const N: usize>(
    fields: &[&'static str],
    more: &[&'static str],
) -> [&'static str; N] {
    let mut names = ["extra"; N];
    let (first, rest) = names.split_at_mut(fields.len());
    first.copy_from_slice(fields);
    rest.split_at_mut(1).1.copy_from_slice(more);
    names
}

/// The dataclass for `model`. The slot after `extra` takes the order of its keys, if it keeps
/// that, and any later ones are empty tuples.
#[inline]
pub fn build<'m, 'j: 'm, 'py, M, const N: usize>(
    py: Python<'py>,
    class: &Class<N>,
    model: &'m M,
) -> Result<Value<'py>>
where
    M: Declared<'j, Borrowed<'m>: ToSlots>,
{
    let (values, extra) = model.parts();
    let mut slots = std::array::from_fn(|_| none(py));
    values.fill(py, M::KEYS, &mut slots)?;
    let (unknown, more) = slots[M::KEYS.len()..].split_at_mut(1);
    unknown[0] = extra.to_py(py)?;
    more.fill_with(|| PyTuple::empty(py).into_any());
    if !extra.order().is_empty() {
        more[0] = extra.order().to_py(py)?;
    }
    Ok(class.build(py, slots)?)
}

/// Undoes [`build`].
#[inline]
pub fn open<'k, 'py, M, const N: usize>(
    class: &Class<N>,
    value: &Value<'py>,
    keep: &'k Keep<'py>,
) -> Result<M>
where
    M: Declared<'k, Values: FromSlots<'k>>,
{
    let slots = class.open(value)?;
    let order = M::KEEPS_ORDER.then(|| &slots[M::KEYS.len() + 1]);
    let extra = extra(&slots[M::KEYS.len()], order, M::KEYS, keep)?;
    let model = M::from_parts(FromSlots::read(M::KEYS, &slots, keep)?, extra);
    model.verify().map(|()| model)
}

/// Converts the object `$name` to its dataclass and back. `$more` are the slots after `extra`.
macro_rules! dataclass {
    ($class:ident: $name:ident $(, $more:literal)*) => {
        pub static $class: Class<{ $name::KEYS.len() + 1 + <[&str]>::len(&[$($more),*]) }> =
            Class::new(MODELS, $name::NAME, dataclass::slot_names($name::FIELDS, &[$($more),*]));

        impl ToPy for $name<'_> {
            fn to_py<'py>(&self, py: Python<'py>) -> Result<Value<'py>> {
                dataclass::build(py, &$class, self)
            }
        }

        impl<'k> FromPy<'k> for $name<'k> {
            fn from_py<'py>(value: Value<'py>, keep: &'k Keep<'py>) -> Result<Self> {
                dataclass::open(&$class, &value, keep)
            }
        }
    };
}
pub(super) use dataclass;

//! Building and reading the package's slotted dataclasses without running Python code.
//!
//! A frozen dataclass's `__init__` costs several times what parsing its question does, and
//! `getattr` as much again as rendering it. So slots are reached by their offsets.
#![allow(unsafe_code)]

use std::ffi::CStr;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;
use pyo3::{PyTypeInfo, ffi};

use super::prefetch;
use super::value::unexpected;
use crate::diagnostic::{Fault, Result};

/// A Python class and all `N` of its own slots, looked up on first use.
pub struct Class<const N: usize> {
    module: &'static str,
    name: &'static str,
    fields: [&'static str; N],
    found: PyOnceLock<(Py<PyType>, [isize; N])>,
}

impl<const N: usize> Class<N> {
    pub const fn new(module: &'static str, name: &'static str, fields: [&'static str; N]) -> Self {
        let found = PyOnceLock::new();
        Self {
            module,
            name,
            fields,
            found,
        }
    }

    /// The class itself.
    pub fn get<'py>(&'py self, py: Python<'py>) -> PyResult<&'py Bound<'py, PyType>> {
        Ok(self.find(py)?.0.bind(py))
    }

    /// An instance with these values, which must be as its `__post_init__` would leave them.
    #[inline(always)]
    pub fn build<'py>(
        &self,
        py: Python<'py>,
        values: [Bound<'py, PyAny>; N],
    ) -> PyResult<Bound<'py, PyAny>> {
        let instance = self.build_leaf(py, values)?;
        // SAFETY: it is whole, supports the collector, and is not tracked yet.
        unsafe { ffi::PyObject_GC_Track(instance.as_ptr().cast()) };
        Ok(instance)
    }

    /// Like [`Class::build`], for values that can never lead back to the instance. The garbage
    /// collector does not track it, just as it does not track a tuple of such values.
    #[inline(always)]
    pub fn build_leaf<'py>(
        &self,
        py: Python<'py>,
        values: [Bound<'py, PyAny>; N],
    ) -> PyResult<Bound<'py, PyAny>> {
        let (class, offsets) = self.find(py)?;
        // SAFETY: `find` saw that an instance is nothing but an object slot at each offset, and a
        // class with such slots supports the collector. Each slot takes over one reference.
        unsafe {
            let instance = ffi::PyObject_GC_New(class.as_ptr().cast());
            let instance = Bound::from_owned_ptr_or_err(py, instance)?;
            for (value, &offset) in values.into_iter().zip(offsets) {
                let slot = instance.as_ptr().byte_offset(offset);
                slot.cast::<*mut ffi::PyObject>().write(value.into_ptr());
            }
            Ok(instance)
        }
    }

    /// The values of an instance.
    #[inline(always)]
    pub fn open<'py>(&self, instance: &Bound<'py, PyAny>) -> Result<[Bound<'py, PyAny>; N]> {
        // SAFETY: cloning runs no Python code.
        Ok(unsafe { self.peek(instance) }?.map(Bound::clone))
    }

    /// The values of an instance, in its own slots.
    ///
    /// # Safety
    ///
    /// No Python code may run for as long as they are used, since it could replace them.
    #[inline(always)]
    pub unsafe fn peek<'a, 'py>(
        &self,
        instance: &'a Bound<'py, PyAny>,
    ) -> Result<[&'a Bound<'py, PyAny>; N]> {
        let found = self.find(instance.py())?;
        let slots = slots_of(instance, found).ok_or_else(|| unexpected(instance, self.name))?;
        let mut values = [instance; N];
        for (value, slot) in values.iter_mut().zip(slots) {
            let empty = || Fault::schema(format_args!("the {} was never initialised", self.name));
            // SAFETY: the slot lasts as long as its instance, and the caller leaves it as it is.
            *value = unsafe { &*slot }
                .as_ref()
                .ok_or_else(empty)?
                .bind(instance.py());
        }
        Ok(values)
    }

    /// Prepares for opening each of `instances` in turn. Call it at every turn, with those left.
    /// It runs no Python code.
    #[inline(always)]
    pub fn prefetch(&self, instances: &[Bound<PyAny>]) {
        if let Some(later) = instances.get(2 * prefetch::AHEAD)
            && let Some(found) = self.found.get(later.py())
        {
            prefetch::object(later.as_ptr());
            if let Some(slots) = slots_of(&instances[prefetch::AHEAD], found) {
                for slot in slots {
                    // SAFETY: the slot is that of a live instance.
                    prefetch::object(unsafe { slot.cast::<*mut ffi::PyObject>().read() });
                }
            }
        }
    }

    #[inline(always)]
    fn find(&self, py: Python) -> PyResult<&(Py<PyType>, [isize; N])> {
        self.found.get_or_try_init(py, || {
            let class = py
                .import(self.module)?
                .getattr(self.name)?
                .cast_into::<PyType>()?;
            // A base with its own `__new__`, such as `dict`, has state that only that sets up.
            let is_plain = class
                .mro()
                .iter()
                .all(|base| base.cast::<PyType>().is_ok_and(is_made_as_object_is));
            let slots = own_slots(&class);
            let offset_of = |field| Some(slots.iter().find(|(name, _)| name == field)?.1);
            let offsets = self
                .fields
                .iter()
                .map(offset_of)
                .collect::<Option<Vec<_>>>();
            let size = class.getattr("__basicsize__")?.extract::<usize>()?;
            let has_no_more = size == size_of::<ffi::PyObject>() + size_of::<[Py<PyAny>; N]>();
            let offsets = offsets.filter(|_| is_plain && has_no_more);
            let offsets = offsets
                .and_then(|offsets| offsets.try_into().ok())
                .ok_or_else(|| {
                    let (name, fields) = (self.name, self.fields.join(", "));
                    PyTypeError::new_err(format!("the slots of {name} must be just {fields}"))
                })?;
            Ok((class.unbind(), offsets))
        })
    }
}

/// The slots of `instance`, each of which may be empty, if it is one of the class or a subclass.
#[inline(always)]
fn slots_of<const N: usize>(
    instance: &Bound<PyAny>,
    (class, offsets): &(Py<PyType>, [isize; N]),
) -> Option<impl Iterator<Item = *const Option<Py<PyAny>>>> {
    let instance = instance.as_ptr();
    // SAFETY: both pointers are to live objects, and the second is a type.
    let is_instance = unsafe { ffi::PyObject_TypeCheck(instance, class.as_ptr().cast()) } != 0;
    let slot = move |&offset| instance.wrapping_byte_offset(offset).cast_const().cast();
    is_instance.then(|| offsets.iter().map(slot))
}

#[cold]
fn is_made_as_object_is(class: &Bound<PyType>) -> bool {
    let new_of = |class: &Bound<PyType>| {
        // SAFETY: any slot may be asked of a live type.
        unsafe { ffi::PyType_GetSlot(class.as_type_ptr(), ffi::Py_tp_new) }
    };
    new_of(class) == new_of(&PyAny::type_object(class.py()))
}

#[cold]
fn own_slots(class: &Bound<PyType>) -> Vec<(String, isize)> {
    let mut slots = Vec::new();
    // SAFETY: a type's members are null, or an array that ends with a nameless entry and lives
    // as long as the type.
    unsafe {
        let members = ffi::PyType_GetSlot(class.as_type_ptr(), ffi::Py_tp_members);
        let mut next = members.cast::<ffi::PyMemberDef>().cast_const();
        while let Some(member) = next.as_ref().filter(|member| !member.name.is_null()) {
            if member.type_code == ffi::Py_T_OBJECT_EX {
                let name = CStr::from_ptr(member.name).to_string_lossy();
                slots.push((name.into_owned(), member.offset));
            }
            next = next.add(1);
        }
    }
    slots
}

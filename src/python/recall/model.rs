//! Building the frozen dataclasses of `onrecord.recall`.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyString, PyType};
use pyo3::{IntoPyObjectExt, ffi};

use crate::recall::{Citation, Footer};

/// A slotted class, and the slots to fill.
pub struct Model<const SLOTS: usize> {
    name: &'static str,
    slots: [&'static str; SLOTS],
    loaded: PyOnceLock<(Py<PyType>, [Py<PyString>; SLOTS])>,
}

/// A `ToolTrace` whose output is a Python value already.
pub static TOOL: Model<7> = Model::new(
    "ToolTrace",
    [
        "name", "args", "call_id", "is_error", "answered", "_stored", "output",
    ],
);
/// A `ToolTrace` whose output is decoded when it is first read.
pub static STORED_TOOL: Model<6> = Model::new(
    "ToolTrace",
    ["name", "args", "call_id", "is_error", "answered", "_stored"],
);
static CITATION: Model<6> = Model::new(
    "MemoryCitation",
    [
        "entity",
        "type",
        "name",
        "confidence",
        "source",
        "created_at",
    ],
);
static META: Model<2> = Model::new("RecallMeta", ["found", "uncertainty"]);

impl<const SLOTS: usize> Model<SLOTS> {
    const fn new(name: &'static str, slots: [&'static str; SLOTS]) -> Self {
        let loaded = PyOnceLock::new();
        Self {
            name,
            slots,
            loaded,
        }
    }

    /// An instance with `values` in its slots. A frozen dataclass's own `__init__` would cost
    /// more than finding the values does.
    #[allow(unsafe_code)]
    pub fn build<'py>(
        &self,
        py: Python<'py>,
        values: [Bound<'py, PyAny>; SLOTS],
    ) -> PyResult<Bound<'py, PyAny>> {
        let (class, slots) = self.loaded.get_or_try_init(py, || {
            let class = py.import("onrecord.recall._models")?.getattr(self.name)?;
            let slots = self.slots.map(|slot| PyString::intern(py, slot).unbind());
            PyResult::Ok((class.cast_into::<PyType>()?.unbind(), slots))
        })?;
        // SAFETY: `class` is a live type written in Python, for which this is all that
        // `object.__new__` does. The result is a new reference, or null with an error set.
        let instance = unsafe {
            Bound::from_owned_ptr_or_err(py, ffi::PyType_GenericAlloc(class.as_ptr().cast(), 0))?
        };
        for (slot, value) in slots.iter().zip(values) {
            let (instance, slot, value) = (instance.as_ptr(), slot.as_ptr(), value.as_ptr());
            // SAFETY: this is `object.__setattr__`, on three live objects that it only borrows.
            if unsafe { ffi::PyObject_GenericSetAttr(instance, slot, value) } != 0 {
                return Err(PyErr::fetch(py));
            }
        }
        Ok(instance)
    }
}

/// A `MemoryCitation`.
pub fn citation<'py>(py: Python<'py>, citation: &Citation) -> PyResult<Bound<'py, PyAny>> {
    let values = [
        citation.entity.into_bound_py_any(py)?,
        citation.type_name.into_bound_py_any(py)?,
        citation.name.into_bound_py_any(py)?,
        citation.confidence.into_bound_py_any(py)?,
        citation.source.into_bound_py_any(py)?,
        citation.created_at.into_bound_py_any(py)?,
    ];
    CITATION.build(py, values)
}

/// A `RecallMeta`, if there is a footer and it holds an object.
pub fn meta(py: Python<'_>, footer: Option<Footer>) -> PyResult<Option<Bound<'_, PyAny>>> {
    let build = |footer: Footer| {
        let found = footer.found.into_bound_py_any(py)?;
        META.build(py, [found, footer.uncertainty.into_bound_py_any(py)?])
    };
    footer
        .filter(|footer| footer.has_payload)
        .map(build)
        .transpose()
}

//! Writing text straight into a new `str`, which saves building it first and copying it then.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use bytemuck::Pod;
use fearless_simd::Simd;
use pyo3::exceptions::PyMemoryError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::stored::{unchecked, with_units};
use crate::json::strings::BLOCK;
use crate::witness::chars::{Append, Builder, Chars};
use crate::witness::units::first_line_by_blocks;

/// How CPython stores a `str`. It must be the first of these that holds all its code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Storage {
    Ascii = 0x7f,
    Latin1 = 0xff,
    Ucs2 = 0xffff,
    Ucs4 = 0x10_ffff,
}

impl Storage {
    /// How many bytes a code point takes.
    #[inline(always)]
    pub fn width(self) -> usize {
        match self {
            Self::Ascii | Self::Latin1 => 1,
            Self::Ucs2 => 2,
            Self::Ucs4 => 4,
        }
    }

    /// Where a `str` of this storage has its code points: right after its header, whose size tells
    /// whether they are ASCII. Only an instance of a subclass keeps them elsewhere.
    #[inline(always)]
    pub fn data_of<U>(self, text: &Bound<PyAny>) -> *mut U {
        let header = match self {
            Self::Ascii => size_of::<ffi::PyASCIIObject>(),
            _ => size_of::<ffi::PyCompactUnicodeObject>(),
        };
        text.as_ptr().wrapping_byte_add(header).cast()
    }

    /// The storage for some `points` of a text that has this one. Those of ASCII need no search.
    #[inline(always)]
    pub fn of_part<U: Pod + Into<u32>>(self, points: &[U]) -> Self {
        match self {
            Self::Ascii => self,
            _ => Self::of(points),
        }
    }

    /// The storage for these code points.
    #[inline]
    pub fn of<U: Pod + Into<u32>>(points: &[U]) -> Self {
        let most = [Self::Latin1, Self::Ucs2, Self::Ucs4][size_of::<U>() / 2];
        let mut needed = Self::Ascii;
        for chunk in points.chunks(256) {
            // In the units' own width, so that a vector holds as many as it can.
            let bits = match size_of::<U>() {
                1 => u32::from(!bytemuck::cast_slice::<U, u8>(chunk).is_ascii()) << 7,
                2 => chunk
                    .iter()
                    .fold(0, |bits, &unit| bits | unit.into() as u16)
                    .into(),
                _ => chunk.iter().fold(0, |bits, &unit| bits | unit.into()),
            };
            needed = needed.max(match bits {
                ..0x80 => Self::Ascii,
                0x80..0x100 => Self::Latin1,
                0x100..0x1_0000 => Self::Ucs2,
                _ => Self::Ucs4,
            });
            if needed == most {
                break;
            }
        }
        needed
    }
}

/// A new `str` of this `$storage`, with room for `$capacity` code points to begin with. `$body`
/// appends its text to `$out`, which is a `&mut StrBuilder`.
macro_rules! build_str {
    ($py:expr, $storage:expr, $capacity:expr, |$out:ident| $body:expr) => {{
        let (storage, capacity): (Storage, usize) = ($storage, $capacity);
        macro_rules! with_unit {
            ($unit:ty) => {{
                let mut builder = StrBuilder::<$unit>::new($py, storage, capacity)?;
                let $out = &mut builder;
                $body;
                builder.finish()
            }};
        }
        match storage.width() {
            1 => with_unit!(u8),
            2 => with_unit!(u16),
            _ => with_unit!(u32),
        }
    }};
}
pub(super) use build_str;

/// What a `str` keeps each code point in.
pub trait Unit: Pod {
    /// The unit for a `point` that fits.
    fn of(point: u32) -> Self;
}

macro_rules! units {
    ($($unit:ty),*) => {$(
        impl Unit for $unit {
            #[inline(always)]
            fn of(point: u32) -> Self {
                point as Self
            }
        }
    )*};
}
units!(u8, u16, u32);

/// A `str` that nothing else refers to yet. All that is appended must have its [`Storage`].
///
/// Its methods are all inlined, and lend it to no call, so that its fields can stay in registers.
pub struct StrBuilder<'py, U> {
    /// None if it could not grow.
    text: Option<Bound<'py, PyAny>>,
    storage: Storage,
    data: *mut MaybeUninit<U>,
    length: usize,
    capacity: usize,
}

impl<'py, U: Unit> StrBuilder<'py, U> {
    /// An empty text with room for `capacity` code points.
    #[inline(always)]
    pub fn new(py: Python<'py>, storage: Storage, capacity: usize) -> PyResult<Self> {
        assert!(storage.width() == size_of::<U>());
        // The empty `str` is shared, and so could not grow in its own storage.
        let capacity = capacity.max(1);
        // SAFETY: the call gives a new reference to a `str`, or null with an exception set.
        let text = unsafe {
            let new = ffi::PyUnicode_New(capacity as ffi::Py_ssize_t, storage as u32);
            Bound::from_owned_ptr_or_err(py, new)?
        };
        let data = storage.data_of(&text);
        Ok(Self {
            text: Some(text),
            storage,
            data,
            length: 0,
            capacity,
        })
    }

    #[inline(always)]
    pub fn finish(self) -> PyResult<Bound<'py, PyString>> {
        let text = match self.length == self.capacity {
            true => self.text,
            false => resized(self.text, self.length),
        };
        let text = text.ok_or_else(|| PyMemoryError::new_err(()))?;
        debug_assert!(
            unchecked(&text)
                .is_ok_and(|data| with_units!(data, |units| Storage::of(units)) == self.storage)
        );
        // SAFETY: it was made as a `str`, and every code point up to its length has been written.
        Ok(unsafe { text.cast_into_unchecked() })
    }

    /// Appends the first line of `text` with its LF, and gives the rest. None if there is no LF.
    ///
    /// It copies whole blocks while it looks for the LF. What it writes past that is written over.
    #[inline(always)]
    pub fn append_line<'t, C: Chars + ?Sized>(
        &mut self,
        simd: impl Simd,
        text: &'t C,
    ) -> Option<&'t C> {
        let room = self.room(text.size() + BLOCK)?;
        let line_feed = first_line_by_blocks(
            simd,
            text.units(),
            #[inline(always)]
            |offset, block| write(&mut room[offset..], block),
        );
        let end = line_feed.map(|line_feed| line_feed + 1);
        self.length += end.unwrap_or(text.size());
        end.map(|end| &text[end..])
    }

    /// Room for `count` more code points, unless there is no memory for them.
    #[inline(always)]
    fn room(&mut self, count: usize) -> Option<&mut [MaybeUninit<U>]> {
        if count > self.capacity - self.length {
            std::hint::cold_path();
            let capacity = 2 * self.length + count;
            self.text = resized(self.text.take(), capacity);
            let Some(text) = &self.text else {
                (self.data, self.length, self.capacity) = (std::ptr::dangling_mut(), 0, 0);
                return None;
            };
            (self.data, self.capacity) = (self.storage.data_of(text), capacity);
        }
        // SAFETY: `data` has `capacity` units of this width, to which nothing else refers.
        Some(unsafe { std::slice::from_raw_parts_mut(self.data.add(self.length), count) })
    }
}

/// The same unshared `str` with another length, unless there is no memory for that.
#[inline(never)]
fn resized(text: Option<Bound<'_, PyAny>>, length: usize) -> Option<Bound<'_, PyAny>> {
    let (py, mut pointer) = text.map(|text| (text.py(), text.into_ptr()))?;
    // SAFETY: ours is the only reference, as `PyUnicode_Resize` requires. It leaves one reference
    // in `pointer`: to the moved `str`, or on failure to the old one.
    unsafe {
        let is_resized = ffi::PyUnicode_Resize(&mut pointer, length as ffi::Py_ssize_t) == 0;
        if !is_resized {
            ffi::PyErr_Clear();
        }
        is_resized.then_some(Bound::from_owned_ptr(py, pointer))
    }
}

/// Fills the start of `room` with `points`.
#[inline(always)]
fn write<U: Unit, P: Pod + Into<u32>>(room: &mut [MaybeUninit<U>], points: &[P]) {
    let room = &mut room[..points.len()];
    if size_of::<P>() == size_of::<U>() {
        room.write_copy_of_slice(bytemuck::cast_slice(points));
        return;
    }
    for (slot, &point) in room.iter_mut().zip(points) {
        slot.write(U::of(point.into()));
    }
}

impl<U: Unit> Builder for StrBuilder<'_, U> {
    /// Most are a few letters, for which two copies that overlap are quicker than a call.
    #[inline(always)]
    fn push_ascii(&mut self, ascii: &str) {
        let (ascii, length) = (ascii.as_bytes(), ascii.len());
        let Some(room) = self.room(length) else {
            return;
        };
        macro_rules! both_ends {
            ($part:literal) => {{
                write(room, &ascii[..$part]);
                write(&mut room[length - $part..], &ascii[length - $part..]);
            }};
        }
        match length {
            1 => both_ends!(1),
            2..4 => both_ends!(2),
            4..8 => both_ends!(4),
            8..16 => both_ends!(8),
            16..32 => both_ends!(16),
            _ => write(room, ascii),
        }
        self.length += length;
    }
}

impl<U: Unit, C: Chars + ?Sized> Append<C> for StrBuilder<'_, U> {
    #[inline(always)]
    fn append(&mut self, text: &C) {
        if let Some(room) = self.room(text.size()) {
            write(room, text.units());
            self.length += text.size();
        }
    }
}

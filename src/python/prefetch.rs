//! Asking for memory before it is read.
//!
//! Python's objects lie all over the heap. A loop over thousands of them would spend half its
//! time waiting for each in turn.
#![allow(unsafe_code)]

use crate::json::strings::BLOCK;

/// How many turns of a loop it takes for memory to arrive.
pub const AHEAD: usize = 6;

/// Asks for the first few hundred bytes. The processor itself foresees any later ones.
#[inline(always)]
pub fn start_of(bytes: &[u8]) {
    const STEPS: usize = 8;
    let stride = BLOCK.min(bytes.len() / (STEPS - 1));
    for step in 0..STEPS {
        at(bytes.as_ptr().wrapping_add(step * stride));
    }
}

/// Asks for an object's header and first slots.
#[inline(always)]
pub fn object(object: *const pyo3::ffi::PyObject) {
    at(object.cast());
    at(object.cast::<u8>().wrapping_add(40));
}

#[inline(always)]
#[allow(unused_variables)] // Stable Rust has the instruction for x86 alone.
fn at(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every such processor has the instruction. It is only a hint, for any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
}

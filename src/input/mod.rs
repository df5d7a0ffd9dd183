//! From files to stretches of JSON.
//!
//! [`files`] lists what to read, [`stream`] undoes compression, and [`frame`] finds where each
//! JSON value starts and ends.

pub mod files;
pub mod frame;
mod layout;
mod recover;
pub mod stream;

pub(crate) use layout::blanks;

/// The most bytes that one record may have, after decompression.
pub const MAX_RECORD_BYTES: usize = 64 << 20;

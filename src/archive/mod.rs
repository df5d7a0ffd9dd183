//! From files to records to findings.
//!
//! [`files`] lists what to read, [`stream`] undoes compression, [`frame`] finds where each JSON
//! value starts and ends, and [`record`] tells what it is. A [`Scan`] runs all that on several
//! threads, and gives each record to a [`Job`] such as [`validate::Validate`].

pub mod extract;
pub mod files;
pub mod frame;
mod layout;
mod open;
pub mod record;
mod recover;
mod scan;
mod schedule;
pub mod stream;
pub mod validate;

pub use record::{Entry, Record};
pub use scan::{Job, Scan};
pub use schedule::Piece;

/// The most bytes that one record may have, after decompression.
pub const MAX_RECORD_BYTES: usize = 64 << 20;

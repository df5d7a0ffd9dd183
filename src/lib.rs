//! The core of the `onrecord` Python package: every format rule, once.
//!
//! Imports go one way, down this list: `allocator`, `diagnostic`, `json`, `schema`, the record
//! families (`witness`, `log`, `kip` and `recall`), `input`, `record`, `scan`, `report`, `table`,
//! `jobs` and the binding.

mod allocator;
pub mod diagnostic;
pub mod input;
pub mod jobs;
pub mod json;
pub mod kip;
pub mod log;
pub mod recall;
pub mod record;
pub mod report;
pub mod scan;
pub mod schema;
pub mod table;
pub mod witness;

#[cfg(feature = "python")]
mod python;

//! The core of the `onrecord` Python package: every format rule, once.

pub mod archive;
pub mod fault;
pub mod json;
pub mod kip;
pub mod place;
pub mod recall;
pub mod witness;

#[cfg(feature = "python")]
mod python;

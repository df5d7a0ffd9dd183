//! The core of the `onrecord` Python package: every format rule, once.

pub mod fault;
pub mod json;
pub mod kip;
pub mod recall;

#[cfg(feature = "python")]
mod python;

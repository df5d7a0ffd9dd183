//! What can be wrong with a record, and where.

mod fault;
mod position;

pub use fault::{Code, Fault, Result, Severity, quote};
pub use position::Position;

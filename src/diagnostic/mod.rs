//! What can be wrong with a record, and where.

mod fault;
mod position;
mod rules;
mod sink;

pub use fault::{Fault, Interruption, Result, quote};
pub use position::Position;
pub use rules::{Code, Severity};
pub use sink::Diagnostics;

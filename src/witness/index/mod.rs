//! Where each question stands, and what came of it.

mod questions;
mod resolve;

pub use questions::{Mention, QuestionIndex, Wording};
pub use resolve::{Resolved, resolve_decision, resolve_testimony};

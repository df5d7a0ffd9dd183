//! Where each question stands, and what came of it.

mod attached;
mod decision;
mod mention;
mod questions;
mod resolve;
mod user_turn;

pub use attached::{Attached, choose_attachments};
pub use decision::{DecisionIndex, IndexedWitness, Pointer};
pub use mention::{Mention, Nth, Wording};
pub use questions::{QuestionIndex, Unlisted, code_of};
pub use resolve::{Resolved, resolve_decision, resolve_testimony};

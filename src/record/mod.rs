//! Telling which records a stretch of JSON holds.

mod entry;
mod identify;

pub use entry::{Entry, Record, read_decision, read_entries, too_large};
pub(crate) use identify::is_chat_message;

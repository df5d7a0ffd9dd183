//! What an agent retrieved from a KIP memory, read from its tool outputs and never from its word.
//!
//! Data flows one way: a [`Source`] of JSON text or of the caller's own values, the [`Transcript`]
//! of its messages, the [`Trace`] that pairs calls with results, and what each output [`Found`].

mod checks;
mod conversation;
mod footer;
mod found;
mod ids;
mod members;
mod message;
mod output;
mod payload;
mod requests;
mod seen;
mod signs;
mod source;
mod stray;
mod trace;
mod transcript;
mod walk;

pub use checks::{check, check_outputs};
pub use conversation::Conversation;
pub use footer::{Footer, META_CLOSE, META_OPEN, split_footer, truncate_chars};
pub use found::{Citation, Found, Unread, first_citations};
pub use ids::{EntityKind, local_symbol_name};
pub use output::{Output, Value};
pub use payload::json_payload;
pub use signs::{is_conversation_key, is_message_member};
pub use source::Source;
pub use trace::{Entry, Trace, counts};
pub use transcript::{Place, Transcript};

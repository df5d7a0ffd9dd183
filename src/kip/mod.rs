//! KIP 2.0 reads: envelopes, the command classifier and observations.
//!
//! Nothing here does I/O. [`body`] says what may be sent, and [`probe`] what a reply shows.

mod command;
mod count;
mod failure;
mod lexer;
mod observation;
mod reply;
mod request;
mod response;

pub use command::{Columns, Command, Find, MAX_COMMAND_BYTES, classify};
pub use count::{first_integer, predicates};
pub use failure::{Failure, Result};
pub use observation::{Belief, Probe, Question, Search, probe, search};
pub use reply::Reply;
pub use request::{Server, VERSION, body, question};
pub use response::{Page, page};

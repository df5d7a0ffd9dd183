//! Whether a record agrees with itself.

mod asking;
mod council;
mod decision;
mod exchanges;
mod pointers;
mod ranking;
mod result;
mod rounds;
mod summary;
mod testimony;
mod votes;

pub use decision::{HOW_TO_GET, check_decision, check_wholeness};
pub use pointers::check_pointers;
pub use testimony::check_testimony;

use super::index::Mention;

const NO_TEXT: &str = "the reply to the batch has no text";

/// A question as a message names it.
fn name_of(mention: &Mention) -> String {
    match mention.id {
        Some(id) => format!("question {id}"),
        None => "the question".to_owned(),
    }
}

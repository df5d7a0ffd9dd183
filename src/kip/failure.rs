//! Why a read was not sent, or its reply not believed.

use std::fmt::Display;

use crate::diagnostic::{Fault, Interruption};

/// A refusal of ours, or an error of the server's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The cause, for people.
    pub cause: String,
    /// The server's name for the error.
    pub code: Option<String>,
    /// The server's advice.
    pub hint: Option<String>,
    /// Set if nothing failed, and the caller broke off the reading.
    pub interruption: Option<Interruption>,
}

/// The outcome of a KIP rule.
pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    /// A failure that the server did not name.
    #[cold]
    pub fn new(cause: impl Display) -> Self {
        Self {
            cause: cause.to_string(),
            code: None,
            hint: None,
            interruption: None,
        }
    }
}

impl From<Box<Fault>> for Failure {
    fn from(fault: Box<Fault>) -> Self {
        Self {
            interruption: fault.interruption.clone(),
            ..Self::new(fault)
        }
    }
}

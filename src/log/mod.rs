//! The signed log in which decisions are published.
//!
//! The log is a chain of signed [`Link`]s, each of which holds the hash of one entry's content.
//! [`Chain::walk`] judges the links, and the [`Chain`] then judges contents and pins. Nothing here
//! reads a file.

mod amendment;
mod canonical;
mod chain;
mod content;
mod crypto;
mod download;
mod effects;
mod findings;
mod id;
mod keys;
mod link;
mod obligation;
mod pin;
mod revision;
mod rotation;
mod strict;
mod texts;
mod trust;
mod verdict;

pub use canonical::{canonical_json, content_hash};
pub use chain::{Chain, Walked};
pub use content::Matched;
pub use crypto::{Hash, PublicKey};
pub use download::{Download, Served};
pub use id::{EntryId, EntryType};
pub use keys::{KeyPeriod, KeyStatus};
pub use link::{Attestation, Link};
pub use pin::{Head, Pin};
pub use texts::{TEXT_NAMES, TextStatus};
pub use trust::Trust;
pub use verdict::{Standing, Verdict};

//! What the log's API serves, and what a download of one entry says about that entry.

use super::canonical::content_hash;
use super::id::{EntryId, EntryType};
use super::link::{Attestation, Link, microseconds};
use super::strict::StrictObject;
use crate::diagnostic::{Code, Fault, Result};
use crate::json::{Members, Reader};

/// The keys that a download has and a link never does. Both may have an `attestation`.
const DOWNLOAD_KEYS: [&str; 4] = ["type", "title", "standing", "amendments"];

/// What an object is to the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Served {
    /// A link of the chain.
    Link,
    /// An entry, with its content under `data` unless it is a summary.
    Download,
    /// An index page, a list of keys, a trust file or a pin. None is signed or holds a record.
    Aside,
}

impl Served {
    /// None if the object has nothing to do with the log.
    pub fn of(members: &Members) -> Option<Self> {
        let has = |key| members.get(key).is_some();
        let has_entry_id = || {
            members
                .string("id")
                .is_some_and(|id| EntryId::is_valid(&id))
        };
        if has("attestation")
            && (has("entry_type") || has("id"))
            && !DOWNLOAD_KEYS.into_iter().any(has)
        {
            Some(Self::Link)
        } else if has("entry_type") || (has("data") && has_entry_id()) {
            Some(Self::Download)
        } else {
            let is_index = lists(members, "entries", "entry_type")
                .is_some_and(|n| n > 0 || has("how_to_read"));
            let is_keys = (has("genesis_key") && !has("links"))
                || (has("public_key") && has("algorithm"))
                || lists(members, "keys", "public_key").is_some_and(|count| count > 0);
            (is_index || is_keys).then_some(Self::Aside)
        }
    }
}

/// The length of the list under `key`, if each item has `item_key` and none has content.
fn lists(members: &Members, key: &str, item_key: &str) -> Option<usize> {
    let (mut count, mut all_fit) = (0, true);
    let read = Reader::new(members.get(key)?).array(|item| {
        let item = Members::read(item)?;
        all_fit &= item.get(item_key).is_some() && item.get("data").is_none();
        count += 1;
        Ok(())
    });
    (read.is_ok() && all_fit).then_some(count)
}

/// What a download repeats of its entry's link.
#[derive(Debug)]
pub struct Download {
    /// The entry's id.
    pub id: EntryId,
    entry_type: Option<EntryType>,
    created_at: Option<i64>,
    attestation: Option<Attestation>,
}

impl Download {
    /// The download of bare content, which says no more than its id.
    pub fn bare(id: EntryId) -> Self {
        Self {
            id,
            entry_type: None,
            created_at: None,
            attestation: None,
        }
    }

    /// Reads it from the members of an object.
    pub fn from_members(members: &Members) -> Result<Self> {
        let mut object = StrictObject::new(members.clone())?;
        Ok(Self {
            id: object.required("id", EntryId::read)?,
            entry_type: object.optional("entry_type", EntryType::read)?,
            created_at: object.optional("created_at", microseconds)?,
            attestation: object.optional("attestation", Attestation::read)?,
        })
    }

    /// Checks that it says nothing other than `link` does.
    pub fn check_against(&self, link: &Link) -> Result<()> {
        fn differs<T: PartialEq>(said: &Option<T>, signed: &T) -> bool {
            said.as_ref().is_some_and(|said| said != signed)
        }
        let differences = [
            ("entry_type", differs(&self.entry_type, &link.entry_type)),
            ("created_at", differs(&self.created_at, &link.created_at)),
            ("attestation", differs(&self.attestation, &link.attestation)),
        ];
        match differences.into_iter().find(|&(_, differs)| differs) {
            Some((key, _)) => {
                let message = format_args!(
                    "the download's `{key}` is not that of the chain's {}",
                    self.id
                );
                Err(Fault::new(Code::ENTRY_ALTERED, "", message).into())
            }
            None => Ok(()),
        }
    }

    /// Checks that a download's content has the hash in its own attestation. It need not, if
    /// the download lists amendments or revisions.
    pub fn check_alone(members: &Members) -> Result<()> {
        let lists_any = |key| {
            let list = members.get(key).unwrap_or("[]");
            list.strip_prefix('[')
                .is_some_and(|items| items.trim_ascii_start() != "]")
        };
        let (Some(data), Some(_)) = (members.get("data"), members.get("attestation")) else {
            return Ok(());
        };
        if lists_any("amendments") || lists_any("revisions") {
            return Ok(());
        }
        let attestation =
            StrictObject::new(members.clone())?.required("attestation", Attestation::read)?;
        match content_hash(data)? {
            hash if hash == attestation.data_hash => Ok(()),
            hash => Err(attestation.mismatch(hash)),
        }
    }
}

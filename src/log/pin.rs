//! Pins, which remember a chain's head so that a later chain can be held to it.

use super::chain::Chain;
use super::crypto::{Hash, PublicKey};
use super::id::EntryId;
use super::strict::{StrictObject, integer};
use crate::diagnostic::{Code, Fault, Result};
use crate::json::{self, Layout, Reader};

/// Names one link. Each link hashes the one before it, so this names all earlier links too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Head {
    /// Its position, from 1.
    pub chain_seq: u64,
    /// Its id.
    pub id: EntryId,
    /// Its hash.
    pub entry_hash: Hash,
}

impl Head {
    pub(super) fn from_object(object: &mut StrictObject) -> Result<Self> {
        Ok(Self {
            chain_seq: object.required("chain_seq", integer)?,
            id: object.required("id", EntryId::read)?,
            entry_hash: object.required("entry_hash", Hash::read)?,
        })
    }
}

/// What an earlier run saw of a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pin {
    genesis_key: PublicKey,
    head: Head,
}

impl Pin {
    /// Reads it from an object.
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let mut object = StrictObject::read(reader)?;
        Ok(Self {
            genesis_key: object.required("genesis_key", PublicKey::read)?,
            head: object.required("head", |head| {
                Head::from_object(&mut StrictObject::read(head)?)
            })?,
        })
    }

    /// The pin of `chain`, unless that is empty.
    pub fn of(chain: &Chain) -> Option<Self> {
        Some(Self {
            genesis_key: chain.genesis_key(),
            head: chain.head()?,
        })
    }

    /// The pin as a file holds it.
    pub fn to_json(&self) -> String {
        let (json, ()) = json::write(Layout::Pretty, |out| {
            out.object(|out| {
                out.key("genesis_key").string(&self.genesis_key.to_string());
                out.key("head").object(|out| {
                    out.key("chain_seq").unsigned(self.head.chain_seq);
                    out.key("id").string(self.head.id.as_str());
                    out.key("entry_hash")
                        .string(&self.head.entry_hash.to_string());
                });
            });
        });
        json + "\n"
    }

    /// Checks that `chain` is the pinned chain, or that chain grown longer.
    pub fn check(&self, chain: &Chain) -> Result<()> {
        let Head { chain_seq, id, .. } = self.head;
        let mismatch = |path, message| Err(Fault::new(Code::PIN_MISMATCH, path, message).into());
        if self.genesis_key != chain.genesis_key() {
            let key = chain.genesis_key();
            let message = format!("the pin is of a log whose genesis key is not {key}");
            return mismatch("/genesis_key", message);
        }
        let what_happened = match chain.head_at(chain_seq) {
            Some(head) if head == self.head => return Ok(()),
            Some(_) => "the chain has another link there: it was rewritten".to_owned(),
            None => format!(
                "the chain ends at link {}: it is old, or was cut",
                chain.verdicts().len()
            ),
        };
        mismatch(
            "/head",
            format!("{id} was pinned as link {chain_seq}, but {what_happened}"),
        )
    }
}

//! The keys that a verifier knows without asking the log's keeper.

use super::crypto::{PublicKey, Signer};
use super::strict::{StrictObject, integer, list};
use crate::diagnostic::{Fault, Result};
use crate::json::{self, Reader};

/// The keys that Agora has published.
const PUBLISHED: &str = r#"{
    "genesis_key": "ebb3091dd328f1463362c171121921b2fe14628e3fc4c145deaccefb85c0e78a",
    "anchor": ["ebb3091dd328f1463362c171121921b2fe14628e3fc4c145deaccefb85c0e78a"],
    "root_keys": [
        "d29ed152161d23d75cec48ade38859db07f48f3dc15a337179a8f20b13f12cd5",
        "200e8efe32391d7f4a1d763c4de0739acfe2e63e69d8be7e19b29d3f5075fb53"
    ],
    "root_threshold": 1
}"#;

/// What a chain is verified against.
#[derive(Clone, Debug)]
pub struct Trust {
    /// The key that signs the first link.
    pub(super) genesis: Signer,
    /// Keys that are known from elsewhere to be the log's.
    pub(super) anchor: Vec<PublicKey>,
    /// The keys that certify rotations, each once.
    pub(super) roots: Vec<Signer>,
    /// How many of the roots a certificate needs.
    pub(super) threshold: usize,
}

impl Trust {
    /// The keys that Agora has published.
    pub fn published() -> Self {
        json::read(PUBLISHED, Self::read).expect("the published keys are sound")
    }

    /// Reads it from an object, whose other keys are ignored.
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let mut object = StrictObject::read(reader)?;
        let mut trust = Self {
            genesis: object.required("genesis_key", signer)?,
            anchor: object.required("anchor", list(PublicKey::read))?,
            roots: object.required("root_keys", list(signer))?,
            threshold: object.required("root_threshold", |value| match integer(value)? {
                0 => Err(Fault::schema(
                    "expected at least 1, or anyone could rotate the key",
                )),
                threshold => Ok(threshold),
            })?,
        };
        trust.roots.sort_by_key(|root| root.key().0);
        trust.roots.dedup_by_key(|root| root.key());
        Ok(trust)
    }
}

fn signer(reader: &mut Reader) -> Result<Signer> {
    Signer::new(PublicKey::read(reader)?)
        .ok_or_else(|| Fault::schema("this is no Ed25519 public key"))
}

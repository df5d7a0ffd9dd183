//! One link of the chain, and all that can be told of it alone.

use super::amendment::Amendment;
use super::canonical::content_hash;
use super::crypto::{Hash, Nullable, Signature, Signer};
use super::id::{EntryId, EntryType};
use super::rotation::Rotation;
use super::strict::{StrictObject, integer};
use super::texts::Openings;
use crate::diagnostic::{Code, Fault, Result, quote};
use crate::json::{Members, Reader};
use crate::schema::Timestamp;

const ENVELOPE_VERSION: u32 = 1;

/// An entry counts as retroactive if it was signed more than this long after it was created.
const PROMPT_MICROSECONDS: i64 = 60_000_000;

/// What the signer says of an entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attestation {
    envelope_version: u32,
    /// The position that it claims in the chain, from 1.
    pub chain_seq: u64,
    pub(super) prev_hash: Option<Hash>,
    /// The hash of the entry's content, as it was first published.
    pub data_hash: Hash,
    /// The hash that is signed, and that the next link names.
    pub entry_hash: Hash,
    signature: Signature,
    /// In Unix seconds.
    signed_at: i64,
}

impl Attestation {
    /// Reads it from an object.
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let mut object = StrictObject::read(reader)?;
        // The flag is not signed, so the times decide instead.
        object.required("retroactive", Reader::boolean)?;
        Ok(Self {
            envelope_version: object.required("envelope_version", integer)?,
            chain_seq: object.required("chain_seq", integer)?,
            prev_hash: object.optional("prev_hash", Hash::read)?,
            data_hash: object.required("data_hash", Hash::read)?,
            entry_hash: object.required("entry_hash", Hash::read)?,
            signature: object.required("signature", Signature::read)?,
            signed_at: object.required("signed_at", time)?.to_unix().0,
        })
    }
}

/// A signed statement that an entry exists, and has content with a certain hash.
#[derive(Debug)]
pub struct Link {
    /// The entry's id.
    pub id: EntryId,
    /// The entry's type.
    pub entry_type: EntryType,
    /// In Unix microseconds.
    pub(super) created_at: i64,
    /// The hashes and the signature.
    pub attestation: Attestation,
    /// The hash of the content that the link carries, if it carries any.
    pub(super) own_hash: Option<Result<Hash>>,
    pub(super) texts: Option<Box<Openings>>,
    /// What it does to the log, if it is an amendment or a rotation.
    pub(super) action: Option<Result<Action>>,
}

#[derive(Debug)]
pub(super) enum Action {
    Amend(Box<Amendment>),
    Rotate(Box<Rotation>),
}

impl Link {
    /// Reads it from an object.
    pub fn read(reader: &mut Reader) -> Result<Self> {
        Self::from_members(&Members::read(reader)?)
    }

    /// Reads it from the members of an object. Of its content it keeps only the hash.
    pub fn from_members(members: &Members) -> Result<Self> {
        let mut object = StrictObject::new(members.clone())?;
        let data = members.get("data");
        let mut link = Self {
            id: object.required("id", EntryId::read)?,
            entry_type: object.required("entry_type", EntryType::read)?,
            created_at: object.required("created_at", microseconds)?,
            attestation: object.required("attestation", Attestation::read)?,
            own_hash: data.map(|json| content_hash(json).map_err(|fault| fault.under("data"))),
            texts: object.optional("texts", Openings::read)?.map(Box::new),
            action: None,
        };
        link.action = link.read_action(data);
        Ok(link)
    }

    /// Only content that was signed is parsed.
    fn read_action(&self, data: Option<&str>) -> Option<Result<Action>> {
        type Read = fn(&mut Reader) -> Result<Action>;
        let (code, read): (Code, Read) = match self.entry_type.name() {
            EntryType::AMENDMENT => (Code::AMENDMENT_INVALID, |data| {
                Amendment::read(data).map(|read| Action::Amend(read.into()))
            }),
            EntryType::KEY_ROTATION => (Code::ROTATION_INVALID, |data| {
                Rotation::read(data).map(|read| Action::Rotate(read.into()))
            }),
            _ => return None,
        };
        let fault = match (data, &self.own_hash) {
            (_, Some(Err(fault))) => fault.clone(),
            (Some(data), Some(Ok(hash))) if *hash == self.attestation.data_hash => {
                match read(&mut Reader::new(data)) {
                    Ok(action) => return Some(Ok(action)),
                    Err(fault) => Box::new(Fault { code, ..*fault }).under("data"),
                }
            }
            (_, Some(Ok(hash))) => self.attestation.mismatch(*hash).under("data"),
            (_, None) => Fault::new(code, "", "the link has no `data`, so it has no effect").into(),
        };
        Some(Err(fault))
    }

    /// Checks that the link is of a known form, and that `entry_hash` is the hash of its values.
    pub(super) fn check_envelope(&self) -> Result<()> {
        let Attestation {
            envelope_version,
            prev_hash,
            data_hash,
            entry_hash,
            ..
        } = self.attestation;
        let (id, entry_type, created_at) = (self.id, self.entry_type.name(), self.created_at);
        if envelope_version != ENVELOPE_VERSION {
            let message = format_args!("version {envelope_version} is not supported");
            let path = "/attestation/envelope_version";
            return Err(Fault::new(Code::ENTRY_UNSUPPORTED, path, message).into());
        }
        if !self.entry_type.is_known() {
            let message = format_args!("{} is no known type of entry", quote(entry_type));
            return Err(Fault::new(Code::ENTRY_UNSUPPORTED, "/entry_type", message).into());
        }
        let prev_hash = Nullable(prev_hash);
        let envelope = format!(
            "{{\"agora_governance_log\":{ENVELOPE_VERSION},\"id\":\"{id}\",\
             \"entry_type\":\"{entry_type}\",\"created_at\":{created_at},\
             \"prev_hash\":{prev_hash},\"data_hash\":\"{data_hash}\"}}"
        );
        if Hash::of(&[envelope.as_bytes()]) != entry_hash {
            let message = "`entry_hash` is not the hash of the link's id, type, time and hashes";
            return Err(Fault::new(Code::ENTRY_ALTERED, "/attestation/entry_hash", message).into());
        }
        Ok(())
    }

    pub(super) fn is_signed_by(&self, signer: &Signer) -> bool {
        let Attestation {
            entry_hash,
            signed_at,
            signature,
            ..
        } = &self.attestation;
        signer.signed_at(*entry_hash, *signed_at, signature)
    }

    /// Whether it was signed long after the entry was created, as the log's first entries were.
    pub fn is_retroactive(&self) -> bool {
        self.attestation.signed_at * 1_000_000 - self.created_at > PROMPT_MICROSECONDS
    }
}

impl Attestation {
    /// The fault for content that hashes to `found` instead.
    #[cold]
    pub(super) fn mismatch(&self, found: Hash) -> Box<Fault> {
        let (found, signed) = (found.to_string(), self.data_hash.to_string());
        let message = format_args!(
            "the content is not what was signed: its hash is {found:.16}…, not {signed:.16}…"
        );
        Fault::new(Code::CONTENT_MISMATCH, "", message).into()
    }
}

fn time(reader: &mut Reader) -> Result<Timestamp> {
    Timestamp::parse(&reader.string()?)
}

/// Reads a time as Unix microseconds, rounded down.
pub(super) fn microseconds(reader: &mut Reader) -> Result<i64> {
    let (seconds, nanoseconds) = time(reader)?.to_unix();
    Ok(seconds * 1_000_000 + i64::from(nanoseconds / 1000))
}

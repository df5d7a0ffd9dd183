//! A key rotation, and the certificates with which the root keys allow it.

use std::fmt::{self, Display};

use super::crypto::{Hash, Nullable, PublicKey, Signature, Signer};
use super::pin::Head;
use super::strict::{closed, integer, list, one_of, version};
use super::trust::Trust;
use crate::diagnostic::{Code, Fault, Result};
use crate::json::Reader;

/// What the roots sign starts with this, so that it cannot be mistaken for any other message.
const ROOT_PREFIX: &str = "agora-governance-root-v1\n";

const CERTIFICATE_VERSION: u32 = 1;

/// Why a key is certified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Routine,
    Compromise,
    Genesis,
}

impl Purpose {
    const ALL: [(&str, Self); 3] = [
        ("routine", Self::Routine),
        ("compromise", Self::Compromise),
        ("genesis", Self::Genesis),
    ];
    const OF_ROTATIONS: &[(&str, Self)] = Self::ALL.split_at(2).0;

    fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }
}

/// The content of a `key_rotation` entry.
#[derive(Debug)]
pub struct Rotation {
    pub reason: Purpose,
    pub old_key: PublicKey,
    pub new_key: PublicKey,
    proof: Signature,
    proof_signed_at: i64,
    certificate: Certificate,
    outgoing_certificate: Option<Certificate>,
}

impl Rotation {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        closed(reader, |object| {
            object.required("agora_governance_key_rotation", version(&[2]))?;
            Ok(Self {
                reason: object.required("reason", |value| one_of(value, Purpose::OF_ROTATIONS))?,
                old_key: object.required("old_key", PublicKey::read)?,
                new_key: object.required("new_key", PublicKey::read)?,
                proof: object.required("proof", Signature::read)?,
                proof_signed_at: object.required("proof_signed_at", integer)?,
                certificate: object.required("certificate", Certificate::read)?,
                outgoing_certificate: object.optional("outgoing_certificate", Certificate::read)?,
            })
        })
    }

    /// The last link that the old key signed before it was compromised.
    pub fn last_trusted(&self) -> Option<Head> {
        self.certificate.statement.last_trusted
    }

    /// The first position that the new key signs.
    pub fn first_position(&self) -> u64 {
        self.certificate.statement.from_seq
    }

    /// Gives the new key, if its holder asked for this rotation at this place in the chain, and
    /// the roots allowed it.
    pub fn certified_key(
        &self,
        position: u64,
        prev_hash: Option<Hash>,
        trust: &Trust,
    ) -> Result<Signer> {
        let Self {
            reason,
            old_key,
            new_key,
            ..
        } = *self;
        let request = format!(
            "{{\"agora_governance_key_rotation\":2,\"reason\":\"{}\",\"old_key\":\"{old_key}\",\
             \"new_key\":\"{new_key}\",\"prev_hash\":{}}}",
            reason.name(),
            Nullable(prev_hash),
        );
        let request = Hash::of(&[request.as_bytes()]);
        let signer = Signer::new(new_key)
            .filter(|signer| signer.signed_at(request, self.proof_signed_at, &self.proof))
            .ok_or_else(|| refused("/proof", "the new key did not sign this rotation"))?;
        let (from_seq, last_trusted) = match (reason, self.last_trusted()) {
            (Purpose::Compromise, None) => {
                let message = "the certificate of a compromise must name the last trusted link";
                return Err(refused("/certificate/statement", message));
            }
            (Purpose::Compromise, last_trusted) => (position, last_trusted),
            _ => (position + 1, None),
        };
        let expected = Statement {
            version: CERTIFICATE_VERSION,
            key: new_key,
            purpose: reason,
            from_seq,
            prev_hash,
            last_trusted,
        };
        self.certificate
            .check("/certificate", &expected, trust)
            .map(|()| signer)
    }

    /// Checks that the rotation certifies the genesis key if it is the first, and only then.
    pub fn check_outgoing(&self, is_first: bool, trust: &Trust) -> Result<()> {
        const PATH: &str = "/outgoing_certificate";
        let expected = Statement {
            version: CERTIFICATE_VERSION,
            key: trust.genesis.key(),
            purpose: Purpose::Genesis,
            from_seq: 1,
            prev_hash: None,
            last_trusted: None,
        };
        match (&self.outgoing_certificate, is_first) {
            (Some(certificate), true) => certificate.check(PATH, &expected, trust),
            (None, true) => Err(refused(
                "",
                "the first rotation must have an `outgoing_certificate`",
            )),
            (Some(_), false) => Err(refused(
                PATH,
                "only the first rotation certifies the genesis key",
            )),
            (None, false) => Ok(()),
        }
    }
}

/// The fault of a rotation that takes no effect. `path` starts from its content.
#[cold]
pub fn refused(path: &str, message: impl Display) -> Box<Fault> {
    Fault::new(Code::ROTATION_INVALID, format_args!("/data{path}"), message).into()
}

#[derive(Debug)]
struct Certificate {
    statement: Statement,
    signatures: Vec<(PublicKey, Signature)>,
}

impl Certificate {
    fn read(reader: &mut Reader) -> Result<Self> {
        let signature = |reader: &mut Reader| {
            closed(reader, |object| {
                let root = object.required("root_key", PublicKey::read)?;
                Ok((root, object.required("signature", Signature::read)?))
            })
        };
        closed(reader, |object| {
            Ok(Self {
                statement: object.required("statement", Statement::read)?,
                signatures: object.required("signatures", list(signature))?,
            })
        })
    }

    fn check(&self, path: &str, expected: &Statement, trust: &Trust) -> Result<()> {
        if self.statement != *expected {
            let message =
                format_args!("the certificate is for something else: expected {expected}");
            return Err(refused(&format!("{path}/statement"), message));
        }
        let message = format!("{ROOT_PREFIX}{expected}");
        let has_signed = |root: &&Signer| {
            let mut signatures = self.signatures.iter();
            signatures.any(|(key, signature)| {
                *key == root.key() && root.signed(message.as_bytes(), signature)
            })
        };
        let (signed, needed) = (
            trust.roots.iter().filter(has_signed).count(),
            trust.threshold,
        );
        if signed < needed {
            let message = format_args!(
                "{signed} of the trusted roots signed the certificate, and it needs {needed}"
            );
            return Err(refused(&format!("{path}/signatures"), message));
        }
        Ok(())
    }
}

/// What a certificate says.
#[derive(Debug, PartialEq, Eq)]
struct Statement {
    version: u32,
    key: PublicKey,
    purpose: Purpose,
    from_seq: u64,
    prev_hash: Option<Hash>,
    last_trusted: Option<Head>,
}

impl Statement {
    fn read(reader: &mut Reader) -> Result<Self> {
        closed(reader, |object| {
            Ok(Self {
                version: object.required("agora_governance_key_cert", integer)?,
                key: object.required("key", PublicKey::read)?,
                purpose: object.required("purpose", |value| one_of(value, &Purpose::ALL))?,
                from_seq: object.required("from_seq", integer)?,
                prev_hash: object.optional("prev_hash", Hash::read)?,
                last_trusted: object
                    .optional("last_trusted", |head| closed(head, Head::from_object))?,
            })
        })
    }
}

/// Writes its canonical JSON, in which absent values are null.
impl Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let last_trusted = match self.last_trusted {
            Some(Head {
                chain_seq,
                id,
                entry_hash,
            }) => {
                format!(r#"{{"chain_seq":{chain_seq},"entry_hash":"{entry_hash}","id":"{id}"}}"#)
            }
            None => "null".to_owned(),
        };
        write!(
            f,
            "{{\"agora_governance_key_cert\":{},\"from_seq\":{},\"key\":\"{}\",\
             \"last_trusted\":{last_trusted},\"prev_hash\":{},\"purpose\":\"{}\"}}",
            self.version,
            self.from_seq,
            self.key,
            Nullable(self.prev_hash),
            self.purpose.name(),
        )
    }
}

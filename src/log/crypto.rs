//! The log's hashes, keys and signatures.

use std::fmt::{self, Debug, Display};

use ed25519_dalek::VerifyingKey;
use sha2::{Digest, Sha256};

use super::strict::expected;
use crate::diagnostic::Result;
use crate::json::Reader;

/// Defines a fixed number of bytes that JSON spells in hex of either case.
macro_rules! hex_bytes {
    ($(#[$doc:meta])* $name:ident, $bytes:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name(pub [u8; $bytes]);

        impl $name {
            /// Reads it from a string.
            pub fn read(reader: &mut Reader) -> Result<Self> {
                let (text, mut bytes) = (reader.string()?, [0; $bytes]);
                hex::decode_to_slice(&*text, &mut bytes)
                    .map_err(|_| expected(format_args!("{} hex digits", 2 * $bytes), &text))?;
                Ok(Self(bytes))
            }
        }

        impl Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut digits = [0; 2 * $bytes];
                hex::encode_to_slice(self.0, &mut digits).expect("there are two digits a byte");
                f.write_str(str::from_utf8(&digits).expect("hex digits are ASCII"))
            }
        }

        impl Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                Display::fmt(self, f)
            }
        }
    };
}

hex_bytes! {
    /// A SHA-256 hash.
    Hash, 32
}
hex_bytes! {
    /// The random bytes that keep a withheld text from being guessed.
    Salt, 32
}
hex_bytes! {
    /// An Ed25519 public key as it was written, which may be no point of the curve.
    PublicKey, 32
}
hex_bytes! {
    /// An Ed25519 signature.
    Signature, 64
}

impl Hash {
    /// The hash of `parts`, joined.
    pub fn of(parts: &[&[u8]]) -> Self {
        Self::of_pieces(parts.iter().copied())
    }

    pub(super) fn of_pieces<'p>(pieces: impl Iterator<Item = &'p [u8]>) -> Self {
        let hasher = pieces.fold(Sha256::new(), Digest::chain_update);
        Self(hasher.finalize().into())
    }
}

/// A value as the log's hashed texts spell it: in quotes, or `null`.
pub struct Nullable<T>(pub Option<T>);

impl<T: Display> Display for Nullable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(value) => write!(f, "\"{value}\""),
            None => f.write_str("null"),
        }
    }
}

/// A public key that is ready to check signatures.
#[derive(Clone, Copy, Debug)]
pub struct Signer(VerifyingKey);

impl Signer {
    /// None if `key` is no point of the curve.
    pub fn new(key: PublicKey) -> Option<Self> {
        VerifyingKey::from_bytes(&key.0).ok().map(Self)
    }

    pub fn key(&self) -> PublicKey {
        PublicKey(self.0.to_bytes())
    }

    /// Strict verification refuses the weak keys and reshaped signatures that plain Ed25519 allows.
    pub fn signed(&self, message: &[u8], signature: &Signature) -> bool {
        self.0.verify_strict(message, &signature.0.into()).is_ok()
    }

    /// Whether `signature` is of `hash` together with the Unix time `seconds`.
    pub fn signed_at(&self, hash: Hash, seconds: i64, signature: &Signature) -> bool {
        let message = Hash::of(&[&hash.0, &seconds.to_le_bytes()]);
        self.signed(&message.0, signature)
    }
}

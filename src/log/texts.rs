//! An amendment's free texts. The log signs only a salted hash of each, called a commitment, so
//! that a text can be withheld later without breaking the chain.

use super::crypto::{Hash, Salt};
use super::strict::{StrictObject, closed};
use crate::diagnostic::{Code, Fault, Result};
use crate::json::Reader;

/// The texts that an amendment can have. The last is optional.
pub const TEXT_NAMES: [&str; 3] = ["basis", "note", "rationale"];

/// A hash for each of [`TEXT_NAMES`] that has one.
pub type TextHashes = [Option<Hash>; 3];

/// What became of a text that an amendment committed to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextStatus {
    /// It stands beside the link.
    Present,
    /// It does not, which is lawful.
    Withheld,
}

/// Reads the commitments of an amendment. Version 1 has none, as it signs the texts themselves.
pub fn read_commitments(object: &mut StrictObject, version: u32) -> Result<TextHashes> {
    let text = |reader: &mut Reader| match version {
        1 => reader.text().map(|_| None),
        _ => closed(reader, |object| {
            object.required("commitment", Hash::read).map(Some)
        }),
    };
    let [basis, note, rationale] = TEXT_NAMES;
    Ok([
        object.required(basis, text)?,
        object.required(note, text)?,
        object.optional(rationale, text)?.flatten(),
    ])
}

/// The salted hashes of the texts that stand beside a link.
#[derive(Debug, Default)]
pub struct Openings(TextHashes);

impl Openings {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let opening = |reader: &mut Reader| {
            closed(reader, |object| {
                let salt = object.required("salt", Salt::read)?;
                let text = object.required("text", Reader::string)?;
                Ok(Hash::of(&[&salt.0, text.as_bytes()]))
            })
        };
        closed(reader, |object| {
            // Later releases keep revised texts here, in a form that they have not published.
            object.take("revised");
            let [basis, note, rationale] = TEXT_NAMES.map(|name| object.optional(name, opening));
            Ok(Self([basis?, note?, rationale?]))
        })
    }

    /// Checks that each text is the one committed to, and tells which were withheld.
    pub fn check(&self, commitments: &TextHashes) -> Result<[Option<TextStatus>; 3]> {
        let status = |index: usize| {
            let message = match (commitments[index], self.0[index]) {
                (None, None) => return Ok(None),
                (Some(_), None) => return Ok(Some(TextStatus::Withheld)),
                (signed, found) if signed == found => return Ok(Some(TextStatus::Present)),
                (Some(_), Some(_)) => "the text is not the one that the amendment committed to",
                (None, Some(_)) => "the entry committed to no such text, so nobody signed it",
            };
            let path = format_args!("/texts/{}", TEXT_NAMES[index]);
            Err(Box::new(Fault::new(Code::TEXT_MISMATCH, path, message)))
        };
        Ok([status(0)?, status(1)?, status(2)?])
    }
}

//! The shape of the updates that amend an obligation. They have no effect on verification.

use chrono::NaiveDate;

use super::id::EntryId;
use super::strict::{StrictObject, closed, expected, integer, one_of};
use crate::diagnostic::Result;
use crate::json::Reader;
use crate::schema::parse_uuid;

/// The parts of an obligation that no revision may change.
pub const FIXED_KEYS: [&str; 5] = ["until", "owed_by", "kind", "source", "agora_obligation"];

/// The keys that an object must have, each with a check of its value.
type Shape = &'static [(&'static str, fn(&mut Reader) -> Result<()>)];

const EVIDENCE: [(&str, Shape); 4] = [
    ("governance", &[("id", id)]),
    ("pull_request", &[("repo", string), ("number", number)]),
    ("commit", &[("repo", string), ("sha", string)]),
    ("deploy", &[("date", date), ("note", string)]),
];

const DEADLINES: [(&str, Shape); 4] = [
    ("next_sitting", &[]),
    ("sitting", &[("event", uuid)]),
    ("date", &[("date", date)]),
    ("after_decision", &[("decision", id)]),
];

/// Checks the `update` of an amendment of the given `kind`.
pub fn check_update(reader: &mut Reader, kind: &str) -> Result<()> {
    let mut object = StrictObject::read(reader)?;
    object.required("kind", |value| one_of(value, &[(kind, ())]))?;
    match kind {
        "planned" => object.required("plan", uuid),
        "discharged" => object.required("evidence", |evidence| {
            check_tagged(&mut StrictObject::read(evidence)?, "kind", &EVIDENCE).map(drop)
        }),
        "rescheduled" => object.optional("until", deadline).map(drop),
        _ => Ok(()),
    }
}

/// Checks an object whose `tag` names one of `shapes`, and gives that shape.
fn check_tagged(object: &mut StrictObject, tag: &str, shapes: &[(&str, Shape)]) -> Result<Shape> {
    let shape = object.required(tag, |value| one_of(value, shapes))?;
    for &(key, check) in shape {
        object.required(key, check)?;
    }
    Ok(shape)
}

/// A deadline that has a value may have no other keys.
fn deadline(reader: &mut Reader) -> Result<()> {
    let check = |object: &mut StrictObject| check_tagged(object, "when", &DEADLINES);
    match check(&mut StrictObject::read(&mut reader.clone())?)? {
        [] => reader.skip(),
        _ => closed(reader, check).map(drop),
    }
}

fn string(reader: &mut Reader) -> Result<()> {
    reader.text().map(drop)
}

fn number(reader: &mut Reader) -> Result<()> {
    integer::<u64>(reader).map(drop)
}

fn id(reader: &mut Reader) -> Result<()> {
    EntryId::read(reader).map(drop)
}

fn uuid(reader: &mut Reader) -> Result<()> {
    parse_uuid(&reader.string()?).map(drop)
}

fn date(reader: &mut Reader) -> Result<()> {
    let text = reader.string()?;
    let date = text.parse::<NaiveDate>();
    date.map(drop)
        .map_err(|_| expected("a date such as 2026-11-02", &text))
}

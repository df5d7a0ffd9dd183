//! Hashes by which a value is known to repeat one that was read.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;

use crate::diagnostic::Result;
use crate::json::{Cursor, Kind};

#[inline]
pub(super) fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// A hash of the next value, whatever its white space, its escapes and the order of its keys.
pub(super) fn fingerprint<C: Cursor>(value: &mut C) -> Result<u64> {
    let (kind, mut all) = (value.json_kind()?, 0_u64);
    match kind {
        Some(Kind::Object) => value.object(|member, key| {
            fingerprint(member).map(|member| all = all.wrapping_add(hash((key, member))))
        })?,
        Some(Kind::Array) => {
            value.array(|item| fingerprint(item).map(|item| all = hash((all, item))))?
        }
        Some(Kind::String) => all = hash(value.with_str(|text| hash(text))?),
        Some(Kind::Number) => all = hash(value.float()?.map(f64::to_bits)),
        _ => all = hash(value.flag()?),
    }
    Ok(hash((kind.map(Kind::name), all)))
}

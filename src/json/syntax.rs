//! The faults of text that is not JSON, in words that name the likely cause.

use std::fmt::Display;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType};

use super::MAX_DEPTH;
use crate::diagnostic::{Code, Fault, Result};

const NUL_BYTES: &str = "NUL bytes, as when UTF-16 is appended to UTF-8 or has no byte-order mark,";
const LONE_SURROGATE: &str = "a lone surrogate, which is half of a character,";

/// Checks that `bytes` are UTF-8.
pub fn utf8(bytes: &[u8]) -> Result<&str> {
    simdutf8::basic::from_utf8(bytes).map_err(|_| {
        let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let cause = match bytes[valid.len()..] {
            [0xed, 0xa0..=0xbf, ..] => LONE_SURROGATE,
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "a UTF-16 byte-order mark within UTF-8",
            _ if valid.contains('\0') => NUL_BYTES,
            _ => "not UTF-8",
        };
        bad_json(cause, valid.len())
    })
}

/// The fault for what the parser refused, after it started at `start` of `json`.
#[cold]
pub(super) fn refused(error: JiterError, json: &str, start: usize) -> Box<Fault> {
    use JsonErrorType::{LoneLeadingSurrogateInHexEscape, UnexpectedEndOfHexEscape};
    let offset = start + error.index;
    match error.error_type {
        _ if json.as_bytes().get(offset) == Some(&0) => bad_json(NUL_BYTES, offset),
        JiterErrorType::JsonError(LoneLeadingSurrogateInHexEscape | UnexpectedEndOfHexEscape) => {
            bad_json(LONE_SURROGATE, offset)
        }
        cause => bad_json(cause, offset),
    }
}

/// The fault for `json` if no value starts at `offset`.
#[cold]
pub(super) fn no_value(json: &str, offset: usize) -> Box<Fault> {
    let rest = &json.as_bytes()[offset..];
    if let Err(ended) = Jiter::new(rest).peek() {
        return refused(ended, json, offset);
    }
    let cause = match rest {
        [0, ..] => NUL_BYTES,
        _ if rest.starts_with(b"NaN") || rest.starts_with(b"Infinity") => {
            "NaN and Infinity are not JSON"
        }
        _ => "expected a JSON value",
    };
    bad_json(cause, offset)
}

/// The fault for nesting past the limit, at `offset` if it is in JSON text.
#[cold]
pub(super) fn too_deep(offset: Option<usize>) -> Box<Fault> {
    let message = format_args!("nested more than {MAX_DEPTH} levels deep");
    let fault = Fault::new(Code::TOO_DEEP, "", message);
    Box::new(Fault { offset, ..fault })
}

#[cold]
fn bad_json(cause: impl Display, offset: usize) -> Box<Fault> {
    let (offset, fault) = (Some(offset), Fault::new(Code::JSON_SYNTAX, "", cause));
    Box::new(Fault { offset, ..fault })
}

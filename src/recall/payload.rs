//! The JSON object in a model's output, whatever surrounds it.

use memchr::{memchr2, memmem};

use crate::json::Reader;

const THINK_OPEN: &str = "<think>";
const THINK_CLOSE: &str = "</think>";

/// The first JSON object in `text` that is no draft and no part of another, in linear time.
///
/// An object that is broken is passed over whole. One that is cut off ends the search, since all
/// that follows may be its inside.
pub fn json_payload(text: &str) -> Option<&str> {
    let mut rest = text;
    // Some chat templates open the thinking themselves, so that only its end is in the output.
    // Until a tag settles that, the first object may still turn out to be a draft.
    let mut may_be_draft = memmem::find(text.as_bytes(), THINK_CLOSE.as_bytes()).is_some();
    let mut first = None;
    while let Some(at) = memchr2(b'{', b'<', rest.as_bytes()) {
        rest = &rest[at..];
        if let Some(thinking) = rest.strip_prefix(THINK_OPEN) {
            if first.is_some() {
                break;
            }
            (rest, may_be_draft) = (thinking.split_once(THINK_CLOSE)?.1, false);
        } else if let Some(after) = rest.strip_prefix(THINK_CLOSE) {
            (rest, first, may_be_draft) = (after, None, false);
        } else if !opens_object(rest) {
            rest = &rest[1..];
        } else if let Ok(object) = Reader::new(rest).raw() {
            if !may_be_draft {
                return Some(object);
            }
            first = first.or(Some(object));
            rest = &rest[object.len()..];
        } else if let Some(length) = braced_length(rest) {
            rest = &rest[length..];
        } else {
            break;
        }
    }
    first
}

/// Whether `text` starts as an object does, rather than as prose in braces: with `{}`, or with a
/// quoted key and a colon, or with as much of that as there is before the text ends.
/// A key without quotes must be followed by more than prose would have.
fn opens_object(text: &str) -> bool {
    let Some(inside) = text.strip_prefix('{').map(str::trim_ascii_start) else {
        return false;
    };
    match inside.as_bytes() {
        [b'}', ..] => true,
        [b'"' | b'\'', ..] => quoted_length(inside.as_bytes()).is_none_or(|key| {
            let after = inside[key..].trim_ascii_start();
            after.is_empty() || after.starts_with(':')
        }),
        // In "a lone { first: {…}" the brace is a word of the sentence.
        _ => !text.starts_with("{ ") && starts_with_bare_member(inside),
    }
}

/// Whether `text` starts with a word and a colon, and then a container, or a scalar and a comma.
fn starts_with_bare_member(text: &str) -> bool {
    let after_key = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    let value = after_key.trim_ascii_start().strip_prefix(':');
    let Some(value) = value.filter(|_| after_key.len() < text.len()) else {
        return false;
    };
    let value = value.trim_ascii_start();
    let length = match value.as_bytes() {
        [b'{' | b'[', ..] => return true,
        [b'"' | b'\'', ..] => quoted_length(value.as_bytes()),
        _ => Reader::new(value).raw().ok().map(str::len),
    };
    length.is_some_and(|length| value[length..].trim_ascii_start().starts_with(','))
}

/// The length of the quoted string that `bytes` start with, if it is closed.
fn quoted_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr2(bytes[0], b'\\', bytes.get(at..)?)?;
        if bytes[at] != b'\\' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// The length up to the brace that closes the one `text` starts with, if one does.
fn braced_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let (mut at, mut depth) = (0, 0_usize);
    loop {
        at += memchr::memchr3(b'{', b'}', b'"', &bytes[at..])?;
        match bytes[at] {
            b'"' => at += quoted_length(&bytes[at..])?,
            b'{' => (at, depth) = (at + 1, depth + 1),
            _ if depth == 1 => return Some(at + 1),
            _ => (at, depth) = (at + 1, depth - 1),
        }
    }
}

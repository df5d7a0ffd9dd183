//! The steps that nearly all JSON takes.
//!
//! Each gives the offset after its step, or None to leave the step to the parser.

use std::ops::Range;

use super::strings::glance;

/// The offset of the first byte from `at` on that is no white space.
#[inline(always)]
pub fn past_blanks(json: &[u8], at: usize) -> usize {
    let is_no_blank = |at| json.get(at).is_some_and(|&byte: &u8| byte > b' ');
    match at {
        _ if is_no_blank(at) => at,
        _ if is_no_blank(at + 1) && json[at] == b' ' => at + 1,
        _ => past_lines(json, at),
    }
}

#[inline(never)]
fn past_lines(json: &[u8], mut at: usize) -> usize {
    const SPACES: u128 = u128::from_ne_bytes([b' '; 16]);
    while matches!(json.get(at), Some(b' ' | b'\t' | b'\r' | b'\n')) {
        at += 1;
        if let Some(&indent) = json[at..].first_chunk() {
            at += (u128::from_le_bytes(indent) ^ SPACES).trailing_zeros() as usize / 8;
        }
    }
    at
}

/// Past `before_key`, which is `{` or `,`, to the opening quote of a key.
#[inline(always)]
fn key_start(json: &[u8], at: usize, before_key: u8) -> Option<usize> {
    (json.get(at) == Some(&before_key)).then(|| past_blanks(json, at + 1))
}

/// Past `before_key`, `key` in quotes, and a colon, to the value.
#[inline(always)]
pub fn expected_key(json: &[u8], at: usize, before_key: u8, key: &str) -> Option<usize> {
    let start = key_start(json, at, before_key)?;
    let end = start + key.len() + 3;
    match json.get(start..end)? {
        [b'"', spelled @ .., b'"', b':'] if spelled == key.as_bytes() => {
            Some(past_blanks(json, end))
        }
        _ => None,
    }
}

/// Past `before_key`, a short key without escapes, and a colon. Also gives the key with its quotes.
#[inline(always)]
pub fn short_key(json: &[u8], at: usize, before_key: u8) -> Option<(Range<usize>, usize)> {
    let start = key_start(json, at, before_key)?;
    let end = start + 2 + glance(json.get(start..)?.strip_prefix(b"\"")?)?;
    (json.get(end) == Some(&b':')).then(|| (start..end, past_blanks(json, end + 1)))
}

/// Past a number of at most nine digits, without a sign, fraction or exponent. Also gives it.
#[inline(always)]
pub fn small_integer(json: &[u8], at: usize) -> Option<(u32, usize)> {
    let mut integer = 0;
    for (digits, &byte) in json.get(at..)?.iter().enumerate() {
        match byte {
            b'0'..=b'9' if digits < 9 && (digits == 0 || integer > 0) => {
                integer = 10 * integer + u32::from(byte - b'0');
            }
            b',' | b'}' | b']' | b'\n' if digits > 0 => return Some((integer, at + digits)),
            _ => break,
        }
    }
    None
}

/// Past the `}` after a member.
#[inline(always)]
pub fn object_end(json: &[u8], at: usize) -> Option<usize> {
    let at = past_blanks(json, at);
    (json.get(at) == Some(&b'}')).then_some(at + 1)
}

/// Reads an object whose keys mostly come in a known order. `$value` is the reader at a value.
///
/// Each key is first looked for in its turn, which takes one comparison. Whatever is left then
/// goes through a `match`, in which `$other` is any key that is not listed.
macro_rules! members {
    ($reader:expr, |$value:ident| { $($key:expr => $read:expr,)* } else |$other:pat_param| $rest:expr) => {
        'object: {
            let mut object = $reader.open_object()?;
            $($reader.member_if(&mut object, $key, #[inline(always)] |$value| $read)?;)*
            if $reader.ends(&object) {
                break 'object Ok(());
            }
            $reader.other_members(object, #[inline(never)] |$value, key| match key {
                $(_ if key == $key => $read,)*
                $other => $rest,
            })
        }
    };
}
pub(crate) use members;

//! The steps that nearly all JSON takes.
//!
//! Each gives the offset after its step, or None to leave the step to the parser.

use std::ops::Range;

use super::strings::{ascii_start, glance};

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
    while matches!(json.get(at), Some(b' ' | b'\t' | b'\r' | b'\n')) {
        at += 1;
        if let Some(indent) = json[at..].first_chunk::<16>() {
            // Indents recur, so the processor foresees these branches and need not wait for them.
            at += indent.iter().position(|&byte| byte != b' ').unwrap_or(16);
        }
    }
    at
}

/// Past `sign`, which is a bracket or a comma, and any white space after it.
#[inline(always)]
fn past_sign(json: &[u8], at: usize, sign: u8) -> Option<usize> {
    (json.get(at) == Some(&sign)).then(|| past_blanks(json, at + 1))
}

/// Past `spelling`.
#[inline(always)]
pub fn literal(json: &[u8], at: usize, spelling: &str) -> Option<usize> {
    let end = at + spelling.len();
    (json.get(at..end)? == spelling.as_bytes()).then_some(end)
}

/// Past `before_key`, and a key that with its quotes and its colon is `spelled` so, to the value.
#[inline(always)]
pub fn expected_key(json: &[u8], at: usize, before_key: u8, spelled: &str) -> Option<usize> {
    let end = literal(json, past_sign(json, at, before_key)?, spelled)?;
    Some(past_blanks(json, end))
}

/// Past `before_key`, an ASCII key of up to 16 bytes without escapes, and a colon. Also gives the key.
#[inline(always)]
pub fn short_key(json: &[u8], at: usize, before_key: u8) -> Option<(&str, usize)> {
    let (start, near) = match json.get(at..)?.first_chunk::<21>()? {
        [sign, b'"', near @ ..] if *sign == before_key => (at + 2, near),
        _ => {
            let quote = past_sign(json, at, before_key)?;
            match json.get(quote..)?.first_chunk::<20>()? {
                [b'"', near @ ..] => (quote + 1, near),
                _ => return None,
            }
        }
    };
    let key = ascii_start(near.first_chunk()?);
    let end = start + key.len() + 2;
    match *near[key.len()..].first_chunk()? {
        [b'"', b':', b'!'..=u8::MAX] => Some((key, end)),
        [b'"', b':', _] => Some((key, past_blanks(json, end))),
        _ => None,
    }
}

/// Past `before_key`, any other key that [`glance`] can measure, and a colon. Also tells where the
/// key stands.
#[inline(always)]
pub fn plain_key(json: &[u8], at: usize, before_key: u8) -> Option<(Range<usize>, usize)> {
    let start = past_sign(json, at, before_key)?;
    json.get(start).filter(|&&first| first == b'"')?;
    let end = start + 2 + glance(json, start + 1)?;
    (json.get(end) == Some(&b':')).then(|| (start + 1..end - 1, past_blanks(json, end + 1)))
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

/// Past `before_item`, which is `[` or `,`, to an item that is a string or an object.
#[inline(always)]
pub fn item(json: &[u8], at: usize, before_item: u8) -> Option<usize> {
    past_sign(json, at, before_item).filter(|&at| matches!(json.get(at), Some(b'{' | b'"')))
}

/// A few words as JSON strings, each as a number with the mask of its bytes, and its length.
pub struct Words<const N: usize>([(u128, u128, usize); N]);

impl<const N: usize> Words<N> {
    /// The words must need no escapes. One of over 14 bytes is never met.
    pub const fn new(words: [&str; N]) -> Self {
        let (mut tokens, mut index) = ([(1, 0, 0); N], 0);
        while index < N {
            let (word, mut token) = (words[index].as_bytes(), [b'"'; 16]);
            if word.len() + 2 <= token.len() {
                token
                    .split_at_mut(1)
                    .1
                    .split_at_mut(word.len())
                    .0
                    .copy_from_slice(word);
                let mask = u128::MAX >> (8 * (token.len() - word.len() - 2));
                tokens[index] = (u128::from_le_bytes(token) & mask, mask, word.len() + 2);
            }
            index += 1;
        }
        Self(tokens)
    }
}

/// Past a string that is one of `words`. Also gives its index. Words come in no foreseeable
/// order, so their first eight bytes pick one without a branch.
#[inline(always)]
pub fn word<const N: usize>(json: &[u8], at: usize, words: &Words<N>) -> Option<(usize, usize)> {
    let found = u128::from_le_bytes(*json.get(at..)?.first_chunk()?);
    let mut index = 0;
    for (nth, &(token, mask, _)) in words.0.iter().enumerate() {
        let starts_so = (found & mask) as u64 == token as u64;
        index = std::hint::select_unpredictable(starts_so, nth, index);
    }
    let (token, mask, length) = words.0[index];
    (found & mask == token).then_some((index, at + length))
}

/// Past the `closer` after an item or a member.
#[inline(always)]
pub fn end(json: &[u8], at: usize, closer: u8) -> Option<usize> {
    let at = past_blanks(json, at);
    (json.get(at) == Some(&closer)).then_some(at + 1)
}

/// Reads an object whose keys mostly come in a known order. `$value` is the reader at a value.
///
/// Each key is first looked for in its turn, which takes one comparison. Whatever is left then
/// goes through a `match`, in which `$other` is any key that is not listed.
macro_rules! members {
    ($reader:expr, |$value:ident| { $($key:expr => $read:expr,)* } else |$other:pat_param| $rest:expr) => {
        'object: {
            let mut object = $reader.open_object()?;
            $(
                let key = ($key, concat!('"', $key, "\":"));
                $reader.member_if(&mut object, key, #[inline(always)] |$value| $read)?;
            )*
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

//! How the ids of memory elements are spelled.

use std::borrow::Cow;
use std::sync::LazyLock;

use fearless_simd::Level;
use memchr::memmem::Finder;

use crate::json::strings::unescape;

/// The kinds of element that are memories. Evidence and activities only say where one came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntityKind {
    /// `C-7`
    Concept,
    /// `P-7`
    Proposition,
    /// `A-7`
    Assertion,
}

impl EntityKind {
    /// The kind that `id` names, if it is a tag, a hyphen and ASCII digits.
    #[inline]
    pub fn of(id: &str) -> Option<Self> {
        let [tag, b'-', digits @ ..] = id.as_bytes() else {
            return None;
        };
        let kind = match tag {
            b'C' => Self::Concept,
            b'P' => Self::Proposition,
            b'A' => Self::Assertion,
            _ => return None,
        };
        (!digits.is_empty() && digits.iter().all(u8::is_ascii_digit)).then_some(kind)
    }
}

/// Whether an engine could have issued `id`: one of five tags and a u64 in its only spelling.
#[inline]
pub fn is_element_id(id: &str) -> bool {
    match id.as_bytes() {
        [b'C' | b'P' | b'A' | b'E' | b'X', b'-', digits @ ..] => {
            matches!(digits, [b'0'] | [b'1'..=b'9', ..]) && id[2..].parse::<u64>().is_ok()
        }
        _ => false,
    }
}

/// Whether `id` is that of a concept or a proposition in KIP 1.x, such as `C:7` or `P:7:knows`.
pub fn is_version_1_id(id: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match id.split_at_checked(2) {
        Some(("C:", number)) => is_number(number),
        Some(("P:", rest)) => rest.split(':').next().is_some_and(is_number),
        _ => false,
    }
}

/// Whether JSON text may hold an id of either version. It is quick, and errs towards yes.
pub fn may_name_id(json: &str) -> bool {
    // Without branches, so that it compiles to vector instructions.
    let bytes = json.as_bytes();
    let after = |count| bytes.get(count..).unwrap_or_default();
    let triples = bytes.iter().zip(after(1)).zip(after(2));
    let has_plain_id = triples.fold(false, |any, ((&tag, &joint), &digit)| {
        let is_tag = (tag == b'C') | (tag == b'P') | (tag == b'A');
        any | (is_tag & ((joint == b'-') | (joint == b':')) & digit.is_ascii_digit())
    });
    has_plain_id || escapes_word(json)
}

/// Whether JSON may spell a character of a word as an escape. It is free to, but hardly any does.
fn escapes_word(json: &str) -> bool {
    static OPENING: LazyLock<Finder> = LazyLock::new(|| Finder::new("u00"));
    let byte_after = |at: usize| u8::from_str_radix(json.get(at + 3..at + 5)?, 16).ok();
    let mut escaped = OPENING.find_iter(json.as_bytes()).filter_map(byte_after);
    escaped.any(|byte| byte.is_ascii_alphanumeric() || b"-_:".contains(&byte))
}

/// Whether text that is not read as JSON spells out elements, beliefs or an envelope.
pub fn spells_elements(text: &str) -> bool {
    #[rustfmt::skip]
    const KEYS: [&str; 7] = [
        "_system", "schema_ref", "predicate_ref", "asserted_by", "proposition_id", "\"kip\"", "'kip'",
    ];
    text.contains(['{', '}']) && KEYS.iter().any(|key| text.contains(key))
}

/// What follows the last `/` of a symbol's reference.
#[inline]
pub fn local_symbol_name(reference: &str) -> &str {
    let slash = reference.bytes().rposition(|byte| byte == b'/');
    slash.map_or(reference, |at| &reference[at + 1..])
}

/// The entity ids that stand in `text` as whole words.
///
/// Only ASCII extends a word, since Chinese and Japanese put no space around an id. A hyphen
/// extends it too where more of a word follows, as in the part numbers `RX-C-12` and `C-12-b`.
pub fn named_ids(text: &str) -> impl Iterator<Item = &str> {
    ids_between(text, |before| !word_goes_on(before.iter().rev()))
}

/// The same in JSON as it is spelled, where a word may also start after an escape.
pub fn named_ids_in_json(json: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let (spelled, text) = match escapes_word(json) {
        true => ("", unescape(Level::new(), json)),
        false => (json, String::new()),
    };
    let starts_word = |before: &[u8]| {
        let ([word @ .., b'-' | b'_'] | word) = before;
        matches!(word, [.., b'\\', _] | [.., b'\\', b'u', _, _, _, _])
            || !word_goes_on(before.iter().rev())
    };
    let in_text = Vec::from_iter(ids_between(&text, starts_word).map(|id| id.to_owned().into()));
    ids_between(spelled, starts_word)
        .map(Cow::Borrowed)
        .chain(in_text)
}

#[inline]
fn ids_between(text: &str, starts_word: impl Fn(&[u8]) -> bool) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'-', bytes).filter_map(move |hyphen| {
        let start = hyphen
            .checked_sub(1)
            .filter(|&start| matches!(bytes[start], b'C' | b'P' | b'A'))?;
        let digits = bytes[hyphen + 1..]
            .iter()
            .take_while(|b| b.is_ascii_digit());
        let end = hyphen + 1 + digits.count();
        let is_word = starts_word(&bytes[..start]) && !word_goes_on(bytes[end..].iter());
        (is_word && end > hyphen + 1).then(|| &text[start..end])
    })
}

fn word_goes_on<'b>(mut beyond: impl Iterator<Item = &'b u8>) -> bool {
    match beyond.next() {
        Some(b'-' | b'_') => beyond.next().is_some_and(u8::is_ascii_alphanumeric),
        next => next.is_some_and(u8::is_ascii_alphanumeric),
    }
}

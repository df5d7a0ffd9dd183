//! Half a surrogate pair, which JavaScript writes when it cuts a string inside an emoji.

use memchr::memchr;

use crate::diagnostic::Result;
use crate::json::Reader;

const ESCAPE_BYTES: usize = r"\ud83d".len();

/// `json` with U+FFFD for each lone surrogate, if it has any. Every offset stays the same.
pub fn mend_surrogates(json: &str) -> Option<String> {
    let unit = |at: usize| {
        let digits = json.get(at..at + ESCAPE_BYTES)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let (mut mended, mut at) = (String::new(), 0);
    while let Some(found) = json
        .as_bytes()
        .get(at..)
        .and_then(|rest| memchr(b'\\', rest))
    {
        at += found;
        at += match unit(at) {
            Some(0xd800..0xdc00) if matches!(unit(at + ESCAPE_BYTES), Some(0xdc00..0xe000)) => {
                2 * ESCAPE_BYTES
            }
            Some(0xd800..0xe000) => {
                mended.extend([&json[mended.len()..at], r"\ufffd"]);
                ESCAPE_BYTES
            }
            _ => 2,
        };
    }
    let rest = &json[mended.len()..];
    (!mended.is_empty()).then(|| mended + rest)
}

/// Reads all of `text` with `read`, and says whether it is JSON. If only lone surrogates keep it
/// from that, they are mended in place.
pub(super) fn read_if_json<S: std::ops::Deref<Target = str> + From<String>>(
    text: &mut S,
    mut read: impl FnMut(&mut Reader) -> Result<()>,
) -> bool {
    let first = text.trim_ascii_start().as_bytes().first();
    if !first.is_some_and(|first| first.is_ascii_digit() || b"{[\"-tfn".contains(first)) {
        return false;
    }
    let mut is_json = |text: &str| {
        let mut reader = Reader::new(text);
        read(&mut reader).is_ok() && reader.finish().is_ok()
    };
    is_json(text)
        || mend_surrogates(text)
            .filter(|mended| is_json(mended))
            .map(|mended| *text = mended.into())
            .is_some()
}

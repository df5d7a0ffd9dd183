//! Line breaks other than LF. A batch quotes after LF alone, so text after one of these
//! stands outside its question's quote.

use std::borrow::Cow;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::json::strings::{BLOCK, load};

/// What follows an unquoted line break, least harmful first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Escapee {
    /// Ordinary text.
    Text,
    /// `#` or `>`, which can pass for a seat's heading or a question.
    Markup,
}

fn is_unquoted_break(c: char) -> bool {
    matches!(c, '\x0b'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// False only if `text` has no such break. Far quicker than looking for one.
pub fn may_have_unquoted_break(text: &str) -> bool {
    may_break::<false>(text.as_bytes())
}

/// The same, for the text of a JSON string that still has its escapes.
pub fn may_spell_unquoted_break(spelling: &str) -> bool {
    may_break::<true>(spelling.as_bytes())
}

#[inline(always)]
fn may_break<const ESCAPED: bool>(text: &[u8]) -> bool {
    dispatch!(Level::new(), simd => {
        let mut suspects = 0;
        // The blocks overlap, so that any four neighbours stand in one of them.
        for at in (0..text.len()).step_by(BLOCK - 3) {
            let bytes = load(simd, text, at);
            macro_rules! is {
                ($byte:expr) => {
                    bytes.simd_eq($byte).to_bitmask()
                };
            }
            // The last two bytes of U+0085, and of U+2028 or U+2029.
            suspects |= (is!(0xc2) << 1) & is!(0x85);
            suspects |= (is!(0x80) << 1) & (bytes | 1).simd_eq(0xa9).to_bitmask();
            suspects |= match ESCAPED {
                // `\r`, `\f`, and a `\u` that starts as those of the controls or of U+202X do.
                true => {
                    let third = (bytes | 1).simd_eq(b'1').to_bitmask() | is!(b'8');
                    let control = (is!(b'0') >> 1) & (is!(b'0') >> 2) & (third >> 3);
                    let separator = (is!(b'2') >> 1) & (is!(b'0') >> 2) & (is!(b'2') >> 3);
                    ((is!(b'\\') << 1) & (is!(b'r') | is!(b'f'))) | (is!(b'u') & (control | separator))
                }
                false => (bytes - 0x0b).simd_le(0x1e - 0x0b).to_bitmask(),
            };
        }
        suspects != 0
    })
}

/// The worst that gets out of the quote when `question` is put in a batch.
pub fn escapee(question: &str) -> Option<Escapee> {
    let after_breaks = question.split(is_unquoted_break).skip(1);
    after_breaks.filter_map(escapee_of).max()
}

/// What `text` passes for when it starts a line outside its quote.
pub fn escapee_of(text: &str) -> Option<Escapee> {
    match text.trim_start_matches([' ', '\t']).as_bytes().first()? {
        b'\n' => None,
        b'#' | b'>' => Some(Escapee::Markup),
        _ => Some(Escapee::Text),
    }
}

/// Turns CRLF and every other line break into LF.
pub fn normalize(text: &str) -> Cow<'_, str> {
    if !may_have_unquoted_break(text) {
        return text.into();
    }
    let text = text.replace("\r\n", "\n");
    text.replace(is_unquoted_break, "\n").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_test_misses_no_break() {
        for c in ('\0'..='\u{3000}').filter(|&c| is_unquoted_break(c)) {
            for (before, after) in (0..70).flat_map(|n| [(n, 0), (n, 1), (n, 40)]) {
                let padded = |c: &str| "a".repeat(before) + c + &"a".repeat(after);
                let (plain, escaped) = (padded(&c.to_string()), format!("\\u{:04x}", c as u32));
                assert!(may_have_unquoted_break(&plain), "{plain:?}");
                assert!(may_spell_unquoted_break(&padded(&escaped)));
                assert!(c.is_ascii() || may_spell_unquoted_break(&plain));
            }
        }
    }

    #[test]
    fn only_text_after_a_break_gets_out() {
        assert_eq!(escapee("a\r\n# b\r \t\nc\u{2028}"), None);
        assert_eq!(escapee("a\x0cb"), Some(Escapee::Text));
        assert_eq!(escapee("a\x0cb\r\r \t> 9."), Some(Escapee::Markup));
        assert_eq!(normalize("a\r\n\rb\u{85}"), "a\n\nb\n");
    }
}

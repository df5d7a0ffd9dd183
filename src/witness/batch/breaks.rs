//! Line breaks other than LF. A batch quotes after LF alone, so text after one of these
//! stands outside its question's quote.

use std::borrow::Cow;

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

/// False only if `text` has no such break, whether or not it still has its JSON escapes.
///
/// It has no branches, so that it compiles to vector instructions.
pub fn may_have_unquoted_break(text: &str) -> bool {
    let control = |byte: u8| (byte.wrapping_sub(0x0b) < 3) | (byte.wrapping_sub(0x1c) < 3);
    let text = text.as_bytes();
    let Some((&first, later)) = text.split_first() else {
        return false;
    };
    let found = text.iter().zip(later).fold(0, |found, (&before, &byte)| {
        let unicode = (before == 0xc2) & (byte == 0x85) | (before == 0x80) & (byte | 1 == 0xa9);
        let escaped = (before == b'\\') & ((byte == b'r') | (byte == b'f') | (byte == b'u'));
        found | u8::from(control(byte) | unicode | escaped)
    });
    control(first) || found != 0
}

/// The worst that gets out of the quote when `question` is put in a batch.
pub fn escapee(question: &str) -> Option<Escapee> {
    let after_breaks = question.split(is_unquoted_break).skip(1);
    let escapees = after_breaks.filter_map(|rest| {
        match rest.trim_start_matches([' ', '\t']).as_bytes().first()? {
            b'\n' => None,
            b'#' | b'>' => Some(Escapee::Markup),
            _ => Some(Escapee::Text),
        }
    });
    escapees.max()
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
            for text in [
                format!("{c}"),
                format!("a{c}"),
                format!("\\u{:04x}", c as u32),
            ] {
                assert!(may_have_unquoted_break(&text), "{text:?}");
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

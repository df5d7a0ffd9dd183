//! Line breaks other than LF. A batch quotes after LF alone, so text after one of these
//! stands outside its question's quote.

use std::borrow::Cow;

use multiversion::multiversion;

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
#[multiversion(targets("x86_64+avx2"))]
pub fn may_have_unquoted_break(text: &str) -> bool {
    let control = |byte: u8| byte.wrapping_sub(0x0b) <= 0x1e - 0x0b;
    text.bytes().next().is_some_and(control)
        || any_pair(text, |before, byte| {
            control(byte) | ends_wide_break(before, byte)
        })
}

/// The same, for the text of a JSON string that still has its escapes.
#[multiversion(targets("x86_64+avx2"))]
pub fn may_spell_unquoted_break(spelling: &str) -> bool {
    any_pair(spelling, |before, byte| {
        (before == b'\\') & (byte != b'n') & (byte != b'"') | ends_wide_break(before, byte)
    })
}

/// Whether these may be the last two bytes of U+0085, U+2028 or U+2029.
#[inline]
fn ends_wide_break(before: u8, byte: u8) -> bool {
    (before == 0xc2) & (byte == 0x85) | (before == 0x80) & (byte | 1 == 0xa9)
}

/// Whether any two neighbouring bytes pass `test`, in steps that compile to vector instructions.
#[inline(always)]
fn any_pair(text: &str, test: impl Fn(u8, u8) -> bool) -> bool {
    const STEP: usize = 32;
    let text = text.as_bytes();
    let Some(last) = text.len().checked_sub(STEP + 1) else {
        return text.windows(2).any(|pair| test(pair[0], pair[1]));
    };
    let mut found = [0_u8; STEP];
    let mut look = |window: &[u8]| {
        for at in 0..STEP {
            found[at] |= u8::from(test(window[at], window[at + 1])).wrapping_neg();
        }
    };
    text.windows(STEP + 1).step_by(STEP).for_each(&mut look);
    look(&text[last..]);
    found != [0; STEP]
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

//! Keeping a question's own numbered lines from passing for question ids.

use std::borrow::Cow;

use super::BatchError;

pub(super) const UNESCAPED: &str =
    "a line that opens with digits and a dot has no backslash before the dot";

/// For a line of digits, any backslashes and a dot: how many digits it opens with.
#[inline]
pub(super) fn id_like(line: &str) -> Option<usize> {
    let line = line.as_bytes();
    let digits = line.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if digits == 0 {
        return None;
    }
    let after = line[digits..].iter().find(|&&byte| byte != b'\\');
    (after == Some(&b'.')).then_some(digits)
}

/// Whether `line` could have come from [`escape`].
#[inline]
pub(super) fn is_escaped(line: &str) -> bool {
    id_like(line).is_none_or(|digits| line.as_bytes()[digits] == b'\\')
}

#[inline]
pub(super) fn push_escaped(out: &mut String, mut line: &str) {
    if let Some(digits) = id_like(line) {
        out.push_str(&line[..digits]);
        out.push('\\');
        line = &line[digits..];
    }
    out.push_str(line);
}

/// `line` must pass [`is_escaped`].
#[inline]
pub(super) fn push_unescaped(out: &mut String, mut line: &str) {
    if let Some(digits) = id_like(line) {
        out.push_str(&line[..digits]);
        line = &line[digits + 1..];
    }
    out.push_str(line);
}

/// Adds one backslash after the digits of an id-like line: `3. x` becomes `3\. x`.
pub fn escape(line: &str) -> Cow<'_, str> {
    rewrite_id_like(line, push_escaped)
}

/// Undoes [`escape`].
pub fn unescape(line: &str) -> Result<Cow<'_, str>, BatchError> {
    if !is_escaped(line) {
        return Err(BatchError::new(Some(1), UNESCAPED));
    }
    Ok(rewrite_id_like(line, push_unescaped))
}

fn rewrite_id_like(line: &str, push: impl Fn(&mut String, &str)) -> Cow<'_, str> {
    if id_like(line).is_none() {
        return line.into();
    }
    let mut out = String::with_capacity(line.len() + 1);
    push(&mut out, line);
    out.into()
}

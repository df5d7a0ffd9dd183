//! Keeping a question's own numbered lines from passing for question ids.

use std::borrow::Cow;

use super::BatchError;
use crate::witness::chars::{Append, Chars};

pub(super) const UNESCAPED: &str =
    "a line that opens with digits and a dot has no backslash before the dot";

/// For a line of digits, any backslashes and a dot: how many digits it opens with.
#[inline(always)]
pub(super) fn id_like<C: Chars + ?Sized>(line: &C) -> Option<usize> {
    let digits = line.run(0, |byte| byte.is_ascii_digit());
    let dot = || digits + line.run(digits, |byte| byte == b'\\');
    (digits > 0 && line.byte(dot()) == Some(b'.')).then_some(digits)
}

/// Whether `line` could have come from [`escape`].
#[inline(always)]
pub(super) fn is_escaped<C: Chars + ?Sized>(line: &C) -> bool {
    id_like(line).is_none_or(|digits| line.byte(digits) == Some(b'\\'))
}

/// If `text` opens with an id-like line, appends its digits and a backslash. Gives the rest.
#[inline(always)]
pub(super) fn push_escape<'t, C: Chars + ?Sized>(out: &mut impl Append<C>, text: &'t C) -> &'t C {
    let Some(digits) = id_like(text) else {
        return text;
    };
    out.append(&text[..digits]);
    out.push_ascii("\\");
    &text[digits..]
}

/// `line` must pass [`is_escaped`].
#[inline(always)]
pub(super) fn push_unescaped<C: Chars + ?Sized>(out: &mut impl Append<C>, mut line: &C) {
    if let Some(digits) = id_like(line) {
        out.append(&line[..digits]);
        line = &line[digits + 1..];
    }
    out.append(line);
}

/// Adds one backslash after the digits of an id-like line: `3. x` becomes `3\. x`.
pub fn escape<C: Chars + ?Sized>(line: &C) -> Cow<'_, C> {
    rewrite_id_like(line, |out, line| {
        let rest = push_escape(out, line);
        out.append(rest);
    })
}

/// Undoes [`escape`].
pub fn unescape<C: Chars + ?Sized>(line: &C) -> Result<Cow<'_, C>, BatchError> {
    if !is_escaped(line) {
        return Err(BatchError::new(Some(1), UNESCAPED));
    }
    Ok(rewrite_id_like(line, push_unescaped))
}

fn rewrite_id_like<C: Chars + ?Sized>(line: &C, push: impl Fn(&mut C::Owned, &C)) -> Cow<'_, C> {
    if id_like(line).is_none() {
        return Cow::Borrowed(line);
    }
    let mut out = C::buffer(line.size() + 1);
    push(&mut out, line);
    Cow::Owned(out)
}

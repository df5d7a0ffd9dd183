//! A JSON string that is unescaped only when someone reads it.

use std::borrow::Cow;
use std::mem;

use fearless_simd::Level;

use super::strings::{Extent, append_unescaped, unescape};

/// A string of a record. Most are prose that no check reads, so they stay as they were written.
#[derive(Clone, Copy, Debug)]
pub struct Text<'j> {
    stored: &'j str,
    form: Form,
    is_plain_ascii: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    /// A valid JSON string without escapes, quotes included.
    Quoted,
    /// A valid JSON string with escapes, quotes included.
    Escaped,
    /// The text itself.
    Plain,
}

impl<'j> Text<'j> {
    #[inline(always)]
    pub(super) fn from_token(stored: &'j str, has_escapes: bool) -> Self {
        let form = if has_escapes {
            Form::Escaped
        } else {
            Form::Quoted
        };
        Self {
            stored,
            form,
            is_plain_ascii: false,
        }
    }

    #[inline(always)]
    pub(super) fn measured(stored: &'j str, extent: Extent) -> Self {
        Self {
            is_plain_ascii: extent.is_plain_ascii,
            ..Self::from_token(stored, extent.has_escapes)
        }
    }

    /// Whether it is known to be ASCII, without any control character but LF and tab.
    #[inline]
    pub fn is_plain_ascii(&self) -> bool {
        self.is_plain_ascii
    }

    /// The text itself, borrowed unless it has escapes.
    #[inline(always)]
    pub fn get(&self) -> Cow<'j, str> {
        match self.form {
            Form::Escaped => Cow::Owned(unescape(Level::new(), self.spelling())),
            Form::Quoted | Form::Plain => Cow::Borrowed(self.spelling()),
        }
    }

    /// Adds the text itself to `all`.
    #[inline]
    pub fn push_to(&self, all: &mut String) {
        match self.form {
            Form::Escaped => *all = append_unescaped(Level::new(), mem::take(all), self.spelling()),
            Form::Quoted | Form::Plain => all.push_str(self.spelling()),
        }
    }

    /// Whether it has nothing but white space.
    #[inline]
    pub fn is_blank(&self) -> bool {
        match self.spelling().as_bytes() {
            // The first character of other scripts is no reason to unescape all the rest.
            [b'\\', b'u', b'4'..=b'9' | b'a'..=b'f' | b'A'..=b'F', ..] => false,
            _ if self
                .spelling()
                .starts_with(|c: char| c != '\\' && !c.is_whitespace()) =>
            {
                false
            }
            _ => self.get().trim().is_empty(),
        }
    }

    /// The text with its escapes, if it has any. It is never shorter than the text.
    #[inline(always)]
    pub fn spelling(&self) -> &'j str {
        match self.form {
            Form::Plain => self.stored,
            Form::Quoted | Form::Escaped => &self.stored[1..self.stored.len() - 1],
        }
    }

    /// Whether its spelling differs from the text.
    #[inline]
    pub fn has_escapes(&self) -> bool {
        self.form == Form::Escaped
    }

    /// The JSON string as read, if a writer would spell it the same way.
    pub fn canonical_token(&self) -> Option<&'j str> {
        let is_respelled = |token: &[u8]| {
            // Without branches, so that it compiles to vector instructions.
            token
                .iter()
                .zip(&token[1..])
                .fold(false, |any, (&before, &byte)| {
                    any | (before == b'\\') & ((byte == b'u') | (byte == b'/'))
                })
        };
        match self.form {
            Form::Quoted => Some(self.stored),
            Form::Escaped if !is_respelled(self.stored.as_bytes()) => Some(self.stored),
            _ => None,
        }
    }
}

impl<'j> From<&'j str> for Text<'j> {
    fn from(stored: &'j str) -> Self {
        Self {
            stored,
            form: Form::Plain,
            is_plain_ascii: false,
        }
    }
}

impl PartialEq for Text<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.form == other.form && self.stored == other.stored) || self.get() == other.get()
    }
}

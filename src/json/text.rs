//! A JSON string that is unescaped only when someone reads it.

use std::borrow::Cow;

use jiter::Jiter;

/// A string of a record. Most are prose that no check reads, so they stay as they were written.
#[derive(Clone, Debug)]
pub struct Text<'j>(Spelling<'j>);

#[derive(Clone, Debug)]
enum Spelling<'j> {
    /// A valid JSON string, quotes included.
    Token(&'j str),
    Plain(Cow<'j, str>),
}

impl<'j> Text<'j> {
    pub(super) fn from_token(token: &'j str) -> Self {
        Self(Spelling::Token(token))
    }

    /// The text itself, borrowed unless it has escapes.
    #[inline]
    pub fn get(&self) -> Cow<'_, str> {
        match &self.0 {
            Spelling::Token(token) => unescape(token),
            Spelling::Plain(text) => Cow::Borrowed(text),
        }
    }

    /// Like [`Text::get`], for a result that outlives `self`.
    #[inline]
    pub fn into_cow(self) -> Cow<'j, str> {
        match self.0 {
            Spelling::Token(token) => unescape(token),
            Spelling::Plain(text) => text,
        }
    }

    /// Whether it has nothing but white space.
    #[inline]
    pub fn is_blank(&self) -> bool {
        let opens_with_word = |first: u8| first.is_ascii_graphic() && first != b'\\';
        !self.spelling().bytes().next().is_some_and(opens_with_word) && self.get().trim().is_empty()
    }

    /// The text with its escapes, if it still has them. It is never shorter than the text.
    #[inline]
    pub fn spelling(&self) -> &str {
        match &self.0 {
            Spelling::Token(token) => unquote(token),
            Spelling::Plain(text) => text,
        }
    }

    /// The text with its escapes, if it was read from JSON and still has them.
    #[inline]
    pub fn escaped(&self) -> Option<&'j str> {
        match self.0 {
            Spelling::Token(token) => Some(unquote(token)),
            Spelling::Plain(_) => None,
        }
    }

    /// The JSON string as read, if a writer would spell it the same way.
    pub fn canonical_token(&self) -> Option<&'j str> {
        let Spelling::Token(token) = self.0 else {
            return None;
        };
        // Without branches, so that it compiles to vector instructions.
        let pairs = token.as_bytes().iter().zip(&token.as_bytes()[1..]);
        let respelled = pairs.fold(false, |any, (&before, &byte)| {
            any | (before == b'\\') & ((byte == b'u') | (byte == b'/'))
        });
        (!respelled).then_some(token)
    }
}

#[inline]
fn unquote(token: &str) -> &str {
    &token[1..token.len() - 1]
}

#[inline]
fn unescape(token: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\\', token.as_bytes()).is_some() {
        Cow::Owned(decode(token))
    } else {
        Cow::Borrowed(unquote(token))
    }
}

fn decode(token: &str) -> String {
    let mut jiter = Jiter::with_tape(token.as_bytes(), Vec::with_capacity(token.len()));
    let text = jiter.next_str().expect("the reader checked this string");
    text.to_owned()
}

impl<'j> From<Cow<'j, str>> for Text<'j> {
    fn from(text: Cow<'j, str>) -> Self {
        Self(Spelling::Plain(text))
    }
}

impl<'j> From<&'j str> for Text<'j> {
    fn from(text: &'j str) -> Self {
        Cow::Borrowed(text).into()
    }
}

impl PartialEq for Text<'_> {
    fn eq(&self, other: &Self) -> bool {
        matches!((&self.0, &other.0), (Spelling::Token(a), Spelling::Token(b)) if a == b)
            || self.get() == other.get()
    }
}

//! Arguments or an output, out of their carrier.

use std::borrow::Cow;

use crate::diagnostic::Result;
use crate::json::{Cursor, Kind, Reader};
use crate::recall::fingerprint::{fingerprint, hash};
use crate::recall::ids;
use crate::recall::node::Node;
use crate::recall::surrogates::read_if_json;

/// Arguments or an output, out of their carrier.
pub enum Payload<C: Cursor> {
    /// No value at all, which reads as null.
    Missing,
    /// Data, as the conversation holds it.
    Kept(C::Kept),
    /// A string that is valid JSON.
    Json(C::Str),
    /// A string that is not.
    Prose(C::Str),
    /// The values of several blocks.
    Blocks(Box<[Self]>),
}

impl<C: Cursor> Payload<C> {
    /// Data that has no carrier.
    pub(in crate::recall) fn data(node: Option<&Node<C>>) -> Self {
        node.map_or(Self::Missing, |node| Self::Kept(node.kept.clone()))
    }

    /// Data, or JSON in a string.
    pub(in crate::recall) fn carried(node: Option<&Node<C>>) -> Result<Self> {
        let Some(string) = node.filter(|node| node.is(Kind::String)) else {
            return Ok(Self::data(node));
        };
        let mut text = string.string()?;
        Ok(match read_if_json(&mut text, |json| json.skip()) {
            true => Self::Json(text),
            false => Self::Prose(text),
        })
    }

    /// A hash of it, however it is spelled.
    pub(in crate::recall) fn fingerprint(&self) -> Result<u64> {
        match self {
            Self::Kept(kept) => fingerprint(&mut C::open(kept)),
            Self::Json(json) => fingerprint(&mut Reader::new(json)),
            Self::Prose(text) => Ok(hash(&**text)),
            Self::Missing | Self::Blocks(_) => Ok(0),
        }
    }

    /// Whether it holds none of the caller's own values, which the caller may still change.
    pub fn is_text(&self) -> bool {
        match self {
            Self::Kept(_) => C::IS_TEXT,
            Self::Blocks(blocks) => blocks.iter().all(Self::is_text),
            _ => true,
        }
    }

    /// The same text in the strings of another cursor. A value that is not text is left out.
    pub fn into_owned<D: Cursor>(self) -> Payload<D> {
        let owned = |text: C::Str| D::Str::from(text.into());
        match self {
            Self::Missing => Payload::Missing,
            Self::Kept(kept) => match C::spelling(&kept) {
                Some(json) => Payload::Json(json.to_owned().into()),
                None => Payload::Missing,
            },
            Self::Json(json) => Payload::Json(owned(json)),
            Self::Prose(text) => Payload::Prose(owned(text)),
            Self::Blocks(blocks) => {
                Payload::Blocks(blocks.into_iter().map(Self::into_owned).collect())
            }
        }
    }
}

impl Payload<Reader<'_>> {
    /// Its JSON, if it is one value.
    pub fn json(&self) -> Option<&str> {
        match self {
            Self::Kept(json) | Self::Json(Cow::Borrowed(json)) => Some(json),
            Self::Json(json) => Some(json),
            _ => None,
        }
    }

    /// Makes each string that it keeps into text, which a copy would otherwise take for JSON.
    pub(super) fn unescape_strings(&mut self) {
        match self {
            Self::Blocks(blocks) => blocks.iter_mut().for_each(Self::unescape_strings),
            Self::Kept(json) if json.starts_with('"') => {
                *self =
                    Self::Prose(Reader::kept_string(json).expect("this string was read before"));
            }
            _ => {}
        }
    }

    /// The text of each block, with any escapes that JSON put into it.
    pub(in crate::recall) fn spellings(&self) -> impl Iterator<Item = &str> {
        self.blocks().iter().filter_map(|block| match block {
            Self::Prose(text) => Some(&**text),
            other => other.json(),
        })
    }

    /// The ids of memories that stand in it as whole words.
    pub(in crate::recall) fn named_ids(&self) -> Vec<Cow<'_, str>> {
        match self {
            Self::Prose(text) => ids::named_ids(text).map(Cow::Borrowed).collect(),
            other => ids::named_ids_in_json(other.json().unwrap_or_default()).collect(),
        }
    }

    pub(super) fn blocks(&self) -> &[Self] {
        match self {
            Self::Blocks(blocks) => blocks,
            only => std::slice::from_ref(only),
        }
    }
}

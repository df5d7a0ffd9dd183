//! Taking a tool's output out of its carrier: a string, text blocks or an MCP result.
//!
//! Only that outer carrier is decoded. A string inside the data stays a string, so that text which
//! a user stored in the memory cannot pose as an element.

use std::borrow::Cow;

use super::found::Found;
use super::source::Source;
use crate::diagnostic::Result;
use crate::json::{self, Kind, Reader};

/// Arguments or an output, out of their carrier.
#[derive(Debug)]
pub enum Value<K> {
    /// Data, as the source holds it.
    Kept(K),
    /// Valid JSON text.
    Json(String),
    /// Text that is not JSON.
    Prose(String),
    /// The values of several blocks.
    Blocks(Vec<Self>),
    /// No value at all, which reads as null.
    Missing,
}

impl<K> Value<K> {
    /// Decodes arguments that may be JSON in a string.
    pub fn from_arguments<'a, S: Source<'a, Kept = K>>(kept: K) -> Result<Self> {
        let decoded = S::open(&kept).with_str(|text| match json::read(text, Reader::skip) {
            Ok(()) => Self::Json(text.to_owned()),
            Err(_) => Self::Prose(text.to_owned()),
        })?;
        Ok(decoded.unwrap_or(Self::Kept(kept)))
    }

    /// The same value, with whatever was kept replaced by its JSON text.
    pub fn into_owned<L>(self, json: &impl Fn(K) -> String) -> Value<L> {
        match self {
            Self::Kept(kept) => Value::Json(json(kept)),
            Self::Json(json) => Value::Json(json),
            Self::Prose(text) => Value::Prose(text),
            Self::Blocks(blocks) => Value::Blocks(
                blocks
                    .into_iter()
                    .map(|block| block.into_owned(json))
                    .collect(),
            ),
            Self::Missing => Value::Missing,
        }
    }
}

/// What a tool gave back.
#[derive(Debug)]
pub struct Output<K> {
    /// The output itself.
    pub value: Value<K>,
    /// What it holds. Data that its owner may still change is left for [`Found::in_data`].
    pub found: Found,
    /// Whether it is marked as an error, if it is marked at all.
    pub is_error: Option<bool>,
}

impl Found {
    /// What a value holds that is already out of any carrier.
    pub fn in_data<'a>(source: &mut impl Source<'a>) -> Result<Self> {
        let mut found = Self::default();
        found.walk(source)?;
        Ok(found)
    }
}

/// What an item of a list of content is.
enum Block<'a> {
    Text(Cow<'a, str>),
    /// An image, a file or the like, which holds no elements.
    Media,
    Data,
}

impl<K: Clone> Output<K> {
    pub(super) fn missing() -> Self {
        Self::new(Value::Missing, Found::default())
    }

    fn new(value: Value<K>, mut found: Found) -> Self {
        found.shrink();
        let is_error = None;
        Self {
            value,
            found,
            is_error,
        }
    }

    /// Reads an output that has no carrier.
    pub(super) fn read_data<'a, S: Source<'a, Kept = K>>(source: &mut S) -> Result<Self> {
        let (found, kept) = match S::IMMUTABLE {
            true => source.keeping(Found::in_data)?,
            false => (Found::default(), source.keep()?),
        };
        Ok(Self::new(Value::Kept(kept), found))
    }

    /// Reads an output out of whichever carrier it has.
    pub(super) fn read_carrier<'a, S: Source<'a, Kept = K>>(source: &mut S) -> Result<Self> {
        let (unwrapped, kept) = match source.kind()? {
            Kind::String => return Ok(Self::from_text(source.string()?)),
            Kind::Array => source.keeping(Self::read_blocks)?,
            Kind::Object => source.keeping(Self::read_mcp_result)?,
            _ => (None, source.keep()?),
        };
        if let Some(output) = unwrapped {
            return Ok(output);
        }
        match read_block(&mut S::open(&kept))? {
            Block::Text(text) => Ok(Self::from_text(text)),
            Block::Media | Block::Data => Self::read_data(&mut S::open(&kept)),
        }
    }

    /// The output of an MCP result: its structured content, or else its content.
    pub(super) fn prefer_structured<'a, S: Source<'a, Kept = K>>(
        structured: Self,
        content: impl FnOnce() -> Result<Option<Self>>,
    ) -> Result<Self> {
        // A server wraps a tool's string as `{"result": "…"}`, and repeats it bare in `content`.
        let is_string = |value: &mut S| Ok(value.with_str(|_| ())?.is_some());
        let is_unread = match &structured.value {
            _ if S::IMMUTABLE && structured.found.unread().is_none() => false,
            Value::Kept(kept) if S::open(kept).kind()? == Kind::Object => {
                S::open(kept).member("result", is_string)? == Some(true)
                    && Found::in_data(&mut S::open(kept))?.unread().is_some()
            }
            _ => false,
        };
        if !is_unread {
            return Ok(structured);
        }
        let readable =
            |content: &Self| !content.found.is_empty() && content.found.unread().is_none();
        Ok(content()?.filter(readable).unwrap_or(structured))
    }

    fn from_text(text: Cow<str>) -> Self {
        let mut found = Found::default();
        let (is_json, has_mcp_key) = found.walk_text(&text);
        if has_mcp_key && let Ok(Some(result)) = Output::read_mcp_result(&mut Reader::new(&text)) {
            return Self {
                value: result.value.into_owned(&str::to_owned),
                found: result.found,
                is_error: result.is_error,
            };
        }
        Self::new(text_value(text, is_json), found)
    }

    /// Reads a list of content. `None` if it holds no block, and so is data.
    fn read_blocks<'a, S: Source<'a, Kept = K>>(source: &mut S) -> Result<Option<Self>> {
        let (mut values, mut found, mut has_block) = (Vec::new(), Found::default(), false);
        source.array(|item| {
            let (block, kept) = item.keeping(read_block)?;
            has_block |= !matches!(block, Block::Data);
            match block {
                Block::Text(text) => {
                    let (is_json, _) = found.walk_text(&text);
                    values.push(text_value(text, is_json));
                }
                Block::Media => {}
                Block::Data => values.push(Value::Kept(kept)),
            }
            Ok(())
        })?;
        if !has_block {
            return Ok(None);
        }
        for value in &values {
            if let Value::Kept(kept) = value {
                found.walk(&mut S::open(kept))?;
            }
        }
        let value = match <[_; 1]>::try_from(values) {
            Ok([only]) => only,
            Err(values) => Value::Blocks(values),
        };
        Ok(Some(Self::new(value, found)))
    }

    /// Reads an object. `None` if it is no MCP result.
    pub(super) fn read_mcp_result<'a, S: Source<'a, Kept = K>>(
        source: &mut S,
    ) -> Result<Option<Self>> {
        let (mut structured, mut content, mut is_error, mut has_id) = (None, None, None, false);
        source.object(|value, key| {
            match key {
                "structuredContent" | "structured_content" => {
                    structured = value.optional(Self::read_data)?;
                }
                "content" if value.kind()? == Kind::Array => content = Some(value.keep()?),
                "isError" | "is_error" => is_error = value.flag()?,
                _ => {
                    has_id |= key == "id";
                    value.skip()?;
                }
            }
            Ok(())
        })?;
        let blocks = || match &content {
            Some(content) => Self::read_blocks(&mut S::open(content)),
            None => Ok(None),
        };
        let output = match (structured, &content) {
            _ if has_id => None,
            (Some(structured), _) => Some(Self::prefer_structured::<S>(structured, blocks)?),
            (None, Some(content)) => match blocks()? {
                None if is_error.is_some() => Some(Self::read_data(&mut S::open(content))?),
                blocks => blocks,
            },
            (None, None) => None,
        };
        Ok(output.map(|output| Self { is_error, ..output }))
    }
}

impl Found {
    /// Walks JSON text, or notes the ids in other text. Gives whether it is JSON, and whether it
    /// has a key of an MCP result.
    fn walk_text(&mut self, text: &str) -> (bool, bool) {
        let (items, had_envelope) = (self.items.len(), self.has_envelope);
        let mut reader = Reader::new(text);
        let walked = self.walk(&mut reader);
        if let (Ok(has_mcp_key), Ok(())) = (walked, reader.finish()) {
            return (true, has_mcp_key);
        }
        self.items.truncate(items);
        self.has_envelope = had_envelope;
        self.note_unread(text);
        (false, false)
    }
}

fn text_value<K>(text: Cow<str>, is_json: bool) -> Value<K> {
    match is_json {
        true => Value::Json(text.into_owned()),
        false => Value::Prose(text.into_owned()),
    }
}

fn read_block<'a, S: Source<'a>>(source: &mut S) -> Result<Block<'a>> {
    if source.kind()? != Kind::Object {
        return source.skip().map(|()| Block::Data);
    }
    let (mut holds_text, mut text) = (None, None);
    let mut read_text = |value: &mut S| match value.kind()? {
        Kind::String => value.string().map(|read| text = Some(read)),
        _ => value.skip(),
    };
    source.object(|value, key| match key {
        "type" => value
            .with_str(type_holds_text)
            .map(|read| holds_text = read.flatten()),
        "text" => read_text(value),
        "resource" if value.kind()? == Kind::Object => value.object(|value, key| match key {
            "text" => read_text(value),
            _ => value.skip(),
        }),
        _ => value.skip(),
    })?;
    Ok(match (holds_text, text) {
        (Some(true), Some(text)) => Block::Text(text),
        (Some(_), _) => Block::Media,
        (None, _) => Block::Data,
    })
}

/// Whether a block of this type can hold text. `None` if it is no type of block.
fn type_holds_text(name: &str) -> Option<bool> {
    match name {
        "text" | "input_text" | "output_text" | "resource" => Some(true),
        "image" | "audio" | "input_image" | "input_file" | "resource_link" => Some(false),
        _ => None,
    }
}

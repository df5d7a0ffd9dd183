//! Taking a tool's output out of its carrier: a string, text blocks or an MCP result.
//!
//! Only that outer carrier is decoded. A string inside the data stays a string, so that text which
//! a user stored in the memory cannot pose as an element.

use std::mem;

use super::block::{Block, has_image_or_sound};
use super::outcome::{self, ERROR_FLAGS};
use super::payload::Payload;
use super::retrieved::Retrieved;
use crate::diagnostic::Result;
use crate::json::{self, Cursor, Kind, Reader};
use crate::recall::ids::named_ids_in_json;
use crate::recall::node::{Ahead, Node, Object};

pub(in crate::recall) const STRUCTURED: [&str; 2] = ["structuredContent", "structured_content"];

/// What a tool gave back.
pub struct Output<C: Cursor> {
    /// The output itself.
    pub payload: Payload<C>,
    /// Whether it is marked as an error, if it is marked at all.
    pub is_error: Option<bool>,
    /// Whether it came with an image, a file or the like.
    pub(in crate::recall) has_media: bool,
    /// Text that came with it and that the agent may have seen too, such as an error's message.
    beside: Option<Box<Payload<C>>>,
    /// None for the many outputs that hold nothing.
    retrieved: Option<Box<Retrieved>>,
    /// The size of a payload that was dropped. No record is too large for it.
    dropped_bytes: u32,
    /// Whether its payload is a string that waits for [`Output::search_string`].
    is_unsearched: bool,
}

impl<C: Cursor> Default for Output<C> {
    fn default() -> Self {
        Self {
            payload: Payload::Missing,
            is_error: None,
            has_media: false,
            beside: None,
            retrieved: None,
            dropped_bytes: 0,
            is_unsearched: false,
        }
    }
}

impl<C: Cursor> Output<C> {
    /// What it holds. A value that its owner may still change is not searched until someone asks.
    pub fn retrieved(&self) -> &Retrieved {
        static NOTHING: Retrieved = Retrieved::NOTHING;
        debug_assert!(!self.is_unsearched, "its string has not been searched");
        self.retrieved.as_deref().unwrap_or(&NOTHING)
    }

    /// Searches an output that is one of the caller's own values, as that value is now.
    pub(in crate::recall) fn search_own_value(&mut self) -> Result<()> {
        if let (Payload::Kept(kept), false) = (&self.payload, C::IS_TEXT) {
            let retrieved = Retrieved::in_output(&mut C::open(kept), self.is_error == Some(true))?;
            self.retrieved = Some(retrieved.into());
        }
        Ok(())
    }

    /// Finds out whether an output that came as a string is JSON, and what it holds. That is most
    /// of the work on a conversation, so it is a step of its own, which a job can leave out.
    pub(in crate::recall) fn search_string(&mut self) -> Result<()> {
        if !mem::take(&mut self.is_unsearched) {
            return Ok(());
        }
        let text = match &mut self.payload {
            Payload::Kept(kept) if C::spelling(kept).is_some_and(is_mere_prose) => return Ok(()),
            Payload::Kept(kept) => C::kept_string(kept)?,
            Payload::Prose(text) => mem::replace(text, String::new().into()),
            _ => unreachable!("only a string waits to be searched"),
        };
        let mut retrieved = Retrieved::default();
        self.payload = retrieved.add_text(text);
        if retrieved.has_any() {
            retrieved.shrink();
            if self.is_error == Some(true) {
                retrieved.mark_failed();
            }
            self.retrieved = Some(retrieved.into());
        }
        Ok(())
    }

    fn unsearched(payload: Payload<C>) -> Self {
        Self {
            payload,
            is_unsearched: true,
            ..Self::default()
        }
    }

    /// The same text in the strings of another cursor.
    pub fn into_owned<D: Cursor>(self) -> Output<D> {
        Output {
            payload: self.payload.into_owned(),
            is_error: self.is_error,
            has_media: self.has_media,
            beside: self.beside.map(|beside| beside.into_owned().into()),
            retrieved: self.retrieved,
            dropped_bytes: self.dropped_bytes,
            is_unsearched: self.is_unsearched,
        }
    }

    fn new(payload: Payload<C>, retrieved: Option<Box<Retrieved>>) -> Self {
        let mut retrieved = retrieved.filter(|retrieved| retrieved.has_any());
        retrieved
            .iter_mut()
            .for_each(|retrieved| retrieved.shrink());
        Self {
            payload,
            retrieved,
            ..Self::default()
        }
    }

    fn with_beside(mut self, node: Option<&Node<C>>) -> Self {
        if node.is_some() && C::IS_TEXT {
            self.beside = Some(Payload::data(node).into());
        }
        self
    }

    /// The output with one more mark. An error outranks a success, which outranks no mark.
    pub(in crate::recall) fn marked(mut self, is_error: Option<bool>) -> Self {
        self.is_error = self.is_error.max(is_error);
        if let (Some(retrieved), Some(true)) = (&mut self.retrieved, self.is_error) {
            retrieved.mark_failed();
        }
        self
    }

    /// The output of a result that has it under `body`, and may have any dialect's marks.
    pub(in crate::recall) fn of_result(result: Object<C>, body: Option<&Node<C>>) -> Result<Self> {
        let by_error = error_mark(result)?;
        let error = result.get("error").filter(|_| by_error == Some(true));
        let output = match result.any(STRUCTURED) {
            Some(structured) => Self::of_mcp(structured, body)?,
            None => Self::carried(body.or(error))?.with_beside(body.and(error)),
        };
        let by_status = match result.word("status")?.as_deref() {
            Some("failed" | "error") => Some(true),
            Some("success") => Some(false),
            _ => None,
        };
        let is_error = result.flag(ERROR_FLAGS)?.max(by_status);
        Ok(output.marked(is_error.max(by_error)))
    }

    /// Reads an output that has no carrier.
    pub(in crate::recall) fn data(node: Option<&Node<C>>) -> Result<Self> {
        let retrieved = node.filter(|_| C::IS_TEXT).map(Node::retrieved);
        Ok(Self::new(Payload::data(node), retrieved.transpose()?))
    }

    /// Reads an output out of whichever carrier it has.
    pub(in crate::recall) fn carried(node: Option<&Node<C>>) -> Result<Self> {
        let unwrapped = match node.map(|node| (node, node.kind)) {
            Some((text, Some(Kind::String)))
                if C::spelling(&text.kept).is_some_and(holds_no_mcp_result) =>
            {
                Some(Self::unsearched(Payload::data(node)))
            }
            Some((text, Some(Kind::String))) => Some(Self::of_text(text.string()?)),
            Some((list, Some(Kind::Array))) => {
                let items = list.items()?;
                let mut output = Self::of_content(items)?.map_or_else(|| Self::data(node), Ok)?;
                output.has_media = output.has_media || has_image_or_sound(items)?;
                Some(output)
            }
            Some((data, _)) if data.is_known_envelope() => None,
            Some((object, Some(Kind::Object))) => match Self::if_mcp(object)? {
                None => Self::of_content(std::slice::from_ref(object))?,
                result => result,
            },
            _ => None,
        };
        unwrapped.map_or_else(|| Self::data(node), Ok)
    }

    /// Reads blocks, each one alone. A lone text waits to be searched, as a plain string does.
    pub(in crate::recall) fn of_blocks(blocks: &[Block<C>]) -> Result<Self> {
        match blocks {
            [Block::Data(only)] => return Self::data(Some(only)),
            [Block::Text(only)] if C::IS_TEXT && only.is(Kind::String) => {
                return Ok(Self::unsearched(Payload::data(Some(only))));
            }
            _ => {}
        }
        let (mut values, mut retrieved) = (Vec::new(), Retrieved::default());
        for block in blocks {
            match block {
                Block::Text(text) => values.push(retrieved.add_text(text.string()?)),
                Block::Data(data) => {
                    retrieved.add_data(&mut data.cursor())?;
                    values.push(Payload::data(Some(data)));
                }
                Block::Media => {}
            }
        }
        let payload = match <[_; 1]>::try_from(values) {
            Ok([only]) => only,
            Err(values) => Payload::Blocks(values.into()),
        };
        Ok(Self {
            has_media: blocks.iter().any(|block| matches!(block, Block::Media)),
            ..Self::new(payload, Some(retrieved.into()))
        })
    }

    /// Reads a list of content. `None` if it holds no block, and so is data.
    fn of_content(items: &[Node<C>]) -> Result<Option<Self>> {
        let blocks = items.iter().map(Block::of).collect::<Result<Vec<_>>>()?;
        let is_data = blocks.iter().all(|block| matches!(block, Block::Data(_)));
        (!is_data).then(|| Self::of_blocks(&blocks)).transpose()
    }

    fn of_text(text: C::Str) -> Self {
        if starts_as_mcp_result(&text) {
            let read = |json: &mut _| Node::<Reader>::read(json, "", Ahead::MESSAGE);
            let result = json::read(&text, read).and_then(|node| Output::if_mcp(&node));
            if let Ok(Some(mut result)) = result {
                result.payload.unescape_strings();
                return result.into_owned();
            }
        }
        Self::unsearched(Payload::Prose(text))
    }

    /// Reads an object. `None` if it is no MCP result.
    fn if_mcp(node: &Node<C>) -> Result<Option<Self>> {
        let result = node.object()?;
        let content = result.get("content").filter(|list| list.is(Kind::Array));
        let (structured, is_error) = (result.any(STRUCTURED), result.flag(ERROR_FLAGS)?);
        let output = match (structured, content) {
            (Some(structured), _) => Some(Self::of_mcp(structured, content)?),
            (None, Some(content)) => Self::of_content(content.items()?)?,
            (None, None) => return Ok(None),
        };
        let output = match (output, result.has_only(is_mcp_key)) {
            (Some(output), true) => output,
            (None, true) if is_error.is_some() => Self::data(content)?,
            (None, _) => return Ok(None),
            // MCP lets a result have further keys, but `content` alone does not make one.
            (Some(output), false) if structured.is_some() || is_error.is_some() => {
                output.with_beside(Some(node))
            }
            (Some(Self { has_media, .. }), false) => Self {
                has_media,
                ..Self::data(Some(node))?
            },
        };
        Ok(Some(output.marked(is_error)))
    }

    /// The output of an MCP result: its structured content, or else its content.
    fn of_mcp(structured: &Node<C>, content: Option<&Node<C>>) -> Result<Self> {
        let output = Self::data(Some(structured))?.with_beside(content);
        if C::IS_TEXT && output.retrieved().unread(true).is_none() {
            return Ok(output);
        }
        // A server wraps a tool's string as `{"result": "…"}`, and repeats it bare in `content`.
        let wrapped = structured
            .cursor()
            .member("result", |text| text.with_str(|_| ()))?;
        if wrapped.is_none() || structured.retrieved()?.unread(true).is_none() {
            return Ok(output);
        }
        let mut content = Self::carried(content)?;
        content.search_string()?;
        let found = content.retrieved();
        let is_readable = !found.is_empty() && found.unread(true).is_none();
        Ok(if is_readable { content } else { output })
    }
}

impl<'j> Output<Reader<'j>> {
    /// The ids that stand anywhere in what succeeded, beyond those that it is known to hold.
    pub(in crate::recall) fn mentions(&self) -> Retrieved {
        let mut retrieved = Retrieved::default();
        let all_count = self.is_error != Some(true) && !self.retrieved().has_void_part;
        let blocks = self.payload.blocks().iter();
        blocks
            .filter_map(Payload::json)
            .for_each(|json| retrieved.add_mentions(json, all_count));
        if self.is_error == Some(true) {
            retrieved.mark_failed();
        }
        retrieved
    }

    /// All of it that the agent may have seen.
    pub(in crate::recall) fn texts(&self) -> impl Iterator<Item = &Payload<Reader<'j>>> {
        std::iter::once(&self.payload).chain(self.beside.as_deref())
    }

    /// The bytes of its text in UTF-8, or of its data as the record spells it.
    pub fn size(&self) -> usize {
        let blocks = self.payload.blocks().iter().map(|block| match block {
            Payload::Kept(json) if json.starts_with('"') => {
                json::strings::unescaped_length(&json[1..json.len() - 1])
            }
            block => block.spellings().map(str::len).sum(),
        });
        self.dropped_bytes as usize + blocks.sum::<usize>()
    }

    /// Lets [`Output::size`] outlast the text.
    pub(in crate::recall) fn keep_size(&mut self) {
        self.dropped_bytes = self.size() as u32;
    }

    /// Drops the text, and keeps what the checks need to know of it.
    pub(in crate::recall) fn drop_text(&mut self) {
        let mentions = self.mentions();
        if mentions.has_any() {
            self.retrieved
                .get_or_insert_default()
                .keep_mentions_of(&mentions);
        }
        (self.payload, self.beside) = (Payload::Missing, None);
    }
}

/// What the `error` of a result says, if it has one.
#[inline]
pub(in crate::recall) fn error_mark<C: Cursor>(result: Object<C>) -> Result<Option<bool>> {
    let error = result.get("error");
    error
        .map(|error| outcome::is_error(&mut error.cursor()))
        .transpose()
}

/// Whether a JSON string plainly holds no MCP result, so that it need not be unescaped to tell.
fn holds_no_mcp_result<'t>(token: &'t str) -> bool {
    let first_key = token.strip_prefix(r#""{\""#);
    let key_and_rest =
        |key: &'t str| key.split_at_checked(key.bytes().position(|byte| byte == b'\\')?);
    match first_key.and_then(key_and_rest) {
        Some((key, rest)) if rest.starts_with(r#"\""#) => !is_mcp_key(key.as_bytes()),
        _ => !token[1..].trim_ascii_start().starts_with(['{', '\\']),
    }
}

/// Whether a JSON string plainly holds neither JSON nor an id, so that it need not be unescaped.
fn is_mere_prose(token: &str) -> bool {
    let text = token[1..token.len() - 1].trim_ascii_start().as_bytes();
    // A listing starts with the number of a line, so it takes more than that to be a number.
    let is_of_number = |byte: &u8| byte.is_ascii_hexdigit() || b"+-. \\tnru".contains(byte);
    let may_be_json = match text.first() {
        Some(b'0'..=b'9' | b'-') => text.iter().all(is_of_number),
        first => first.is_some_and(|first| b"{[\\tfn".contains(first)),
    };
    !may_be_json && named_ids_in_json(token).next().is_none()
}

fn starts_as_mcp_result(text: &str) -> bool {
    let inside = text.trim_ascii_start().strip_prefix('{').unwrap_or("");
    let key = inside.trim_ascii_start().strip_prefix('"').unwrap_or("");
    key.split_once('"')
        .is_some_and(|(key, _)| is_mcp_key(key.as_bytes()))
}

fn is_mcp_key(key: &[u8]) -> bool {
    let others = ["content", "_meta", "meta", "resultType", "result_type"];
    let mut known = others.iter().chain(&STRUCTURED).chain(&ERROR_FLAGS);
    known.any(|known| known.as_bytes() == key)
}

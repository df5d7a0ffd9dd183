//! A Messages API request body: kept token for token, and read only as far as the checks need.

use std::borrow::Cow;
use std::num::NonZeroU32;

use crate::diagnostic::{Fault, Result, quote};
use crate::json::{Kind, Reader, Text, Writer, members};
use crate::schema::object::{missing, once, require};
use crate::schema::{Field, List, Load, Raw, Save};

/// A request whose messages end with the witness's final reply.
#[derive(Clone, Debug)]
pub struct Conversation<'j> {
    /// The whole request.
    pub json: Raw<'j>,
    /// Its messages.
    pub turns: List<Turn<'j>>,
}

/// Who speaks in a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Role {
    User,
    Assistant,
    System,
}

/// One message of a conversation.
#[derive(Clone, Debug)]
pub struct Turn<'j> {
    /// Who speaks.
    pub role: Field<Role>,
    /// In a user's turn, the last text: the place of a batch.
    pub last_text: Option<Field<Cow<'j, str>>>,
    /// Whether it has text that is not blank, or a gap that may hide some.
    pub has_text: bool,
    /// How many blocks it has. A string counts as one.
    pub blocks: u32,
    content: Field<Raw<'j>>,
}

impl<'j> Load<'j> for Conversation<'j> {
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        let (mut model, mut turns, mut max_tokens) = (None, None, None);
        let ((), json) = Raw::around(reader, |request| {
            members!(request, |value| {
                "model" => once(&mut model, value, Field::<Text>::load),
                "messages" => once(&mut turns, value, Load::load),
                "max_tokens" => once(&mut max_tokens, value, Field::<NonZeroU32>::load),
            } else |_| value.skip())
        })?;
        require(model, "model", reader)?;
        let turns = require(turns, "messages", reader)?;
        require(max_tokens, "max_tokens", reader)?;
        Ok(Self { json, turns })
    }
}

impl Save for Conversation<'_> {
    fn save(&self, out: &mut Writer) {
        self.json.save(out);
    }
}

impl Load<'_> for Role {
    fn load(reader: &mut Reader) -> Result<Self> {
        match &*reader.word()? {
            "user" => Ok(Self::User),
            "assistant" => Ok(Self::Assistant),
            "system" => Ok(Self::System),
            other => Err(Fault::schema(format_args!(
                "{} is no role: expected user, assistant or system",
                quote(other)
            ))),
        }
    }
}

impl<'j> Load<'j> for Turn<'j> {
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        let (mut role, mut content) = (None, None);
        let (mut last_text, mut has_text, mut blocks) = (None, false, 0);
        let mut each = |text: Option<Field<Text<'j>>>| {
            blocks += 1;
            if let Some(text) = text {
                has_text |= text.known().is_none_or(|text| !text.is_blank());
                last_text = Some(text);
            }
        };
        members!(reader, |value| {
            "role" => once(&mut role, value, Load::load),
            "content" => once(&mut content, value, |value| {
                Field::read(value, |value| Ok(Raw::around(value, |v| texts(v, &mut each))?.1))
            }),
        } else |_| value.skip())?;
        let is_user = matches!(role, Some(Field::Known(Role::User)));
        let role = require(role, "role", reader)?;
        let content = require(content, "content", reader)?;
        let last_text = match content {
            Field::Known(_) => last_text,
            gap => Some(gap.and_then(|_| Field::Invalid)),
        };
        let unescaped = |text: Field<Text<'j>>| text.and_then(|text| Field::Known(text.get()));
        Ok(Self {
            role,
            last_text: last_text.filter(|_| is_user).map(unescaped),
            has_text: has_text || content.known().is_none(),
            blocks,
            content,
        })
    }
}

impl<'j> Turn<'j> {
    /// The turn's text blocks, with an empty line between two.
    pub fn text(&self) -> Field<String> {
        self.content.and_then(|content| {
            let mut blocks = Vec::new();
            let read = texts(&mut Reader::new(content.json()), |text| match text {
                Some(Field::Known(text)) => blocks.push(text.get()),
                Some(Field::Redacted(marker)) => blocks.push(marker.to_string().into()),
                Some(Field::Invalid) | None => {}
            });
            read.expect("the content was checked as it was loaded");
            Field::Known(blocks.join("\n\n"))
        })
    }

    /// How many strings pass `test`, of the content itself and the members of its blocks,
    /// whatever their types.
    pub fn count_strings(&self, test: impl Fn(&str) -> bool) -> usize {
        let Some(content) = self.content.known() else {
            return 0;
        };
        let mut count = 0;
        let mut visit = |value: &mut Reader| match value.peek()? {
            Kind::String => value.string().map(|text| count += usize::from(test(&text))),
            _ => value.skip(),
        };
        let mut reader = Reader::new(content.json());
        let read = match reader.peek() {
            Ok(Kind::Array) => reader.array(|block| match block.peek()? {
                Kind::Object => block.object(|value, _| visit(value)),
                _ => visit(block),
            }),
            _ => visit(&mut reader),
        };
        read.map_or(0, |()| count)
    }
}

/// Gives `each` the text of every block of a message's content, or None if it is no text block.
/// A block that is not known may have been one.
#[inline]
fn texts<'j>(
    content: &mut Reader<'j>,
    mut each: impl FnMut(Option<Field<Text<'j>>>),
) -> Result<()> {
    match content.peek()? {
        Kind::String => Load::load(content).map(Some).map(each),
        Kind::Array => content.array(|item| {
            each(match Field::read(item, block)? {
                Field::Known(text) => text,
                gap => Some(gap.and_then(|_| Field::Invalid)),
            });
            Ok(())
        }),
        _ => Err(content.unexpected("a string or an array of blocks")),
    }
}

/// Reads a block, and gives its text if it is a text block.
#[inline]
fn block<'j>(reader: &mut Reader<'j>) -> Result<Option<Field<Text<'j>>>> {
    let (mut is_text, mut body) = (None, None);
    members!(reader, |value| {
        "type" => once(&mut is_text, value, |kind| {
            Field::read(kind, |kind| Ok(kind.string()? == "text"))
        }),
        // A block of an unknown type may hold anything under this key.
        "text" => once(&mut body, value, |value| match value.peek()? {
            Kind::String => Load::load(value).map(Ok),
            _ => value.attempt(|value| Err(value.unexpected(Kind::String.name()))),
        }),
    } else |_| value.skip())?;
    match is_text.ok_or_else(|| missing("type"))? {
        Field::Known(true) => {
            let body = body.ok_or_else(|| missing("text"))?;
            body.map(Some).map_err(|fault| fault.under("text"))
        }
        Field::Known(false) => Ok(None),
        gap => Ok(Some(gap.and_then(|_| Field::Invalid))),
    }
}

//! A Messages API request body: kept token for token, and read only as far as the checks need.

use std::borrow::Cow;
use std::num::NonZeroU32;

use crate::diagnostic::{Fault, Result, quote};
use crate::json::{self, Kind, Reader, Text, Writer};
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
    content: Raw<'j>,
}

impl<'j> Load<'j> for Conversation<'j> {
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        let (mut model, mut turns, mut max_tokens) = (None, None, None);
        let ((), json) = Raw::around(reader, |request| {
            request.object(|value, key| match &**key {
                "model" => once(&mut model, value.text()?),
                "messages" => once(&mut turns, Load::load(value)?),
                "max_tokens" => once(&mut max_tokens, Field::<NonZeroU32>::load(value)?),
                _ => value.skip(),
            })
        })?;
        require(model, "model")?;
        let turns = require(turns, "messages")?;
        require(max_tokens, "max_tokens")?;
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
        let is_user = |role: &Option<_>| matches!(role, Some(Field::Known(Role::User)));
        let (mut role, mut content, mut last_text) = (None, None, None);
        reader.object(|value, key| match &**key {
            "role" => once(&mut role, Load::load(value)?),
            "content" => {
                let read =
                    |value: &mut _| texts(value, is_user(&role), |text| last_text = Some(text));
                once(&mut content, Raw::around(value, read)?.1)
            }
            _ => value.skip(),
        })?;
        let last_text = last_text.filter(|_| is_user(&role)).map(|text| match text {
            Field::Known(text) => Field::Known(text.into_cow()),
            Field::Redacted(marker) => Field::Redacted(marker),
        });
        Ok(Self {
            role: require(role, "role")?,
            content: require(content, "content")?,
            last_text,
        })
    }
}

impl Turn<'_> {
    /// The turn's text blocks, with an empty line between two.
    pub fn text(&self) -> String {
        let mut blocks = Vec::new();
        let read = json::read(self.content.json(), |content| {
            texts(content, true, |text| match text {
                Field::Known(text) => blocks.push(text.into_cow()),
                Field::Redacted(marker) => blocks.push(marker.into_string().into()),
            })
        });
        read.expect("the content was checked as it was loaded");
        blocks.join("\n\n")
    }
}

/// Gives `each` the texts of a message's content. A redacted block may have been one.
///
/// Text that is `wanted` is unescaped in the same pass.
#[inline]
fn texts<'j>(
    content: &mut Reader<'j>,
    wanted: bool,
    mut each: impl FnMut(Field<Text<'j>>),
) -> Result<()> {
    match content.peek()? {
        Kind::String => text(content, wanted).map(each),
        Kind::Array => content.array(|item| {
            match Field::read(item, |item| block(item, wanted))? {
                Field::Known(Some(text)) => each(text),
                Field::Known(None) => {}
                Field::Redacted(marker) => each(Field::Redacted(marker)),
            }
            Ok(())
        }),
        _ => Err(content.unexpected("a string or an array of blocks")),
    }
}

#[inline]
fn text<'j>(reader: &mut Reader<'j>, wanted: bool) -> Result<Field<Text<'j>>> {
    Field::read(reader, |reader| match wanted {
        true => reader.string().map(Text::from),
        false => reader.text(),
    })
}

/// Reads a block, and gives its text if it is a text block.
#[inline]
fn block<'j>(reader: &mut Reader<'j>, wanted: bool) -> Result<Option<Field<Text<'j>>>> {
    let (mut is_text, mut body) = (None, None);
    reader.object(|value, key| match &**key {
        "type" => once(
            &mut is_text,
            Field::read(value, |kind| Ok(kind.word()? == "text"))?,
        ),
        // A block of an unknown type may hold anything under this key.
        "text" => match value.peek()? {
            Kind::String => once(&mut body, Ok(text(value, wanted)?)),
            _ => once(&mut body, value.attempt(|value| text(value, wanted))?),
        },
        _ => value.skip(),
    })?;
    match is_text.ok_or_else(|| missing("type"))? {
        Field::Known(true) => {
            let body = body.ok_or_else(|| missing("text"))?;
            body.map(Some).map_err(|fault| fault.under("text"))
        }
        Field::Known(false) => Ok(None),
        Field::Redacted(marker) => Ok(Some(Field::Redacted(marker))),
    }
}

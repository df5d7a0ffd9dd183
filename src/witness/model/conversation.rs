//! A Messages API request body: kept token for token, and read only as far as the checks need.

use std::borrow::Cow;
use std::num::NonZeroU32;

use crate::diagnostic::Result;
use crate::json::{Kind, Reader, Text, Writer, members};
use crate::schema::choice::words;
use crate::schema::object::{missing, once, require};
use crate::schema::{Field, List, Load, Raw, Save, load_in_place};

/// A request whose messages end with the witness's final reply.
#[derive(Clone, Debug)]
pub struct Conversation<'j> {
    /// The whole request.
    pub json: Raw<'j>,
    /// Its messages.
    pub turns: List<Turn<'j>>,
}

words! {
    /// Who speaks in a turn.
    Role {
        User = "user",
        Assistant = "assistant",
        System = "system",
    }
}

/// One message of a conversation.
#[derive(Clone, Debug)]
pub struct Turn<'j> {
    /// Who speaks.
    pub role: Field<Role>,
    /// In a user's turn, the last text: the place of a batch.
    pub last_text: Option<Field<Cow<'j, str>>>,
    /// True only if that text is ASCII, without any control character but LF and tab.
    pub is_plain_ascii: bool,
    /// Whether it has text that is not blank, or a gap that may hide some.
    pub has_text: bool,
    /// How many blocks it has. A string counts as one.
    pub blocks: u32,
    content: Field<Raw<'j>>,
}

impl<'j> Load<'j> for Conversation<'j> {
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        let (mut has_model, mut has_turns, mut has_max_tokens) = (false, false, false);
        let mut turns = List::Invalid;
        let ((), json) = Raw::around(reader, |request| {
            members!(request, |value| {
                "model" => once(&mut has_model, value, |value| Field::<Text>::load(value).map(drop)),
                "messages" => once(&mut has_turns, value, |value| turns.load_into(value)),
                "max_tokens" => once(&mut has_max_tokens, value, |value| {
                    Field::<NonZeroU32>::load(value).map(drop)
                }),
            } else |_| value.skip())
        })?;
        require::<Field<Text>>(has_model, "model", reader)?;
        require::<List<Turn>>(has_turns, "messages", reader)?;
        require::<Field<NonZeroU32>>(has_max_tokens, "max_tokens", reader)?;
        Ok(Self { json, turns })
    }
}

impl Save for Conversation<'_> {
    fn save(&self, out: &mut Writer) {
        self.json.save(out);
    }
}

impl<'j> Load<'j> for Turn<'j> {
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        load_in_place(reader)
    }

    #[inline(always)]
    fn blank() -> Option<Self> {
        Some(Self {
            role: Field::Invalid,
            last_text: None,
            is_plain_ascii: false,
            has_text: false,
            blocks: 0,
            content: Field::Invalid,
        })
    }

    #[inline(never)]
    fn load_into(&mut self, reader: &mut Reader<'j>) -> Result<()> {
        let (mut has_role, mut has_content, mut last_text) = (false, false, None);
        let mut each = |text: Option<Field<Text<'j>>>| {
            self.blocks += 1;
            if let Some(text) = text {
                self.has_text |= text.known().is_none_or(|text| !text.is_blank());
                last_text = Some(text);
            }
        };
        members!(reader, |value| {
            "role" => once(&mut has_role, value, |value| self.role.load_into(value)),
            "content" => once(&mut has_content, value, |value| {
                let read = |value: &mut _| Ok(Raw::around(value, |v| texts(v, &mut each))?.1);
                Field::read(value, read).map(|content| self.content = content)
            }),
        } else |_| value.skip())?;
        require::<Field<Role>>(has_role, "role", reader)?;
        require::<Field<Raw>>(has_content, "content", reader)?;
        if self.content.known().is_none() {
            (last_text, self.has_text) = (Some(self.content.and_then(|_| Field::Invalid)), true);
        }
        if let (Field::Known(Role::User), Some(text)) = (self.role, last_text) {
            self.is_plain_ascii = text.known().is_some_and(Text::is_plain_ascii);
            self.last_text = Some(text.and_then(|text| Field::Known(text.get())));
        }
        Ok(())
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
    let (mut has_type, mut has_body, mut is_text, mut body) = (false, false, None, None);
    members!(reader, |value| {
        "type" => once(&mut has_type, value, |kind| {
            is_text = Some(Field::read(kind, |kind| Ok(kind.string()? == "text"))?);
            Ok(())
        }),
        // A block of an unknown type may hold anything under this key.
        "text" => once(&mut has_body, value, |value| {
            body = Some(match value.peek()? {
                Kind::String => Ok(Load::load(value)?),
                _ => value.attempt(|value| Err(value.unexpected(Kind::String.name())))?,
            });
            Ok(())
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

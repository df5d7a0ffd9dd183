//! A conversation of any dialect: what was said, the calls, and their results.

use std::fmt::Display;

use super::brain::Header;
use super::builder::Builder;
use super::dialect;
use super::form::Form;
use super::output::{Output, Payload, Retrieved};
use super::place::{Place, Places};
use super::turns::{Turn, Turns};
use crate::diagnostic::{Position, Result};
use crate::json::{Cursor, Reader};

/// A conversation that borrows from its JSON text.
pub type Conversation<'j> = ConversationOf<Reader<'j>>;

/// A conversation in the values that `C` reads.
pub struct ConversationOf<C: Cursor> {
    /// Every call, in order.
    pub calls: Vec<Call<C>>,
    /// Every result, in order.
    pub results: Vec<ToolResult<C>>,
    pub(super) said: Vec<Said<C>>,
    /// Whatever else the agent was shown, such as its instructions and the tools' definitions.
    pub(super) shown: Vec<(Place, Payload<C>)>,
    pub(super) skeleton: Skeleton,
}

/// All that is known of a conversation apart from its content.
#[derive(Default)]
pub(super) struct Skeleton {
    pub places: Places,
    pub turns: Turns,
    pub header: Header,
    pub form: Option<Form>,
    /// How many messages were understood.
    pub messages: usize,
    /// The parts that were dropped although they may matter, each with the reason.
    pub unread: Vec<(Place, Box<str>)>,
    /// How many of those are a subagent's, on which the rest of the conversation does not depend.
    pub unread_asides: usize,
    /// Whether some lines of a log could not be read.
    pub lacks_lines: bool,
    /// What is left of a log's text: the words that may be ids, each where it first stood.
    pub words: String,
    /// Where the words of each place end.
    pub word_ends: Vec<(Place, usize)>,
    /// Whether those words are all that is left.
    pub lacks_text: bool,
    /// Whether earlier turns are absent, as they are from a response.
    pub starts_late: bool,
    /// Whether all that made the agent call is absent, as it is from JSON-RPC traffic.
    pub lacks_prompts: bool,
    /// The first turn of a response, whose calls no one has had the chance to answer.
    pub response: Option<Turn>,
    /// The first place where the agent saw what the record does not spell out, such as an image.
    pub first_opaque: Option<Place>,
    /// Where a user sent an image, a file or the like.
    pub user_media: Vec<(Turn, Place)>,
    /// What Brain delivered in place of an answer to a budgeted recall.
    pub packet: Option<Retrieved>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Speaker {
    #[default]
    User,
    Assistant,
    System,
    Tool,
}

/// A piece of text in a message.
pub(super) struct Said<C: Cursor> {
    pub place: Place,
    pub turn: Turn,
    pub speaker: Speaker,
    /// Whether it belongs to a subagent's side chain.
    pub is_aside: bool,
    pub text: Payload<C>,
}

/// When a call's result must come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Due {
    Anytime,
    /// The provider runs the tool, and may go through other calls first.
    FromProvider,
    /// Anthropic joins an assistant's messages that follow each other, so only a user interrupts.
    BeforeUserSpeaks,
    BeforeAnyoneSpeaks,
}

/// A request to a tool.
pub struct Call<C: Cursor> {
    /// The id that ties its result to it.
    pub id: Option<C::Str>,
    /// The tool.
    pub name: C::Str,
    /// Its arguments, decoded if they came as JSON in a string.
    pub arguments: Payload<C>,
    /// Whether its arguments may be any text, as those of a custom tool may.
    pub(super) takes_text: bool,
    pub(super) due: Due,
    pub(super) place: Place,
    pub(super) turn: Turn,
    pub(super) result: Option<u32>,
}

/// What a tool gave back.
pub struct ToolResult<C: Cursor> {
    /// The id of its call.
    pub id: Option<C::Str>,
    /// The tool, if the result names it.
    pub name: Option<C::Str>,
    /// Its output.
    pub output: Output<C>,
    pub(super) answers: Answers,
    pub(super) place: Place,
    pub(super) turn: Turn,
    pub(super) call: Option<u32>,
}

/// Which call a result answers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answers {
    /// The open call that its id or name picks.
    OpenCall,
    /// The same, if there is one: a JSON-RPC response may answer a request of another kind.
    OpenCallIfAny,
    /// The call of the same item.
    LastCall,
}

/// A call with its result. Either may be missing.
pub struct ToolUse<'c, C: Cursor> {
    /// The call.
    pub call: Option<&'c Call<C>>,
    /// Its result.
    pub result: Option<&'c ToolResult<C>>,
    /// Where that stands among the conversation's results.
    pub result_index: Option<usize>,
}

impl<'c, C: Cursor> ToolUse<'c, C> {
    /// The tool, or nothing for a result that has neither a call nor a name.
    pub fn name(&self) -> &'c str {
        let name = self.call.map(|call| &*call.name);
        name.or_else(|| self.result?.name.as_deref()).unwrap_or("")
    }

    /// Whether it is a call whose result is marked as an error.
    pub fn is_failed_call(&self) -> bool {
        self.call
            .and(self.result)
            .is_some_and(|result| result.output.is_error == Some(true))
    }

    /// The id that ties the result to the call.
    pub fn id(&self) -> Option<&'c str> {
        match self.call {
            Some(call) => call.id.as_deref(),
            None => self.result?.id.as_deref(),
        }
    }
}

/// Whether the output of the tool `name` counts as memory, when `tools` names those that do.
pub fn is_memory(name: &str, tools: Option<&[String]>) -> bool {
    tools.is_none_or(|tools| tools.iter().any(|tool| tool == name))
}

impl<C: Cursor> ConversationOf<C> {
    /// Reads a request, a response, a list of messages or one message.
    pub fn read(cursor: &mut C) -> Result<Self> {
        let mut builder = Builder::default();
        match dialect::read_conversation(&mut builder, cursor, true)? {
            true => builder.finish(),
            false => Err(dialect::unknown_form()),
        }
    }

    /// Reads a record that may be a conversation. Any other, or a lone message, gives `None`.
    /// What it retrieved is not known until [`Self::search_strings`] has run.
    pub fn read_if_known(cursor: &mut C) -> Result<Option<Self>> {
        let mut builder = Builder::default();
        let is_known = dialect::read_conversation(&mut builder, cursor, false)?;
        is_known.then(|| builder.finish_unsearched()).transpose()
    }

    pub(super) fn new(skeleton: Skeleton) -> Self {
        Self {
            calls: Vec::new(),
            results: Vec::new(),
            said: Vec::new(),
            shown: Vec::new(),
            skeleton,
        }
    }

    /// Whose format it has. None if it has only text, which several spell alike.
    pub fn form(&self) -> Option<Form> {
        self.skeleton.form
    }

    /// Every call with its result, and every result without a call, in order.
    pub fn tool_uses(&self) -> impl Iterator<Item = ToolUse<'_, C>> + Clone {
        let mut calls = self.calls.iter().peekable();
        let is_unpaired = |index: &usize| self.results[*index].is_unpaired();
        let mut unpaired = (0..self.results.len()).filter(is_unpaired).peekable();
        std::iter::from_fn(move || {
            let next_call = calls.peek().map(|call| call.place);
            let is_next =
                |index: &usize| next_call.is_none_or(|at| self.results[*index].place < at);
            let (call, result_index) = match unpaired.next_if(is_next) {
                None => calls
                    .next()
                    .map(|call| (Some(call), call.result.map(|at| at as usize)))?,
                index => (None, index),
            };
            let result = result_index.map(|index| &self.results[index]);
            Some(ToolUse {
                call,
                result,
                result_index,
            })
        })
    }

    /// Searches the outputs that came as strings.
    pub fn search_strings(&mut self) -> Result<()> {
        let mut outputs = self.results.iter_mut().map(|result| &mut result.output);
        outputs.try_for_each(Output::search_string)
    }

    /// Searches the outputs that are the caller's own values, as they are now.
    pub fn search_own_values(&mut self) -> Result<()> {
        self.results
            .iter_mut()
            .try_for_each(|result| result.output.search_own_value())
    }

    /// The uses of the tools that count as memory, each with its result.
    pub fn memory_results(
        &self,
        tools: Option<&[String]>,
    ) -> impl Iterator<Item = (ToolUse<'_, C>, &ToolResult<C>)> + Clone {
        let counted = self
            .tool_uses()
            .filter(move |used| is_memory(used.name(), tools));
        counted.filter_map(|used| used.result.map(|result| (used, result)))
    }

    /// What each of those tools returned, or the packet that Brain chose from it.
    pub fn retrieved(&self, tools: Option<&[String]>) -> impl Iterator<Item = &Retrieved> + Clone {
        let packet = self.skeleton.packet.as_ref();
        let results = self.memory_results(tools).filter(move |_| packet.is_none());
        packet
            .into_iter()
            .chain(results.map(|(_, result)| result.output.retrieved()))
    }

    /// Whether every part was read on which its calls and results may depend.
    pub fn is_whole(&self) -> bool {
        let skeleton = &self.skeleton;
        skeleton.unread.len() == skeleton.unread_asides && !skeleton.lacks_lines
    }

    /// The parts that were dropped although they may matter: each one's pointer, and the reason.
    pub fn unread_parts(&self) -> impl Iterator<Item = (impl Display, &str)> {
        let unread = self.skeleton.unread.iter();
        unread.map(|(place, reason)| (self.pointer(*place), &**reason))
    }

    pub(super) fn pointer(&self, place: Place) -> impl Display {
        self.skeleton.places.pointer(place)
    }
}

impl<C: Cursor> ToolResult<C> {
    pub(super) fn is_unpaired(&self) -> bool {
        self.call.is_none() && self.answers != Answers::OpenCallIfAny
    }
}

impl<'j> Conversation<'j> {
    /// Reads a whole text: one JSON value, or a log that has one message or event a line.
    pub fn from_text(text: &'j str) -> Result<Self> {
        let mut reader = Reader::new(text);
        let first = reader.attempt(Self::read);
        let goes_on = |reader: &Reader| reader.rest_text().trim_ascii_start().starts_with('{');
        let read = match first {
            Ok(_) if goes_on(&reader) && text.trim_ascii_start().starts_with('{') => {
                Self::read_lines(text)
            }
            first => first.and_then(|first| reader.finish().and(first)),
        };
        read.map_err(|fault| fault.locate(text.as_bytes(), Position::START))
    }

    /// Reads the conversation at a JSON `pointer` within a record, and gives its JSON too. The
    /// members on the way there count as those of its request.
    pub fn read_at(
        record: &mut Reader<'j>,
        pointer: &str,
    ) -> Result<Option<(&'j str, Result<Self>)>> {
        let (mut builder, steps) = (Builder::default(), pointer.split('/').skip(1));
        let steps: Vec<_> = steps
            .map(|step| step.replace("~1", "/").replace("~0", "~"))
            .collect();
        let found = dialect::read_conversation_at(&mut builder, record, &steps)?;
        Ok(found.map(|(read, json)| (json, read.and_then(|()| builder.finish()))))
    }

    fn read_lines(text: &'j str) -> Result<Self> {
        let (mut builder, mut reader) = (Builder::default(), Reader::new(text));
        for index in 0.. {
            if !reader.next_value() {
                break;
            }
            let line = dialect::read_item_at(&mut builder, "", index, &mut reader);
            line.map_err(|fault| fault.under(index))?;
        }
        builder.finish()
    }
}

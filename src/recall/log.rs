//! A conversation that spans a file, one message or event a line.
//!
//! A log may be far larger than memory. So each line is read as any message is, and then cut down
//! to what the checks need: its calls and results without their text, and the words that may be ids.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::mem;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::builder::Builder;
use super::check::{ids_in_arguments, words_with_digits};
use super::conversation::{Call, Conversation, ConversationOf, Said, Speaker, ToolResult};
use super::dialect;
use super::output::Payload;
use super::place::Place;
use crate::diagnostic::Result;
use crate::json::{self, Layout, Reader};

/// Arguments up to this size are kept whole, so that a KIP command can be read later.
const MAX_KEPT_ARGUMENTS: usize = 4096;

type Owned = Reader<'static>;

/// A log that is being read. The paths of its findings start with the number of their line.
#[derive(Default)]
pub struct Log {
    builder: Builder<Owned>,
    /// A hash of each word with a digit that the agent was given.
    words: HashSet<u64>,
    has_question: bool,
    /// Where the assistant's last turn starts in what was said. Only that turn keeps its text.
    answer: usize,
}

impl Log {
    /// Reads the JSON on line `number`. After a fault, call [`Log::skip_line`].
    pub fn add_line(&mut self, number: usize, json: &str) -> Result<()> {
        let mut line = Builder {
            conversation: ConversationOf::new(mem::take(self.builder.outline())),
            progress: mem::take(&mut self.builder.progress),
        };
        let read = json::read(json, |json| {
            dialect::read_item_at(&mut line, "", number, json)
        });
        let Builder {
            conversation,
            progress,
        } = line;
        (self.builder.conversation.outline, self.builder.progress) =
            (conversation.outline, progress);
        for (place, shown) in conversation.shown {
            self.add_words(place, &shown);
            self.add_named_ids(place, &shown);
        }
        conversation
            .said
            .into_iter()
            .for_each(|said| self.add_said(said));
        conversation
            .calls
            .into_iter()
            .for_each(|call| self.add_call(call));
        conversation
            .results
            .into_iter()
            .for_each(|result| self.add_result(result));
        read
    }

    /// Notes that a line could not be read, which silences the checks that need every line.
    pub fn skip_line(&mut self) {
        self.builder.outline().lacks_lines = true;
    }

    /// The conversation of all the lines.
    pub fn finish(self) -> Conversation<'static> {
        drop(self.words);
        self.builder.finish().expect("its text was read before")
    }

    fn add_said(&mut self, said: Said<Reader>) {
        let Said {
            place,
            turn,
            speaker,
            is_aside,
            ..
        } = said;
        let is_kept = match speaker {
            Speaker::Assistant => !is_aside,
            Speaker::User => !mem::replace(&mut self.has_question, true),
            _ => false,
        };
        if speaker != Speaker::Assistant {
            self.add_words(place, &said.text);
            self.add_named_ids(place, &said.text);
        }
        let all = &mut self.builder.conversation.said;
        if speaker == Speaker::Assistant
            && is_kept
            && all.get(self.answer).is_none_or(|last| last.turn != turn)
        {
            let earlier = all[self.answer..]
                .iter_mut()
                .filter(|said| said.speaker == speaker);
            earlier.for_each(|said| said.text = Payload::Missing);
            self.answer = all.len();
        }
        let text = if is_kept {
            said.text.into_owned()
        } else {
            Payload::Missing
        };
        all.push(Said {
            place,
            turn,
            speaker,
            is_aside,
            text,
        });
    }

    fn add_call(&mut self, call: Call<Reader>) {
        let ids = ids_in_arguments(&call);
        let arguments = match (&call.arguments, call.arguments.json()) {
            (Payload::Prose(text), _) => {
                Payload::Prose(Cow::Borrowed(if text.is_empty() { "" } else { "…" }))
            }
            (_, Some(json)) if json.len() <= MAX_KEPT_ARGUMENTS && names_kip_read(json) => {
                Payload::Json(json.to_owned().into())
            }
            _ if ids.is_empty() => Payload::Missing,
            _ => {
                let (json, ()) = json::write(Layout::Compact, |out| {
                    out.object(|out| ids.iter().for_each(|(key, id)| out.key(key).string(id)));
                });
                Payload::Json(json.into())
            }
        };
        self.builder.conversation.calls.push(Call {
            id: call.id.map(owned),
            name: owned(call.name),
            arguments,
            takes_text: call.takes_text,
            due: call.due,
            place: call.place,
            turn: call.turn,
            result: None,
        });
    }

    fn add_result(&mut self, result: ToolResult<Reader>) {
        self.add_words(result.place, &result.output.payload);
        self.builder.conversation.results.push(ToolResult {
            id: result.id.map(owned),
            name: result.name.map(owned),
            output: result.output.without_text(),
            answers: result.answers,
            place: result.place,
            turn: result.turn,
            call: None,
        });
    }

    /// Keeps the words that may be ids, each where it first stood.
    fn add_words(&mut self, place: Place, text: &Payload<Reader>) {
        let words = text.spellings().flat_map(words_with_digits);
        let mut new = String::new();
        for word in words.filter(|word| self.words.insert(FixedState::default().hash_one(word))) {
            new.extend([word, " "]);
        }
        if !new.is_empty() {
            self.builder.outline().words.push((place, new.into()));
        }
    }

    /// Keeps the ids of memories that a user or the system named.
    fn add_named_ids(&mut self, place: Place, text: &Payload<Reader>) {
        let ids = text.named_ids();
        if !ids.is_empty() {
            self.builder
                .conversation
                .shown
                .push((place, Payload::Prose(ids.join(" ").into())));
        }
    }
}

fn owned(text: Cow<str>) -> Cow<'static, str> {
    text.into_owned().into()
}

/// Whether arguments may hold a command whose result is read by what it asks.
fn names_kip_read(json: &str) -> bool {
    ["FIND", "LIST", "DESCRIBE"]
        .iter()
        .any(|verb| json.contains(verb))
}

//! A conversation of any shape, as one sequence of prose, calls and results.

use std::borrow::Cow;
use std::fmt::{self, Display};

use super::output::{Output, Value};
use super::requests::OtherRequests;
use super::source::Source;
use super::trace::Trace;
use crate::diagnostic::{Fault, Result};
use crate::json::Kind;

/// Where something stands in a conversation. It displays as a JSON pointer.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub(super) under_messages: bool,
    pub(super) message: usize,
    pub(super) within: Option<(&'static str, usize)>,
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let root = if self.under_messages { "/messages" } else { "" };
        write!(f, "{root}/{}", self.message)?;
        self.within
            .map_or(Ok(()), |(key, index)| write!(f, "/{key}/{index}"))
    }
}

/// A string of prose, left as the source holds it.
pub(super) struct Prose<K> {
    pub place: Place,
    pub by_assistant: bool,
    pub text: K,
}

/// A request to a tool.
pub(super) struct Call<'a, K> {
    pub place: Place,
    pub id: Option<Cow<'a, str>>,
    pub name: Cow<'a, str>,
    pub arguments: Arguments<K>,
}

pub(super) enum Arguments<K> {
    Missing,
    Data(K),
    /// Data, or JSON in a string.
    Carried(K),
}

impl<K: Clone> Arguments<K> {
    pub(super) fn decode<'a, S: Source<'a, Kept = K>>(&self) -> Result<Value<K>> {
        match self {
            Self::Missing => Ok(Value::Missing),
            Self::Data(kept) => Ok(Value::Kept(kept.clone())),
            Self::Carried(kept) => Value::from_arguments::<S>(kept.clone()),
        }
    }
}

/// A tool's result.
pub(super) struct Reply<'a, K> {
    pub place: Place,
    pub to: Addressee,
    pub id: Option<Cow<'a, str>>,
    pub name: Option<Cow<'a, str>>,
    pub output: Output<K>,
}

/// Which call a result answers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Addressee {
    /// The open call that its id or name picks.
    OpenCall,
    /// The same, if there is one: a JSON-RPC response may answer a request of another kind.
    OpenCallIfAny,
    /// The call of the same item.
    LastCall,
}

/// The messages of a conversation, whatever their shape.
pub struct Transcript<'a, K> {
    pub(super) prose: Vec<Prose<K>>,
    pub(super) calls: Vec<Call<'a, K>>,
    /// Each result, after the number of calls before it.
    pub(super) replies: Vec<(usize, Reply<'a, K>)>,
    /// How many results were met, those that are malformed or not final included.
    pub(super) results_met: usize,
    pub(super) other_requests: OtherRequests<'a>,
    /// The system prompt, where it stands beside the messages.
    pub(super) system: Option<K>,
}

impl<'a, K: Clone> Transcript<'a, K> {
    /// Reads an array of messages, or an object that has one as its `messages`.
    pub fn read<S: Source<'a, Kept = K>>(source: &mut S) -> Result<Self> {
        let mut transcript = Self::empty();
        match source.kind()? {
            Kind::Array => transcript.read_messages(source, false)?,
            Kind::Object => {
                let (mut has_messages, mut system) = (false, None);
                source.object(|value, key| match key {
                    "messages" => {
                        (transcript, has_messages) = (Self::empty(), true);
                        transcript.read_messages(value, true)
                    }
                    "system" | "instructions" => value.keep().map(|kept| system = Some(kept)),
                    _ => value.skip(),
                })?;
                if !has_messages {
                    return Err(Fault::schema("a conversation needs `messages`"));
                }
                transcript.system = system;
            }
            other => return Err(unexpected("a conversation or its messages", other)),
        }
        Ok(transcript)
    }

    /// Pairs the calls with their results.
    pub fn into_trace(self) -> Trace<'a, K> {
        Trace::pair(self.calls, self.replies)
    }

    fn empty() -> Self {
        Self {
            prose: Vec::new(),
            calls: Vec::new(),
            replies: Vec::new(),
            results_met: 0,
            other_requests: OtherRequests::default(),
            system: None,
        }
    }

    fn read_messages<S: Source<'a, Kept = K>>(
        &mut self,
        source: &mut S,
        under_messages: bool,
    ) -> Result<()> {
        let mut place = Place {
            under_messages,
            message: 0,
            within: None,
        };
        source.array(|message| {
            self.read_message(message, place)?;
            place.message += 1;
            Ok(())
        })
    }
}

#[cold]
pub(super) fn unexpected(expected: &str, found: Kind) -> Box<Fault> {
    Fault::schema(format_args!("expected {expected}, found {}", found.name()))
}

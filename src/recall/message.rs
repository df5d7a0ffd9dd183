//! Telling the shapes of messages and parts apart.

use super::members::{Members, Progress, Role, Type};
use super::source::Source;
use super::transcript::{Addressee, Place, Prose, Transcript, unexpected};
use crate::diagnostic::{Fault, Result};
use crate::json::Kind;

impl<'a, K: Clone> Transcript<'a, K> {
    /// Reads one item of the list of messages.
    pub(super) fn read_message<S: Source<'a, Kept = K>>(
        &mut self,
        source: &mut S,
        place: Place,
    ) -> Result<()> {
        let (prose, calls, replies) = (self.prose.len(), self.calls.len(), self.replies.len());
        let results_met = self.results_met;
        let mut message = Members::default();
        source.object(|value, key| {
            // The parts hold the bulk of a conversation, so they are read on a guess, not twice.
            let may_have_parts = matches!(message.kind, None | Some(Type::Message));
            if key != "content" || !may_have_parts || value.kind()? != Kind::Array {
                return message.read(value, key);
            }
            let read = |parts: &mut S| parts.attempt(|parts| self.read_parts(parts, place));
            let (parts, body) = value.keeping(read)?;
            (message.parts, message.body) = (Some(parts), Some(body));
            Ok(())
        })?;

        if message.kind == Some(Type::Foreign) {
            return Err(foreign("has its speaker as its `type`"));
        }
        let is_message = matches!(message.kind, None | Some(Type::Message));
        if is_message && message.has_foreign_parts && message.body.is_none() {
            return Err(foreign("has `parts` and no `content`"));
        }

        let has_parts = match (message.kind, message.role) {
            (None | Some(Type::Message), Some(Role::Tool)) => self.results_met > results_met,
            (None | Some(Type::Message), role) => role.is_some(),
            _ => false,
        };
        if !has_parts {
            self.prose.truncate(prose);
            self.calls.truncate(calls);
            self.replies.truncate(replies);
            return self.add_item::<S>(message, place);
        }
        let content = match (message.parts.take(), &message.body) {
            (Some(parts), _) => parts,
            (None, Some(body)) => self.read_part(&mut S::open(body), place),
            (None, None) => Ok(()),
        };
        content.map_err(|fault| fault.under("content"))?;
        if message.role == Some(Role::Tool) {
            self.prose.truncate(prose);
        }
        for prose in &mut self.prose[prose..] {
            prose.by_assistant = message.role == Some(Role::Assistant);
        }
        if message.function.is_some() {
            self.calls.push(message.call::<S>(place)?);
        }
        let Some(tool_calls) = &message.tool_calls else {
            return Ok(());
        };
        let calls = self.read_tool_calls(&mut S::open(tool_calls), place);
        calls.map_err(|fault| fault.under("tool_calls"))
    }

    fn read_parts<S: Source<'a, Kept = K>>(&mut self, source: &mut S, place: Place) -> Result<()> {
        let mut indexes = 0..;
        source.array(|part| {
            let within = indexes.next().map(|index| ("content", index));
            self.read_part(part, Place { within, ..place })
        })
    }

    fn read_part<S: Source<'a, Kept = K>>(&mut self, source: &mut S, place: Place) -> Result<()> {
        match source.kind()? {
            Kind::String => source.keep().map(|text| self.add_prose(text, place)),
            Kind::Object => {
                let mut part = Members::default();
                source.object(|value, key| part.read(value, key))?;
                match part.kind {
                    Some(_) => self.add_item::<S>(part, place),
                    None => Err(Fault::schema("a part of a message needs a `type`")),
                }
            }
            other => Err(unexpected("text or a part of a message", other)),
        }
    }

    fn read_tool_calls<S: Source<'a, Kept = K>>(
        &mut self,
        source: &mut S,
        place: Place,
    ) -> Result<()> {
        let mut indexes = 0..;
        source.array(|item| {
            let within = indexes.next().map(|index| ("tool_calls", index));
            let mut call = Members::default();
            item.object(|value, key| call.read(value, key))?;
            self.calls.push(call.call::<S>(Place { within, ..place })?);
            Ok(())
        })
    }

    /// Adds a part, or a message that has no parts.
    fn add_item<S: Source<'a, Kept = K>>(&mut self, item: Members<K>, place: Place) -> Result<()> {
        let has_outcome = item.body.is_some() || item.error.is_some();
        let is_mcp_result = item.structured.is_some() || item.is_error.is_some() && has_outcome;
        let to = match item.kind {
            Some(Type::Other | Type::Foreign) => return Ok(()),
            Some(Type::Text) => {
                let text = item
                    .text
                    .ok_or_else(|| Fault::schema("a text part needs `text`"))?;
                return match S::open(&text).kind()? {
                    Kind::String => {
                        self.add_prose(text, place);
                        Ok(())
                    }
                    other => Err(unexpected("a string", other).under("text")),
                };
            }
            Some(Type::AndaCall | Type::Call) => return self.add_call::<S>(&item, place),
            Some(Type::AndaOutput | Type::Result) => Addressee::OpenCall,
            Some(Type::CallAndResult) => {
                self.add_call::<S>(&item, place)?;
                if !has_outcome && item.progress != Progress::Failed {
                    return Ok(());
                }
                Addressee::LastCall
            }
            _ if item.is_json_rpc => {
                let id = item.rpc_id::<S>()?;
                let requests = &mut self.other_requests;
                match (item.calls_tool, id) {
                    (Some(true), id) => {
                        id.inspect(|id| requests.note_call(id));
                        return self.add_call::<S>(&item, place);
                    }
                    (Some(false), Some(id)) => {
                        requests.add(id);
                        return Ok(());
                    }
                    _ if !has_outcome => return Ok(()),
                    (_, Some(id)) if requests.take_response::<S>(&id, item.body.as_ref())? => {
                        return Ok(());
                    }
                    _ => Addressee::OpenCallIfAny,
                }
            }
            _ if item.role == Some(Role::Tool) || is_mcp_result => Addressee::OpenCall,
            _ => return Err(foreign("needs a `role` or a `type`")),
        };
        self.results_met += 1;
        if item.progress != Progress::Running {
            self.replies
                .push((self.calls.len(), item.reply::<S>(place, to)?));
        }
        Ok(())
    }

    fn add_call<S: Source<'a, Kept = K>>(&mut self, item: &Members<K>, place: Place) -> Result<()> {
        self.calls.push(item.call::<S>(place)?);
        Ok(())
    }

    fn add_prose(&mut self, text: K, place: Place) {
        let by_assistant = false;
        self.prose.push(Prose {
            place,
            by_assistant,
            text,
        });
    }
}

#[cold]
fn foreign(flaw: &str) -> Box<Fault> {
    Fault::schema(format_args!(
        "this message {flaw}; the shapes that can be read are those of Anda, Anthropic, \
         OpenAI Chat, OpenAI Responses and MCP"
    ))
}

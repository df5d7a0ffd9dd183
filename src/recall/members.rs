//! The members of a message or part, under every name that Anda, Anthropic, OpenAI and MCP use.

use std::borrow::Cow;

use super::output::Output;
use super::source::Source;
use super::transcript::{Addressee, Arguments, Call, Place, Reply, unexpected};
use crate::diagnostic::{Fault, Result};
use crate::json::Kind;

/// What a `type` makes of a message or part.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Message,
    Text,
    AndaCall,
    AndaOutput,
    Call,
    Result,
    CallAndResult,
    /// A speaker, as LangChain and some logs give it. As a part it is like any unknown type.
    Foreign,
    /// Thinking, media, and the tools that a provider runs for itself.
    Other,
}

impl Type {
    fn named(name: &str) -> Self {
        match name {
            "message" => Self::Message,
            "text" | "Text" | "input_text" | "output_text" => Self::Text,
            "ToolCall" => Self::AndaCall,
            "ToolOutput" => Self::AndaOutput,
            "tool_use" | "mcp_tool_use" | "function_call" | "custom_tool_call" => Self::Call,
            "tool_result" | "mcp_tool_result" => Self::Result,
            "function_call_output" | "custom_tool_call_output" => Self::Result,
            "mcp_call" => Self::CallAndResult,
            "human" | "ai" | "tool" | "user" | "assistant" | "system" => Self::Foreign,
            "AIMessageChunk" | "ToolMessageChunk" | "constructor" => Self::Foreign,
            _ => Self::Other,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Assistant,
    Tool,
    /// A user, or the system.
    Other,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Progress {
    #[default]
    Done,
    Running,
    Failed,
}

/// The members of a message or part. They are put aside unread until the shape is known, so that
/// a part of an unknown type may have any members.
pub(super) struct Members<K> {
    pub kind: Option<Type>,
    pub role: Option<Role>,
    pub progress: Progress,
    pub is_error: Option<bool>,
    pub is_json_rpc: bool,
    /// Whether its `method` is `tools/call`, if it has one.
    pub calls_tool: Option<bool>,
    /// It has `parts`, as Gemini's messages do.
    pub has_foreign_parts: bool,
    name: Option<K>,
    id: Option<K>,
    call_id: Option<K>,
    arguments: Option<K>,
    pub function: Option<K>,
    pub tool_calls: Option<K>,
    pub text: Option<K>,
    pub error: Option<K>,
    pub structured: Option<K>,
    /// `content`, `output` or `result`.
    pub body: Option<K>,
    /// The body, if the members before it already said how to read it.
    output: Option<Output<K>>,
    /// Whether the body made sense as a list of parts, if it was read as one.
    pub parts: Option<Result<()>>,
}

impl<K> Default for Members<K> {
    fn default() -> Self {
        Self {
            kind: None,
            role: None,
            progress: Progress::Done,
            is_error: None,
            is_json_rpc: false,
            calls_tool: None,
            has_foreign_parts: false,
            name: None,
            id: None,
            call_id: None,
            arguments: None,
            function: None,
            tool_calls: None,
            text: None,
            error: None,
            structured: None,
            body: None,
            output: None,
            parts: None,
        }
    }
}

impl<K: Clone> Members<K> {
    #[inline]
    pub(super) fn read<'a, S: Source<'a, Kept = K>>(
        &mut self,
        value: &mut S,
        key: &str,
    ) -> Result<()> {
        match key {
            "type" => self.kind = value.with_str(Type::named)?,
            "role" => {
                self.role = value.with_str(|role| match role {
                    "assistant" | "model" => Role::Assistant,
                    "tool" | "function" => Role::Tool,
                    _ => Role::Other,
                })?;
            }
            "status" => {
                let progress = value.with_str(|status| match status {
                    "running" => Progress::Running,
                    "failed" => Progress::Failed,
                    _ => Progress::Done,
                })?;
                self.progress = progress.unwrap_or_default();
            }
            "isError" | "is_error" => self.is_error = value.flag()?,
            "jsonrpc" => self.is_json_rpc = value.optional(S::skip)?.is_some(),
            "method" => self.calls_tool = value.with_str(|name| name == "tools/call")?,
            "parts" => self.has_foreign_parts = value.optional(S::skip)?.is_some(),
            "name" => self.name = value.optional(S::keep)?,
            "id" => self.id = value.optional(S::keep)?,
            "callId" | "call_id" | "tool_call_id" | "tool_use_id" | "toolUseId" => {
                keep_unless_null(value, &mut self.call_id)?;
            }
            "args" | "arguments" | "input" => keep_unless_null(value, &mut self.arguments)?,
            "function" | "function_call" | "custom" | "params" => {
                keep_unless_null(value, &mut self.function)?;
            }
            "tool_calls" => self.tool_calls = value.optional(S::keep)?,
            "text" => self.text = value.optional(S::keep)?,
            "error" => self.error = value.optional(S::keep)?,
            "structuredContent" | "structured_content" => {
                keep_unless_null(value, &mut self.structured)?;
            }
            "content" | "output" | "result" if value.null()? => {}
            "content" | "output" | "result" => {
                let is_result = matches!(self.kind, Some(Type::Result | Type::CallAndResult));
                let (output, body) = value.keeping(|body| match self.kind {
                    Some(Type::AndaOutput) => Output::read_data(body).map(Some),
                    _ if is_result || self.role == Some(Role::Tool) => {
                        Output::read_carrier(body).map(Some)
                    }
                    _ => body.skip().map(|()| None),
                })?;
                (self.output, self.body) = (output, Some(body));
            }
            _ => value.skip()?,
        }
        Ok(())
    }

    /// The `id` of a JSON-RPC request or response.
    pub(super) fn rpc_id<'a, S: Source<'a, Kept = K>>(&self) -> Result<Option<Cow<'a, str>>> {
        read_id::<S>(self.id.as_ref())
    }

    pub(super) fn call<'a, S: Source<'a, Kept = K>>(&self, place: Place) -> Result<Call<'a, K>> {
        let mut function = Self::default();
        if let Some(kept) = &self.function {
            S::open(kept).object(|value, key| function.read(value, key))?;
        }
        let name = function.name.as_ref().or(self.name.as_ref());
        let name = name.ok_or_else(|| Fault::schema("a tool call needs a `name`"))?;
        Ok(Call {
            place,
            id: read_id::<S>(self.call_id.as_ref().or(self.id.as_ref()))?,
            name: S::open(name)
                .string()
                .map_err(|fault| fault.under("name"))?,
            arguments: match function.arguments.or_else(|| self.arguments.clone()) {
                Some(data) if self.kind == Some(Type::AndaCall) => Arguments::Data(data),
                Some(carried) => Arguments::Carried(carried),
                None => Arguments::Missing,
            },
        })
    }

    pub(super) fn reply<'a, S: Source<'a, Kept = K>>(
        self,
        place: Place,
        to: Addressee,
    ) -> Result<Reply<'a, K>> {
        let read = |kept: &K| match self.kind {
            Some(Type::AndaOutput) => Output::read_data(&mut S::open(kept)),
            _ => Output::read_carrier(&mut S::open(kept)),
        };
        let body = || match self.output {
            Some(output) => Ok(Some(output)),
            None => self
                .body
                .as_ref()
                .or(self.error.as_ref())
                .map(read)
                .transpose(),
        };
        let mut output = match &self.structured {
            Some(data) => {
                Output::prefer_structured::<S>(Output::read_data(&mut S::open(data))?, body)?
            }
            None => body()?.unwrap_or_else(Output::missing),
        };
        let failed = self.progress == Progress::Failed || self.error.is_some();
        // Of these marks an error outranks a success, which outranks no mark.
        output.is_error = output
            .is_error
            .max(self.is_error)
            .max(failed.then_some(true));
        if output.is_error == Some(true) {
            output.found.mark_failed();
        }
        // Elsewhere the `id` of a result is its own, and not its call's.
        let id = self.call_id.or(self.id.filter(|_| self.is_json_rpc));
        let name = self.name.map(|name| S::open(&name).string()).transpose();
        Ok(Reply {
            place,
            to,
            id: read_id::<S>(id.as_ref())?,
            name: name.map_err(|fault| fault.under("name"))?,
            output,
        })
    }
}

/// Several keys may spell one member, and an SDK's object has those it does not use as null.
#[inline]
fn keep_unless_null<'a, S: Source<'a>>(value: &mut S, member: &mut Option<S::Kept>) -> Result<()> {
    if !value.null()? {
        *member = Some(value.keep()?);
    }
    Ok(())
}

/// Reads a call's id. Some servers send an empty one for none, and JSON-RPC allows a number.
fn read_id<'a, S: Source<'a>>(kept: Option<&S::Kept>) -> Result<Option<Cow<'a, str>>> {
    let Some(mut source) = kept.map(S::open) else {
        return Ok(None);
    };
    match source.kind()? {
        Kind::String => Ok(Some(source.string()?).filter(|id| !id.is_empty())),
        Kind::Number => Ok(source.float()?.map(|id| id.to_string().into())),
        other => Err(unexpected("a string as the call's id", other)),
    }
}

//! LangChain's messages: flat, under `data`, or under the `kwargs` of a constructor.

use super::chat;
use crate::diagnostic::Result;
use crate::json::{Cursor, Kind};
use crate::recall::builder::Builder;
use crate::recall::conversation::{Due, Speaker};
use crate::recall::node::{Node, Object};
use crate::recall::output::{Output, Payload};

pub(super) fn item<C: Cursor>(
    builder: &mut Builder<C>,
    item: Object<C>,
    kind: &str,
) -> Result<bool> {
    let class = match item
        .get("id")
        .filter(|path| kind == "constructor" && path.is(Kind::Array))
    {
        Some(path) => path.items()?.last().map(Node::as_id).transpose()?.flatten(),
        None => None,
    };
    let name = class.as_deref().unwrap_or(kind);
    let speaker = match name.trim_end_matches("Chunk").trim_end_matches("Message") {
        "human" | "Human" | "user" => Some(Speaker::User),
        "ai" | "AI" | "assistant" => Some(Speaker::Assistant),
        "system" | "System" => Some(Speaker::System),
        "tool" | "Tool" | "function" | "Function" => Some(Speaker::Tool),
        "chat" | "Chat" => None,
        _ => return Ok(false),
    };
    let read = |builder: &mut Builder<C>, fields: Object<C>| match speaker {
        _ if fields.nullable("content").is_none() => Ok(false),
        Some(speaker) => message(builder, fields, speaker).map(|()| true),
        None => super::message(builder, fields).map(|()| true),
    };
    match item.any_with_key(["data", "kwargs"]) {
        Some((key, fields)) if fields.is(Kind::Object) && !item.has("content") => {
            builder.under(key, |builder| read(builder, fields.object()?))
        }
        _ => read(builder, item),
    }
}

fn message<C: Cursor>(
    builder: &mut Builder<C>,
    message: Object<C>,
    speaker: Speaker,
) -> Result<()> {
    builder.message(speaker);
    super::unknown::hidden_record(builder, message, "");
    if speaker == Speaker::Tool {
        return chat::tool_message(builder, message);
    }
    let first_call = builder.conversation.calls.len();
    let is_filled = |key| {
        message
            .get(key)
            .is_some_and(|list| list.items().is_ok_and(|all| !all.is_empty()))
    };
    let lists_calls = is_filled("tool_calls") || is_filled("invalid_tool_calls");
    super::content(builder, message, |builder, node| {
        part(builder, node, lists_calls)
    })?;
    builder.each(message, "tool_calls", chat::call)?;
    builder.each(message, "invalid_tool_calls", invalid_call)?;
    if let Some(older) = message.inner("additional_kwargs")?.filter(|_| !lists_calls) {
        builder.under("additional_kwargs", |builder| chat::calls(builder, older))?;
    }
    let read = ["content", "tool_calls", "invalid_tool_calls"];
    super::unknown::calls_beside(builder, message, read, first_call);
    // LangChain does not say which provider, if any, would refuse a late result.
    let calls = builder.conversation.calls[first_call..].iter_mut();
    calls
        .filter(|call| call.due != Due::FromProvider)
        .for_each(|call| call.due = Due::Anytime);
    Ok(())
}

/// The content keeps the provider's own blocks, which repeat the calls that the message lists.
fn part<C: Cursor>(builder: &mut Builder<C>, node: &Node<C>, lists_calls: bool) -> Result<()> {
    if !node.is(Kind::Object) {
        return super::part(builder, node);
    }
    let block = node.object()?;
    match block.word("type")?.as_deref().unwrap_or_default() {
        "tool_use" | "function_call" | "custom_tool_call" | "computer_call" | "tool_call"
        | "tool_call_chunk" | "invalid_tool_call"
            if lists_calls => {}
        "tool_call" => chat::call(builder, node)?,
        "server_tool_call" => {
            let arguments = Payload::data(block.get("args"));
            builder
                .call(block.id(["id"])?, block.name()?, arguments)?
                .due = Due::FromProvider;
        }
        "server_tool_result" => {
            let output = Output::of_result(block, block.get("output"))?;
            builder.result(block.id(["tool_call_id"])?, None, output);
            builder.opaque();
        }
        _ => super::part(builder, node)?,
    }
    Ok(())
}

/// A call that LangChain could not parse may lack even its name.
fn invalid_call<C: Cursor>(builder: &mut Builder<C>, node: &Node<C>) -> Result<()> {
    let call = node.object()?;
    let name = call.name()?.unwrap_or_else(|| String::new().into());
    let arguments = Payload::carried(call.get("args"))?;
    builder
        .call(call.id(["id"])?, Some(name), arguments)
        .map(drop)
}

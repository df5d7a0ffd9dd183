//! What stands around the messages: a request, a response, a line of a batch or a saved run.

use super::lists::{LISTS, Lists, list};
use super::{bedrock, chat, gemini, responses, unknown};
use crate::diagnostic::Result;
use crate::json::{Cursor, Kind};
use crate::recall::builder::Builder;
use crate::recall::node::{Ahead, Node, Object};

/// The keys under which a line of a batch has its request, and its response.
const REQUESTS: [&str; 6] = [
    "params",
    "body",
    "request",
    "modelInput",
    "input",
    "converse",
];
const RESPONSES: [&str; 5] = ["response", "result", "body", "message", "modelOutput"];
/// The keys under which a response has what the model answered.
const ANSWERS: [&str; 4] = ["content", "choices", "output", "candidates"];
const MAX_NESTING: usize = 2;

/// What a request shows the agent before its messages.
#[rustfmt::skip]
const PREAMBLE: [&str; 13] = [
    "system", "instructions", "systemInstruction", "system_instruction",
    "system_prompt", "systemPrompt", "system_message",
    "tools", "functions", "toolConfig", "promptVariables", "config", "documents",
];
/// The keys that refer to earlier turns or instructions, which the provider keeps.
#[rustfmt::skip]
const KEPT_BY_PROVIDER: [&str; 4] =
    ["previous_response_id", "conversation", "cachedContent", "cached_content"];

/// Reads any form of conversation, and says whether the value is one.
pub(in crate::recall) fn read_conversation<C: Cursor>(
    builder: &mut Builder<C>,
    cursor: &mut C,
    takes_lone_message: bool,
) -> Result<bool> {
    match cursor.kind()? {
        Kind::Array => list(builder, "", cursor).map(|()| true),
        Kind::Object => {
            let mut lists = Lists::new();
            let is_known = body(builder, cursor, &mut lists, 0, takes_lone_message)?;
            lists.report_others(builder).map(|()| is_known)
        }
        _ => Err(Node::read(cursor, "", Ahead::Nothing)?.unexpected("a conversation")),
    }
}

/// Reads the conversation that `steps` lead to, if they lead anywhere, and keeps it.
pub(in crate::recall) fn read_conversation_at<C: Cursor>(
    builder: &mut Builder<C>,
    cursor: &mut C,
    steps: &[String],
) -> Result<Option<(Result<()>, C::Kept)>> {
    let Some((step, further)) = steps.split_first() else {
        let read = |value: &mut C| match read_conversation(builder, value, true)? {
            true => Ok(()),
            false => Err(unknown::unknown_form()),
        };
        return cursor.keeping(|value| value.attempt(read)).map(Some);
    };
    let (mut found, mut indexes) = (None, 0_usize..);
    let mut member = |value: &mut C, key: &str| {
        if key == step && found.is_none() {
            found = read_conversation_at(builder, value, further)?;
        } else if PREAMBLE.contains(&key) {
            builder.shown(&Node::read(value, key, Ahead::Nothing)?);
        } else {
            value.skip()?;
        }
        Ok(())
    };
    match cursor.kind()? {
        Kind::Object => cursor.object(member)?,
        Kind::Array => {
            cursor.array(|item| member(item, &indexes.next().unwrap_or(0).to_string()))?
        }
        _ => cursor.skip()?,
    }
    Ok(found)
}

/// A request's messages are read as they come, since they may be many. All else waits for them.
fn body<C: Cursor>(
    builder: &mut Builder<C>,
    cursor: &mut C,
    lists: &mut Lists<C>,
    nesting: usize,
    takes_lone_message: bool,
) -> Result<bool> {
    const USUAL_MEMBERS: usize = 8;
    let first_call = builder.conversation.calls.len();
    let (mut is_known, mut members) = (false, Vec::with_capacity(USUAL_MEMBERS));
    let among = |keys: &[&'static str], key: &str| keys.iter().copied().find(|&known| known == key);
    cursor.object(|value, key| {
        let kind = value.json_kind()?;
        if let Some(key) = among(&LISTS, key)
            && (key == LISTS[0] || kind == Some(Kind::Array))
        {
            match lists.add(builder, key, value)? {
                None => is_known = true,
                Some(other) => members.push(Node::read(&mut C::open(&other), key, Ahead::Nothing)?),
            }
        } else if let (Some(Kind::Object), Some(key)) = (kind, among(&REQUESTS, key))
            && nesting < MAX_NESTING
        {
            // Starting again would lose what else a request holds.
            let shown_before = lists.shown_before.take();
            let is_request = builder.at(key, None, |builder| {
                body(builder, value, lists, nesting + 1, false)
            })?;
            lists.shown_before = shown_before.filter(|_| !is_request);
            is_known |= is_request;
        } else {
            let ahead = if key == "output" { "content" } else { key };
            members.push(Node::read(
                value,
                key,
                Ahead::under(ahead, Ahead::MAX_LEVELS),
            )?);
        }
        Ok(())
    })?;
    let members = Object::new(&members);
    is_known |= responses::text_request(builder, members)?;
    if is_known {
        preamble(builder, members);
    }
    let is_response = response(builder, members, nesting)?;
    is_known |= is_response;
    if !is_known && takes_lone_message && (members.has("role") || super::is_log_line(members)?) {
        builder.begin_turn();
        return super::item(builder, members).map(|()| true);
    }
    // A line of a batch whose request failed has nothing else.
    is_known |= members.has("custom_id") && members.any(["result", "response", "error"]).is_some();
    if is_known {
        builder.skeleton().header.read(members)?;
    }
    let reported = builder.skeleton().unread.len();
    if builder.skeleton().messages > 0 {
        unknown::record_beside(builder, members);
    }
    if is_known && builder.skeleton().unread.len() == reported {
        let answers = ANSWERS.into_iter().filter(move |_| is_response);
        unknown::calls_beside(
            builder,
            members,
            PREAMBLE.into_iter().chain(answers),
            first_call,
        );
    }
    Ok(is_known)
}

fn preamble<C: Cursor>(builder: &mut Builder<C>, request: Object<C>) {
    let shown = PREAMBLE.iter().filter_map(|key| request.get(key));
    shown.for_each(|member| builder.shown(member));
    builder.skeleton().starts_late |= request.any(KEPT_BY_PROVIDER).is_some();
    if request.any(["prompt", "mcp_servers"]).is_some() {
        builder.opaque();
    }
}

/// Reads the response that `body` is or holds, and says whether there is one.
fn response<C: Cursor>(builder: &mut Builder<C>, body: Object<C>, nesting: usize) -> Result<bool> {
    if super::anthropic::response(builder, body)?
        || chat::response(builder, body)?
        || responses::response(builder, body)?
        || gemini::response(builder, body)?
        || bedrock::response(builder, body)?
    {
        return Ok(true);
    }
    // A log's line has a whole response as its `message`, and is not one itself.
    if nesting >= MAX_NESTING || super::is_log_line(body)? {
        return Ok(false);
    }
    for key in RESPONSES {
        if let Some(inner) = body.inner(key)?
            && builder.under(key, |builder| response(builder, inner, nesting + 1))?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

//! What stands around the messages: a request, a response, a line of a batch or a saved run.

use super::lists::{LISTS, Lists, list};
use super::repeated_response::BeforeResponse;
use super::{bedrock, chat, gemini, responses, unknown};
use crate::diagnostic::Result;
use crate::json::{Cursor, Kind};
use crate::recall::builder::Builder;
use crate::recall::form::Form;
use crate::recall::node::{Ahead, Node, Object};

/// The keys under which a line of a batch has its request, and its response.
pub(in crate::recall) const REQUESTS: [&str; 6] = [
    "params",
    "body",
    "request",
    "modelInput",
    "input",
    "converse",
];
const RESPONSES: [&str; 5] = ["response", "result", "body", "message", "modelOutput"];
/// A response, or a line of a batch without its request, has one of these keys.
#[rustfmt::skip]
pub(in crate::recall) const RESPONSE_SIGNS: [&str; 9] = [
    "stop_reason", "choices", "output", "candidates", "promptFeedback", "prompt_feedback",
    "custom_id", "response", "modelOutput",
];
const MAX_NESTING: usize = 2;

/// What a request shows the agent before its messages.
#[rustfmt::skip]
const PREAMBLE: [&str; 13] = [
    "system", "instructions", "systemInstruction", "system_instruction",
    "system_prompt", "systemPrompt", "system_message",
    "tools", "functions", "toolConfig", "promptVariables", "config", "documents",
];
/// The keys that refer to earlier turns or instructions, which the provider keeps.
const KEPT_BY_PROVIDER: [&str; 3] = ["previous_response_id", "cachedContent", "cached_content"];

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
    let (mut found, mut indexes, mut siblings) = (None, 0_usize.., Vec::new());
    let kind = cursor.kind()?;
    let mut member = |value: &mut C, key: &str| {
        if key == step && found.is_none() {
            found = read_conversation_at(builder, value, further)?;
        } else if kind == Kind::Object {
            siblings.push(Node::read(value, key, Ahead::Nothing)?);
        } else {
            value.skip()?;
        }
        Ok(())
    };
    match kind {
        Kind::Object => cursor.object(member)?,
        Kind::Array => {
            cursor.array(|item| member(item, &indexes.next().unwrap_or(0).to_string()))?
        }
        _ => cursor.skip()?,
    }
    preamble(builder, Object::new(&siblings), Some(step))?;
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
            let (is_request, kept) = builder.at(key, None, |builder| {
                value.keeping(|value| body(builder, value, lists, nesting + 1, false))
            })?;
            if !is_request {
                members.push(Node::read(&mut C::open(&kept), key, Ahead::Nothing)?);
            }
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
        preamble(builder, members, lists.key())?;
    }
    let (reported, before) = (builder.skeleton().unread.len(), BeforeResponse::of(builder));
    let answer_key = response(builder, members, nesting, first_call)?;
    before.drop_repeated_calls(builder)?;
    is_known |= answer_key.is_some();
    if !is_known && takes_lone_message && (members.has("role") || super::is_log_line(members)?) {
        builder.begin_turn();
        return super::item(builder, members).map(|()| true);
    }
    // A line of a batch whose request failed has nothing else.
    is_known |= members.has("custom_id") && members.any(["result", "response", "error"]).is_some();
    if is_known {
        builder.read_header(members)?;
    }
    if builder.skeleton().messages > 0 {
        unknown::record_beside(builder, members);
    }
    if is_known && builder.skeleton().unread.len() == reported {
        let read = PREAMBLE.into_iter().chain(answer_key);
        unknown::calls_beside(builder, members, read, first_call);
    }
    Ok(is_known)
}

/// Reads what a request has beside its messages, which stand under `list_key`.
fn preamble<C: Cursor>(
    builder: &mut Builder<C>,
    request: Object<C>,
    list_key: Option<&str>,
) -> Result<()> {
    let shown = PREAMBLE.iter().filter_map(|key| request.get(key));
    shown.for_each(|member| builder.shown(member));
    let skeleton = builder.skeleton();
    // Outside the Responses API, `conversation` is a key like any other.
    let is_kept = request.has("conversation")
        && (list_key.is_none_or(|key| key == "input")
            || skeleton.form == Some(Form::OpenAiResponses));
    skeleton.starts_late |= is_kept || request.any(KEPT_BY_PROVIDER).is_some();
    let is_stored_prompt = request
        .inner("prompt")?
        .is_some_and(|prompt| prompt.has("id"));
    if is_stored_prompt || request.has("mcp_servers") {
        builder.opaque();
    } else if let Some(prompt) = request.get("prompt") {
        builder.shown(prompt);
    }
    Ok(())
}

/// Reads the response that `body` is or holds, and gives the key under which the answer stood.
fn response<C: Cursor>(
    builder: &mut Builder<C>,
    body: Object<C>,
    nesting: usize,
    first_call: usize,
) -> Result<Option<&'static str>> {
    let key = match () {
        () if super::anthropic::response(builder, body)? => "content",
        () if chat::response(builder, body)? => "choices",
        () if responses::response(builder, body)? => "output",
        () if gemini::response(builder, body)? => "candidates",
        () if bedrock::response(builder, body)? => "output",
        // A log's line has a whole response as its `message`, and is not one itself.
        () if nesting >= MAX_NESTING || super::is_log_line(body)? => return Ok(None),
        () => return inner_response(builder, body, nesting, first_call),
    };
    Ok(Some(key))
}

fn inner_response<C: Cursor>(
    builder: &mut Builder<C>,
    body: Object<C>,
    nesting: usize,
    first_call: usize,
) -> Result<Option<&'static str>> {
    for key in RESPONSES {
        let Some(inner) = body.inner(key)? else {
            continue;
        };
        let is_response = builder.under(key, |builder| {
            let reported = builder.skeleton().unread.len();
            let answer_key = response(builder, inner, nesting + 1, first_call)?;
            if answer_key.is_some() && builder.skeleton().unread.len() == reported {
                let read = PREAMBLE.into_iter().chain(answer_key);
                unknown::calls_beside(builder, inner, read, first_call);
            }
            Ok(answer_key.is_some())
        })?;
        if is_response {
            return Ok(Some(key));
        }
    }
    Ok(None)
}

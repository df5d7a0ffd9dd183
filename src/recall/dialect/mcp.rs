//! The Model Context Protocol: JSON-RPC requests and responses, and a tool's bare result.

use foldhash::HashMap;

use crate::diagnostic::Result;
use crate::json::{Cursor, Kind};
use crate::recall::builder::Builder;
use crate::recall::conversation::Answers;
use crate::recall::form::Form;
use crate::recall::node::Object;
use crate::recall::output::{ERROR_FLAGS, Output, Payload, STRUCTURED};

/// The open requests other than `tools/call`. A client and its server each number their own
/// requests, so one of these may have the id of an open call. For each id, it says whether the
/// request is newer than every call with that id.
pub(super) type OtherRequests = HashMap<String, bool>;

pub(super) fn is_message<C: Cursor>(item: Object<C>) -> bool {
    item.has("jsonrpc") && item.has("method")
}

pub(super) fn item<C: Cursor>(builder: &mut Builder<C>, item: Object<C>) -> Result<bool> {
    let is_bare_result = || {
        let is_flagged = item.any(ERROR_FLAGS).is_some() && item.has("content");
        is_flagged || item.any(STRUCTURED).is_some()
    };
    if item.has("jsonrpc") {
        json_rpc(builder, item)?;
    } else if !item.has("role") && is_bare_result() {
        let output = Output::of_result(item, item.get("content"))?;
        builder.result(item.id(["tool_call_id", "call_id"])?, item.name()?, output);
    } else {
        return Ok(false);
    }
    builder.skeleton().messages += 1;
    Ok(true)
}

fn json_rpc<C: Cursor>(builder: &mut Builder<C>, message: Object<C>) -> Result<()> {
    let id = message.id(["id"])?;
    let others = &mut builder.progress.memos.other_requests;
    let other = id.as_deref().and_then(|id| others.get_mut(id));
    match (message.word("method")?.as_deref(), &id) {
        (Some("tools/call"), _) => {
            if let Some(is_newest) = other {
                *is_newest = false;
            }
            let params = message.inner("params")?.unwrap_or(message);
            builder.note_form(Form::Mcp);
            builder.call(
                id,
                params.name()?,
                Payload::carried(params.get("arguments"))?,
            )?;
            builder.skeleton().lacks_prompts = true;
        }
        (Some(_), Some(id)) => drop(others.insert(id.to_string(), true)),
        (None, _) if message.any(["result", "error"]).is_some() => {
            // A result tells by its shape what it answers. An error goes to the newest request.
            let is_tools = message.inner("result")?.is_some_and(is_tool_result);
            let answers_other = match (&other, message.has("result")) {
                (None, _) => false,
                (Some(_), true) => !is_tools,
                (Some(is_newest), false) => **is_newest,
            };
            // A request such as `tasks/result` gets a tool's result too.
            let answers = match is_tools && other.is_none() {
                true => Answers::OpenCall,
                false => Answers::OpenCallIfAny,
            };
            if answers_other {
                others.remove(id.as_deref().unwrap_or_default());
            } else {
                let output = Output::of_result(message, message.get("result"))?;
                builder.result(id, None, output).answers = answers;
            }
        }
        _ => {}
    }
    Ok(())
}

/// The result of sampling has `content` too, but with a `role`.
fn is_tool_result<C: Cursor>(result: Object<C>) -> bool {
    let has_blocks = result
        .get("content")
        .is_some_and(|list| list.is(Kind::Array));
    (has_blocks || result.any(STRUCTURED).is_some()) && !result.has("role")
}

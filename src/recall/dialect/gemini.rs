//! Gemini's `contents` and `candidates`. Its JSON has camel case, and its SDK snake case.

use super::unknown;
use crate::diagnostic::Result;
use crate::json::{Cursor, Kind};
use crate::recall::builder::Builder;
use crate::recall::conversation::{Due, Speaker};
use crate::recall::form::Form;
use crate::recall::node::{Node, Object};
use crate::recall::output::{Output, Payload, error_mark};

const CODE_TOOL: &str = "code_execution";

/// A response has a message in each of its `candidates`, and none if the prompt was blocked.
pub(super) fn response<C: Cursor>(builder: &mut Builder<C>, body: Object<C>) -> Result<bool> {
    let candidates = body.get("candidates").filter(|list| list.is(Kind::Array));
    let is_response = match candidates
        .map(Node::items)
        .transpose()?
        .and_then(<[_]>::first)
    {
        Some(first) if first.is(Kind::Object) => {
            let first = first.object()?;
            first.inner("content")?.is_some()
                || first.any(["finishReason", "finish_reason"]).is_some()
        }
        _ => body.any(["promptFeedback", "prompt_feedback"]).is_some(),
    };
    if is_response {
        builder.begin_response(Form::Gemini);
        builder.each(body, "candidates", candidate)?;
    }
    Ok(is_response)
}

fn candidate<C: Cursor>(builder: &mut Builder<C>, candidate: &Node<C>) -> Result<()> {
    builder.begin_turn();
    builder.message(Speaker::Assistant);
    let candidate = candidate.object()?;
    unknown::only_under(builder, candidate, "content", |builder| {
        if let Some(content) = candidate.inner("content")? {
            let first_call = builder.conversation.calls.len();
            builder.each(content, "parts", super::part)?;
            unknown::calls_beside(builder, content, ["parts"], first_call);
        }
        Ok(())
    })
}

/// Reads a part without a `type`. Bedrock's text is spelled the same.
pub(super) fn part<C: Cursor>(builder: &mut Builder<C>, part: Object<C>) -> Result<bool> {
    let has_text = part.has("text");
    if has_text && part.flag(["thought"])? != Some(true) {
        super::text(builder, part)?;
    }
    // Some writers put an empty text beside a call.
    if has_text && part.members.len() == 1 {
        return Ok(true);
    }
    if let Some(call) = inner(part, ["functionCall", "function_call"])? {
        builder.note_form(Form::Gemini);
        builder.call(
            call.id(["id"])?,
            call.name()?,
            Payload::carried(call.get("args"))?,
        )?;
    } else if let Some(result) = inner(part, ["functionResponse", "function_response"])? {
        if result
            .get("parts")
            .is_some_and(|media| media.items().is_ok_and(|all| !all.is_empty()))
        {
            builder.opaque();
        }
        builder.result(result.id(["id"])?, result.name()?, output(result)?);
    } else if let Some(call) = inner(part, ["toolCall", "tool_call"])? {
        let name = hosted_name(call)?;
        builder.note_form(Form::Gemini);
        builder
            .call(call.id(["id"])?, name, Payload::data(call.get("args")))?
            .due = Due::FromProvider;
    } else if let Some(result) = inner(part, ["toolResponse", "tool_response"])? {
        builder.result(result.id(["id"])?, hosted_name(result)?, output(result)?);
        builder.opaque();
    } else if let Some(code) = inner(part, ["executableCode", "executable_code"])? {
        let (name, code_text) = (
            Some(CODE_TOOL.to_owned().into()),
            Payload::data(code.get("code")),
        );
        builder.note_form(Form::Gemini);
        builder.call(code.id(["id"])?, name, code_text)?.due = Due::FromProvider;
    } else if let Some(result) = inner(part, ["codeExecutionResult", "code_execution_result"])? {
        let is_error = result
            .word("outcome")?
            .map(|outcome| &*outcome != "OUTCOME_OK");
        let output = Output::carried(result.get("output"))?.marked(is_error);
        builder.result(
            result.id(["id"])?,
            Some(CODE_TOOL.to_owned().into()),
            output,
        );
    } else if part
        .any(["inlineData", "inline_data", "fileData", "file_data"])
        .is_some()
    {
        builder.media();
    } else {
        let is_blank = |member: &Node<C>| {
            member.is(Kind::Null)
                || matches!(
                    member.key(),
                    b"thought" | b"thoughtSignature" | b"thought_signature"
                )
        };
        return Ok(has_text || part.members.iter().all(is_blank));
    }
    Ok(true)
}

/// The object under either spelling of a key. Inlined, its keys are hashed as it is compiled.
#[inline(always)]
fn inner<'n, C: Cursor>(part: Object<'n, C>, keys: [&str; 2]) -> Result<Option<Object<'n, C>>> {
    part.any(keys).map(Node::object).transpose()
}

fn hosted_name<C: Cursor>(part: Object<C>) -> Result<Option<C::Str>> {
    let name = part.id(["toolType", "tool_type"])?;
    Ok(name.or_else(|| Some("server_tool".to_owned().into())))
}

/// A `response` must be an object, so a tool's output may stand alone under `output` or `result`.
fn output<C: Cursor>(result: Object<C>) -> Result<Output<C>> {
    let Some(response) = result.inner("response")? else {
        return Output::carried(result.get("response"));
    };
    let wrapped = response
        .any(["output", "result"])
        .filter(|_| response.members.len() == 1);
    let output = Output::carried(wrapped.or(result.get("response")))?;
    Ok(output.marked(error_mark(response)?))
}

//! The response envelope.

use super::{Failure, Reply, Result, VERSION};
use crate::json::Cursor;

/// The most characters that a failure repeats of each part of a server's error.
const ERROR_CHARS: usize = 400;
const UNSUCCESSFUL: &[&str] = &[
    "partial",
    "failed",
    "outcome_unknown",
    "skipped",
    "rolled_back",
    "no_effect",
];

/// What one successful read gave.
pub struct Page<C: Cursor> {
    /// The command's result, never null.
    pub result: Reply<C>,
    /// Where the next page starts, if there is one.
    pub cursor: Option<Reply<C>>,
}

/// The result of a response that holds exactly one, and reports nothing but success.
pub fn page<C: Cursor>(response: &Reply<C>) -> Result<Page<C>> {
    let [kip, status, results, mut error, outer_cursor] =
        response.members(["kip", "status", "results", "error", "next_cursor"])?;
    let mut last = [const { None }; 3];
    let read_entry = |entry: Reply<C>| {
        let [status, result, cursor, own_error] =
            entry.members(["status", "result", "next_cursor", "error"])?;
        (last, error) = ([status, result, cursor], error.take().or(own_error));
        Ok(())
    };
    let entries = results.map_or(Ok(None), |results| results.items(read_entry))?;
    if let Some(error) = error {
        return Err(reported(error)?);
    }
    if Reply::text(&kip, |kip| kip == VERSION)? != Some(true) {
        return Err(Failure::new("the reply is not a KIP 2.0 response"));
    }
    succeeded(&status, "request")?;
    let ([status, result, cursor], Some(1)) = (last, entries) else {
        return Err(Failure::new("the reply must hold exactly one result"));
    };
    succeeded(&status, "operation")?;
    Ok(Page {
        result: result.ok_or_else(|| Failure::new("the operation succeeded without a result"))?,
        cursor: cursor.or(outer_cursor),
    })
}

#[inline]
fn succeeded<C: Cursor>(status: &Option<Reply<C>>, what: &str) -> Result<()> {
    if Reply::text(status, |status| status == "succeeded")? == Some(true) {
        return Ok(());
    }
    // Only KIP's own words are repeated: a server could put anything here, even the token.
    let known = Reply::text(status, |status| {
        UNSUCCESSFUL.iter().find(|&&known| known == status)
    })?;
    let status = known.flatten().unwrap_or(&"missing or unknown");
    Err(Failure::new(format_args!(
        "the {what} did not succeed: its status is {status}"
    )))
}

#[cold]
fn reported<C: Cursor>(error: Reply<C>) -> Result<Failure> {
    let short = |part| {
        Reply::text(&part, |text| {
            text.chars().take(ERROR_CHARS).collect::<String>()
        })
    };
    let [message, code, hint] = error.members(["message", "code", "hint"])?;
    let message = short(message)?.or(short(Some(error))?);
    Ok(Failure {
        code: short(code)?,
        hint: short(hint)?,
        ..Failure::new(message.as_deref().unwrap_or("the server reported an error"))
    })
}

#[cfg(test)]
mod tests {
    use super::super::reply::testing::{json, reply};
    use super::*;

    #[test]
    fn the_top_level_error_outranks_an_entry_s() {
        let entries = r#""results": [{}, {"error": {"code": "Inner", "message": "m"}}]"#;
        let code = |text: String| page(&json(&text)).err().unwrap().code.unwrap();
        assert_eq!(code(format!("{{{entries}}}")), "Inner");
        let outer = r#""error": {"code": "Outer"}"#;
        assert_eq!(code(format!("{{{entries}, {outer}}}")), "Outer");
    }

    #[test]
    fn an_empty_result_is_a_result_and_null_is_not() {
        assert_eq!(page(&reply("[]")).unwrap().result.0, "[]");
        assert!(page(&reply("null")).is_err());
    }
}

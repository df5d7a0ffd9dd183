//! The response envelope.

use super::{Failure, Key, Result, VERSION, Value};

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
#[derive(Clone, Debug, PartialEq)]
pub struct Page<V> {
    /// The command's result, never null.
    pub result: V,
    /// Where the next page starts, if there is one.
    pub cursor: Option<V>,
}

/// The result of a response that holds exactly one, and reports nothing but success.
pub fn page<V: Value>(response: &V) -> Result<Page<V>> {
    let results = response.get(Key::Results);
    let entry_error = || results.as_ref()?.items()?.find_map(|e| e.get(Key::Error));
    if let Some(error) = response.get(Key::Error).or_else(entry_error) {
        return Err(reported(&error));
    }
    if !response.has(Key::Kip, VERSION) {
        return Err(Failure::new("the reply is not a KIP 2.0 response"));
    }
    succeeded(response, "request")?;
    let entry = results.as_ref().and_then(V::only_item);
    let entry = entry.ok_or_else(|| Failure::new("the reply must hold exactly one result"))?;
    succeeded(&entry, "operation")?;
    let result = entry.get(Key::Result);
    Ok(Page {
        result: result.ok_or_else(|| Failure::new("the operation succeeded without a result"))?,
        cursor: entry
            .get(Key::NextCursor)
            .or_else(|| response.get(Key::NextCursor)),
    })
}

fn succeeded(holder: &impl Value, what: &str) -> Result<()> {
    if holder.has(Key::Status, "succeeded") {
        return Ok(());
    }
    // Only KIP's own words are repeated: a server could put anything here, even the token.
    let known = UNSUCCESSFUL.iter().find(|s| holder.has(Key::Status, s));
    let status = known.unwrap_or(&"missing or unknown");
    Err(Failure::new(format_args!(
        "the {what} did not succeed: its status is {status}"
    )))
}

fn reported<V: Value>(error: &V) -> Failure {
    let short = |part: &V| Some(part.text()?.chars().take(ERROR_CHARS).collect::<String>());
    let member = |key| short(&error.get(key)?);
    let message = member(Key::Message).or_else(|| short(error));
    Failure {
        cause: message.unwrap_or_else(|| "the server reported an error".into()),
        code: member(Key::Code),
        hint: member(Key::Hint),
    }
}

#[cfg(test)]
mod tests {
    use super::super::value::testing::{json, reply};
    use super::*;

    #[test]
    fn the_top_level_error_outranks_an_entry_s() {
        let entries = r#""results": [{}, {"error": {"code": "Inner", "message": "m"}}]"#;
        let code = |text: String| page(&json(&text)).unwrap_err().code.unwrap();
        assert_eq!(code(format!("{{{entries}}}")), "Inner");
        let outer = r#""error": {"code": "Outer"}"#;
        assert_eq!(code(format!("{{{entries}, {outer}}}")), "Outer");
    }

    #[test]
    fn an_empty_result_is_a_result_and_null_is_not() {
        assert_eq!(page(&reply("[]")).unwrap().result, json("[]"));
        assert!(page(&reply("null")).is_err());
    }
}

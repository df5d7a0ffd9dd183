//! Reading the replies that a census is made of.

use super::{Failure, Page, Reply, Result, page};
use crate::json::{Cursor, Kind, MAX_DEPTH};

/// The count that `value` is or wraps: as an array's only item, or an object's `result` or `count`.
pub fn first_integer<C: Cursor>(mut value: Reply<C>) -> Result<Option<u64>> {
    // The bound ends the search in a value that holds itself.
    for _ in 0..=MAX_DEPTH {
        let inner = match value.cursor().json_kind()? {
            Some(Kind::Array) => value.only_item()?,
            Some(Kind::Object) => match value.members(["error", "result", "count"])? {
                [None, result, count] => result.or(count),
                _ => None,
            },
            _ => return Ok(value.cursor().unsigned()?),
        };
        let Some(inner) = inner else { break };
        value = inner;
    }
    Ok(None)
}

/// The references on one page of `LIST PREDICATES`, and the next page's cursor.
pub fn predicates<C: Cursor>(response: &Reply<C>) -> Result<(Vec<String>, Option<String>)> {
    let Page { result, cursor } = page(response)?;
    let mut references = Vec::new();
    let count = result.items(|item| {
        references.extend(Reply::text(&item.get("ref")?, str::to_owned)?);
        Ok(())
    })?;
    if count != Some(references.len()) {
        return Err(Failure::new(
            "expected a list of predicates, each with a `ref`",
        ));
    }
    match Reply::text(&cursor, str::to_owned)? {
        None if cursor.is_some() => Err(Failure::new("the cursor is no string")),
        next => Ok((references, next)),
    }
}

#[cfg(test)]
mod tests {
    use super::super::reply::testing::{json, reply};
    use super::*;

    #[test]
    fn only_a_lone_whole_number_is_a_count() {
        for counted in ["7", "[[7]]", r#"{"result": {"count": 7}, "count": 1}"#] {
            assert_eq!(first_integer(json(counted)), Ok(Some(7)), "{counted}");
        }
        for other in [
            "-1",
            "7.0",
            "true",
            "[]",
            "[7, 7]",
            r#"{"count": 7, "error": 0}"#,
        ] {
            assert_eq!(first_integer(json(other)), Ok(None), "{other}");
        }
    }

    #[test]
    fn one_unreadable_predicate_fails_the_page() {
        let listed = predicates(&reply(r#"[{"ref": "a"}], "next_cursor": "c""#));
        assert_eq!(listed, Ok((vec!["a".into()], Some("c".into()))));
        assert!(predicates(&reply(r#"[{"ref": "a"}, {}]"#)).is_err());
    }
}

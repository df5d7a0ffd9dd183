//! Reading the replies that a census is made of.

use super::{Failure, Key, Page, Result, Value, page};
use crate::json::MAX_DEPTH;

/// The count that `value` is or wraps: as an array's only item, or an object's `result` or `count`.
pub fn first_integer<V: Value>(mut value: V) -> Option<u64> {
    // The bound ends the search in a value that holds itself.
    for _ in 0..=MAX_DEPTH {
        value = if !value.is_object() {
            match value.only_item() {
                Some(item) => item,
                None => return value.unsigned(),
            }
        } else if value.get(Key::Error).is_none() {
            value.get(Key::Result).or_else(|| value.get(Key::Count))?
        } else {
            return None;
        };
    }
    None
}

/// The references on one page of `LIST PREDICATES`, and the next page's cursor.
pub fn predicates<V: Value>(response: &V) -> Result<(Vec<String>, Option<String>)> {
    let Page { result, cursor } = page(response)?;
    let owned = |value: V| value.text().map(str::to_owned);
    let references = result
        .items()
        .and_then(|items| items.map(|item| owned(item.get(Key::Ref)?)).collect())
        .ok_or_else(|| Failure::new("expected a list of predicates, each with a `ref`"))?;
    let cursor = cursor.map(|at| owned(at).ok_or_else(|| Failure::new("the cursor is no string")));
    Ok((references, cursor.transpose()?))
}

#[cfg(test)]
mod tests {
    use super::super::value::testing::{json, reply};
    use super::*;

    #[test]
    fn only_a_lone_whole_number_is_a_count() {
        for counted in ["7", "[[7]]", r#"{"result": {"count": 7}, "count": 1}"#] {
            assert_eq!(first_integer(json(counted)), Some(7), "{counted}");
        }
        for other in [
            "-1",
            "7.0",
            "true",
            "[]",
            "[7, 7]",
            r#"{"count": 7, "error": 0}"#,
        ] {
            assert_eq!(first_integer(json(other)), None, "{other}");
        }
    }

    #[test]
    fn one_unreadable_predicate_fails_the_page() {
        let listed = predicates(&reply(r#"[{"ref": "a"}], "next_cursor": "c""#));
        assert_eq!(listed, Ok((vec!["a".into()], Some("c".into()))));
        assert!(predicates(&reply(r#"[{"ref": "a"}, {}]"#)).is_err());
    }
}

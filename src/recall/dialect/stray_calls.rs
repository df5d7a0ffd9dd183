//! Calls that stand where no dialect looks, such as in a response under a key of the user's own.

use foldhash::HashSet;
use memchr::memmem;

use crate::diagnostic::Result;
use crate::json::{Cursor, Kind};
use crate::recall::conversation::Call;
use crate::recall::node::{Ahead, Node};

/// The keys and the types that calls have, in lower case and without signs.
#[rustfmt::skip]
const CALL_WORDS: [&str; 8] = [
    "toolcall", "toolcalls", "tooluse", "servertooluse", "mcptooluse",
    "functioncall", "functioncalls", "customtoolcall",
];
/// The keys of a call's id. Where it has several, its result names the first.
const ID_KEYS: [&str; 5] = ["call_id", "callId", "toolUseId", "toolCallId", "id"];

/// The first of `members` that holds a call which is no mere copy of one of `read`.
pub(super) fn first_holder<'n, C: Cursor>(
    members: impl Iterator<Item = &'n Node<C>>,
    read: &[Call<C>],
) -> Option<&'n Node<C>> {
    let mut read_ids: Option<HashSet<_>> = None;
    let lacks_names = |json: &str| memmem::find(json.as_bytes(), br#""name""#).is_none();
    members
        .filter(|member| member.is_container())
        .filter(|member| !C::spelling(&member.kept).is_some_and(lacks_names))
        .find(|member| {
            let (mut ids, key) = (Vec::new(), String::from_utf8_lossy(member.key()));
            // A member that no dialect reads need not be JSON, so a fault only ends the search.
            let _ = search(&mut member.cursor(), is_call_word(&key), &mut ids);
            ids.iter().any(|id| {
                let collect = || read.iter().map(|call| call.id.as_deref()).collect();
                !read_ids
                    .get_or_insert_with(collect)
                    .contains(&id.as_deref())
            })
        })
}

/// Adds the id of each call in a value, and says whether the value has a name and arguments.
fn search<C: Cursor>(
    value: &mut C,
    is_under_call_key: bool,
    ids: &mut Vec<Option<C::Str>>,
) -> Result<bool> {
    match value.json_kind()? {
        Some(Kind::Object) => {}
        Some(Kind::Array) => {
            value.array(|item| search(item, is_under_call_key, ids).map(drop))?;
            return Ok(false);
        }
        _ => return value.skip().map(|()| false),
    }
    let (mut is_call, mut has_name, mut has_arguments, mut has_function) =
        (is_under_call_key, false, false, false);
    let mut own_ids = [const { None }; ID_KEYS.len()];
    value.object(|member, key| {
        if let Some(rank) = ID_KEYS.iter().position(|known| *known == key) {
            own_ids[rank] = Node::read(member, key, Ahead::Nothing)?
                .as_id()
                .unwrap_or(None);
            return Ok(());
        }
        match key {
            "type" => is_call |= member.with_str(is_call_word)? == Some(true),
            "name" => has_name = member.with_str(|_| ())?.is_some(),
            _ => {
                has_arguments |= matches!(key, "arguments" | "args" | "input");
                let is_function = search(member, is_call_word(key), ids)?;
                has_function |= is_function && key == "function";
            }
        }
        Ok(())
    })?;
    let is_function = has_name && has_arguments;
    if is_call && (is_function || has_function) {
        ids.push(own_ids.into_iter().flatten().next());
    }
    Ok(is_function)
}

fn is_call_word(word: &str) -> bool {
    let letters = word.bytes().filter(u8::is_ascii_alphanumeric);
    let letters = letters.map(|letter| letter.to_ascii_lowercase());
    CALL_WORDS
        .iter()
        .any(|known| letters.clone().eq(known.bytes()))
}

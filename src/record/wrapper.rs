//! The wrappers that APIs and the signed log put around records.

use super::identify::{Opened, Shape, open};
use super::{Entry, Record};
use crate::diagnostic::{Result, quote};
use crate::json::{Kind, Members, Reader};
use crate::log::{EntryId, Served};
use crate::schema::is_marker;
use crate::witness::check::HOW_TO_GET;
use crate::witness::model::{Decision, Omissions};

/// The keys under which a wrapper holds its content, the most telling first.
const CONTENT_KEYS: [&str; 3] = ["data", "inner", "result"];
/// The keys with which a download says that it was narrowed.
const NARROWING_KEYS: [&str; 3] = ["round", "council_round", "attachment"];

pub(super) fn is_wrapper_key(key: &str) -> bool {
    CONTENT_KEYS.contains(&key)
}

pub(super) fn open_wrapper<'j>(reader: &mut Reader<'j>, nesting: usize) -> Result<Opened<'j>> {
    let (mut members, mut contents) = (Members::default(), Vec::new());
    let ((), json) = reader.spanned(|wrapper| {
        wrapper.object(|value, key| {
            let rank = CONTENT_KEYS.iter().position(|name| name == key);
            let ((), json) = value.spanned(|value| match rank {
                Some(rank) if value.peek()? != Kind::Null => {
                    open(value, nesting + 1).map(|inner| contents.push((rank, inner)))
                }
                _ => value.skip(),
            })?;
            members.0.push((key.clone(), json));
            Ok(())
        })
    })?;
    contents.sort_by_key(|(rank, inner)| (inner.is_unknown(), *rank));
    let served = Served::of(&members);
    let mut opened = choose(
        json,
        &members,
        served,
        contents.into_iter().map(|(_, inner)| inner),
    );
    if let Opened::One(entry) = &mut opened {
        if let Ok(Record::Decision(_, omissions)) = &mut entry.record {
            note_omissions(&members, omissions);
        }
        if served.is_some() {
            entry.log_entry = Some(members);
        }
    }
    Ok(opened)
}

/// What the wrapper `json` stands for. Its `contents` come with the most likely first.
fn choose<'j>(
    json: &'j str,
    members: &Members<'j>,
    served: Option<Served>,
    mut contents: impl Iterator<Item = Opened<'j>>,
) -> Opened<'j> {
    let types = ["entry_type", "inner_type"].map(|key| members.string(key));
    let is_ours =
        |name: &str| matches!(name, "council_decision" | "decision" | "test") || is_marker(name);
    let is_foreign = types.iter().flatten().any(|name| !is_ours(name));
    let content = contents.next();
    let is_ambiguous = contents.next().is_some_and(|other| !other.is_unknown());
    let is_log_entry = is_foreign || matches!(served, Some(Served::Link | Served::Download));
    match content {
        _ if !is_log_entry && members.0.iter().any(|(_, value)| is_map(value)) => Opened::unknown(
            json,
            "a map of contents within another object: save the map on its own",
        ),
        // Whatever the entry's type says, a decision is never skipped, and nor is a broken one.
        Some(Opened::One(entry)) if is_decision(&entry) && !is_ambiguous => Opened::One(entry),
        _ if is_foreign || served == Some(Served::Link) => Opened::one(json, Record::Skipped),
        _ if is_ambiguous => Opened::unknown(json, "a wrapper with several contents"),
        Some(Opened::One(entry)) if members.get("attachment").is_some() => {
            Opened::One(excerpt(entry, members))
        }
        Some(Opened::List(_))
            if served == Some(Served::Download) && members.get("id").is_some() =>
        {
            Opened::unknown(json, "a log entry whose content is an array")
        }
        Some(Opened::List(list)) if is_empty_list(list) && tells_more(members) => {
            Opened::unknown(json, describe(members))
        }
        Some(content) => content,
        None if served == Some(Served::Aside) => Opened::one(json, Record::Skipped),
        None if types.iter().any(Option::is_some) => {
            Opened::unknown(json, format_args!("a log entry's summary: {HOW_TO_GET}"))
        }
        None => Opened::unknown(json, describe(members)),
    }
}

/// If `text` opens with a member of a map of entry ids to contents, gives the JSON of its key, and
/// where its value starts.
pub(super) fn map_key(text: &str) -> Option<(&str, usize)> {
    text.strip_prefix('"')?;
    let (_, key) = Reader::new(text).spanned(EntryId::read).ok()?;
    let value = text[key.len()..].trim_ascii_start().strip_prefix(':')?;
    Some((key, text.len() - value.trim_ascii_start().len()))
}

/// Whether `json` opens as such a map does, with an object under an entry id.
fn is_map(json: &str) -> bool {
    let members = json.strip_prefix('{').unwrap_or("").trim_ascii_start();
    map_key(members).is_some_and(|(_, value)| members[value..].starts_with('{'))
}

/// What the `content` under `key` in such a map stands for. Its type is not told, so all but a
/// decision, or a marker that may hide one, is skipped.
pub(super) fn open_map_member<'j>(key: &'j str, json: &'j str, content: Opened<'j>) -> Opened<'j> {
    let entry = match content {
        Opened::One(entry) if is_download_of(key, &entry) => return Opened::One(entry),
        Opened::One(entry) if is_decision(&entry) => entry,
        Opened::One(entry) if matches!(entry.record, Ok(Record::Redacted)) => entry,
        _ => Entry::new(json, Ok(Record::Skipped)),
    };
    let log_entry = Some(Members(vec![("id".into(), key), ("data".into(), json)]));
    Opened::One(Entry { log_entry, ..entry })
}

/// Whether a map has the API's whole reply under `key`, and not the content alone.
fn is_download_of(key: &str, entry: &Entry) -> bool {
    entry.log_entry.as_ref().is_some_and(|members| {
        members.get("id") == Some(key) && members.string("type").as_deref() == Some("governance")
    })
}

fn is_decision(entry: &Entry) -> bool {
    let has_rounds =
        || Reader::new(entry.json).find_key(|key| Decision::is_telling_key(key).then_some(()));
    match &entry.record {
        Ok(record) => matches!(record, Record::Decision(..)),
        Err(_) => has_rounds().is_some(),
    }
}

/// The content of a download that was narrowed to one attachment, as a decision without rounds.
fn excerpt<'j>(content: Entry<'j>, wrapper: &Members<'j>) -> Entry<'j> {
    let (read, met) =
        Reader::new(content.json).rooted(|json| Decision::from_excerpt(json, wrapper));
    match read {
        Ok(decision) if content.record.is_err() && met.keys == ["attachments"] => Entry {
            record: Ok(Record::Decision(Box::new(decision), Omissions::default())),
            wrong_values: met.wrong_values,
            ..content
        },
        _ => content,
    }
}

pub(super) fn is_narrowed(wrapper: &Members) -> bool {
    NARROWING_KEYS.iter().any(|key| wrapper.get(key).is_some())
}

fn note_omissions<'j>(wrapper: &Members<'j>, omissions: &mut Omissions<'j>) {
    omissions.is_narrowed |= is_narrowed(wrapper);
    let mut listed = Reader::new(wrapper.get("attachments").unwrap_or("[]"));
    let _no_list = listed.array(|attachment| match attachment.peek()? {
        Kind::Object => attachment.object(|value, key| match (&**key, value.peek()?) {
            ("name", Kind::String) => value.string().map(|name| omissions.listed.push(name)),
            _ => value.skip(),
        }),
        _ => attachment.skip(),
    });
}

fn is_empty_list(json: &str) -> bool {
    json.strip_prefix('[').map(str::trim_ascii_start) == Some("]")
}

/// Whether a wrapper has an error, or a list of objects. Then its empty content is no last page.
fn tells_more(wrapper: &Members) -> bool {
    wrapper.0.iter().any(|(key, json)| match &**key {
        "error" | "errors" => !is_empty_list(json) && !matches!(*json, "null" | "false" | "\"\""),
        _ => (json.strip_prefix('[')).is_some_and(|rest| rest.trim_ascii_start().starts_with('{')),
    })
}

/// An object that is no record, by the keys that it has and those that it lacks.
fn describe(members: &Members) -> String {
    const SHOWN_KEYS: usize = 8;
    let keys = members.0.iter().take(SHOWN_KEYS);
    let mut keys: Vec<_> = keys.map(|(key, _)| quote(key)).collect();
    keys.extend((members.0.len() > SHOWN_KEYS).then(|| "…".to_owned()));
    let found = match &keys[..] {
        [] => "an empty object".to_owned(),
        [key] => format!("an object with the key {key}"),
        keys => format!("an object with the keys {}", keys.join(", ")),
    };
    format!(
        "{found}; a record has `witness` and `record`, or `rounds`, or `messages` or the like; --messages names any other key"
    )
}

/// Whether an object with `messages` is an API's reply, which has none and wraps records.
/// Read as an empty conversation, it would let them pass unchecked.
#[cold]
pub(super) fn is_envelope(mut object: Reader) -> bool {
    let (mut has_no_messages, mut wraps_records) = (false, false);
    let _unreadable = object.object(|value, key| {
        let json = value.raw()?;
        let first_item = json.strip_prefix('[').unwrap_or(json).trim_ascii_start();
        if key == "messages" {
            has_no_messages = first_item == "]";
        } else if is_wrapper_key(key) {
            wraps_records |= Reader::new(first_item)
                .find_key(Shape::suggested_by)
                .is_some();
        }
        Ok(())
    });
    has_no_messages && wraps_records
}

/// Whether `start`, which may be cut off, opens a wrapper around a list.
pub(super) fn wraps_list(start: &str) -> bool {
    fn search(wrapper: &mut Reader, found: &mut bool) -> Result<()> {
        wrapper.object(|value, key| match (is_wrapper_key(key), value.peek()?) {
            (true, Kind::Object) => search(value, found),
            (is_content, kind) => {
                *found |= is_content && kind == Kind::Array;
                value.skip()
            }
        })
    }
    let mut found = false;
    let _cut_off = search(&mut Reader::new(start), &mut found);
    found
}

//! Telling what a JSON value is by its keys, and opening the wrappers around records.

use std::borrow::Cow;

use super::Record;
use crate::diagnostic::{Code, Fault, Result};
use crate::json::{Kind, Reader};
use crate::recall::Conversation;
use crate::schema::{Field, Load, is_marker};
use crate::witness::check::HOW_TO_GET;

/// Wrappers and lists are opened this many levels deep.
const MAX_NESTING: usize = 8;

#[allow(clippy::large_enum_variant)] // A box would cost every record an allocation.
pub(super) enum Opened<'j> {
    One(&'j str, Result<Record<'j>>),
    /// An array of records, not yet read.
    List(&'j str),
}

/// The keys that tell what an object is. The last three are those of wrappers.
const TELLING: [&str; 7] = [
    "witness", "record", "rounds", "messages", "data", "inner", "result",
];
const FIRST_WRAPPER: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Testimony,
    Decision,
    Conversation,
    Other,
}

impl Shape {
    /// `keys` has a bit for each of [`TELLING`].
    fn of(keys: u32) -> Self {
        match [0, 1, 2, 3].map(|bit| keys >> bit & 1 == 1) {
            [true, true, ..] => Self::Testimony,
            [_, _, true, _] => Self::Decision,
            [true, ..] | [_, true, ..] => Self::Testimony,
            [.., true] => Self::Conversation,
            _ => Self::Other,
        }
    }
}

/// Reads any value. The error is for bad JSON alone.
pub(super) fn open<'j>(reader: &mut Reader<'j>, nesting: usize) -> Result<Opened<'j>> {
    match reader.peek()? {
        Kind::Object if nesting <= MAX_NESTING => open_object(reader, nesting),
        Kind::Array if nesting <= MAX_NESTING => open_array(reader, nesting),
        kind => {
            let (marker, json) = reader.spanned(|value| Field::read(value, Reader::skip))?;
            Ok(match marker {
                Field::Redacted(_) => Opened::One(json, Ok(Record::Redacted)),
                Field::Known(()) => unknown(json, kind.name()),
            })
        }
    }
}

fn unknown<'j>(json: &'j str, found: &str) -> Opened<'j> {
    let message = format_args!("expected a testimony, a decision or a conversation, found {found}");
    Opened::One(
        json,
        Err(Fault::new(Code::UNKNOWN_RECORD, "", message).into()),
    )
}

fn open_array<'j>(reader: &mut Reader<'j>, nesting: usize) -> Result<Opened<'j>> {
    if is_chat_message(reader.rest_text()[1..].trim_ascii_start()) {
        return Ok(read_as(Shape::Conversation, reader, nesting)?.0);
    }
    let (mut items, mut may_hold_records) = (0, false);
    let ((), json) = reader.spanned(|array| {
        array.array(|item| {
            items += 1;
            may_hold_records |= matches!(item.peek()?, Kind::Object | Kind::Array);
            item.skip()
        })
    })?;
    Ok(match may_hold_records || (items == 0 && nesting > 0) {
        true => Opened::List(json),
        false => unknown(json, "an array without records"),
    })
}

/// Reads the object as what its first telling key suggests, which saves a pass and is nearly
/// always right, and again if its other keys say otherwise.
fn open_object<'j>(reader: &mut Reader<'j>, nesting: usize) -> Result<Opened<'j>> {
    let start = reader.clone();
    let guess = Shape::of(reader.first_key(&TELLING).map_or(0, |index| 1 << index));
    let (mut opened, mut keys) = read_as(guess, reader, nesting)?;
    if matches!(opened, Opened::One(_, Err(_))) && guess != Shape::Other {
        keys = start
            .clone()
            .rooted(&TELLING, |object| object.object(|value, _| value.skip()))
            .1;
    }
    let shape = match Shape::of(keys) {
        Shape::Conversation if keys >> FIRST_WRAPPER != 0 && is_envelope(start.clone()) => {
            Shape::Other
        }
        shape => shape,
    };
    if shape != guess {
        *reader = start;
        opened = read_as(shape, reader, nesting)?.0;
    }
    Ok(opened)
}

/// Whether an object with `messages` is an API's reply, which has none and wraps records.
/// Read as an empty conversation, it would let them pass unchecked.
#[cold]
fn is_envelope(mut object: Reader) -> bool {
    let (mut has_no_messages, mut wraps_records) = (false, false);
    let _unreadable = object.object(|value, key| {
        let json = value.raw()?;
        let first_item = json.strip_prefix('[').unwrap_or(json).trim_ascii_start();
        if key == "messages" {
            has_no_messages = first_item == "]";
        } else if TELLING[FIRST_WRAPPER..].contains(&&**key) {
            wraps_records |= Reader::new(first_item).first_key(&TELLING).is_some();
        }
        Ok(())
    });
    has_no_messages && wraps_records
}

/// Also gives the telling keys that it met.
fn read_as<'j>(shape: Shape, reader: &mut Reader<'j>, nesting: usize) -> Result<(Opened<'j>, u32)> {
    let load = |value: &mut Reader<'j>| match shape {
        Shape::Testimony => Load::load(value).map(Record::Testimony),
        Shape::Decision => Load::load(value).map(|read| Record::Decision(read, Vec::new())),
        _ => Conversation::read(value).map(Record::Conversation),
    };
    let (opened, keys) = reader.rooted(&TELLING, |value| {
        if shape == Shape::Other {
            return open_wrapper(value, nesting);
        }
        let (record, json) = value.spanned(|value| value.attempt(load))?;
        Ok(Opened::One(json, record))
    });
    Ok((opened?, keys))
}

fn open_wrapper<'j>(reader: &mut Reader<'j>, nesting: usize) -> Result<Opened<'j>> {
    let mut contents = Vec::new();
    let mut listed = Vec::new();
    let (mut is_entry, mut is_foreign) = (false, false);
    let ((), json) = reader.spanned(|wrapper| {
        wrapper.object(|value, key| match (&**key, value.peek()?) {
            (_, Kind::Null) => value.skip(),
            ("entry_type" | "inner_type", Kind::String) => {
                is_entry = true;
                let name = value.word()?;
                is_foreign |= !matches!(&*name, "council_decision" | "decision" | "test")
                    && !is_marker(&name);
                Ok(())
            }
            ("attachments", Kind::Array) => value.array(|item| list_name(item, &mut listed)),
            (key, _) => match TELLING[FIRST_WRAPPER..]
                .iter()
                .position(|&name| name == key)
            {
                Some(rank) => open(value, nesting + 1).map(|inner| contents.push((rank, inner))),
                None => value.skip(),
            },
        })
    })?;
    contents.sort_by_key(|(rank, inner)| (is_unknown(inner), *rank));
    let ambiguous = contents.get(1).is_some_and(|(_, inner)| !is_unknown(inner));
    Ok(match contents.into_iter().next() {
        Some((_, Opened::One(json, Ok(Record::Decision(decision, mut names))))) if !ambiguous => {
            names.append(&mut listed);
            Opened::One(json, Ok(Record::Decision(decision, names)))
        }
        // Whatever the entry's type says, breaking a decision must not get it skipped.
        Some((_, broken @ Opened::One(json, Err(_))))
            if Reader::new(json).first_key(&["rounds"]).is_some() =>
        {
            broken
        }
        _ if is_foreign => Opened::One(json, Ok(Record::Skipped)),
        _ if ambiguous => unknown(json, "a wrapper with several contents"),
        Some((_, inner)) => inner,
        None if is_entry => unknown(json, &format!("a log entry's summary: {HOW_TO_GET}")),
        None => unknown(json, "an object without the keys of any"),
    })
}

fn is_unknown(opened: &Opened) -> bool {
    matches!(opened, Opened::One(_, Err(fault)) if fault.code == Code::UNKNOWN_RECORD)
}

fn list_name<'j>(attachment: &mut Reader<'j>, names: &mut Vec<Cow<'j, str>>) -> Result<()> {
    if attachment.peek()? != Kind::Object {
        return attachment.skip();
    }
    attachment.object(|value, key| match (&**key, value.peek()?) {
        ("name", Kind::String) => value.string().map(|name| names.push(name)),
        _ => value.skip(),
    })
}

/// Whether `json` opens with a chat message, as far as it can be read.
pub fn is_chat_message(json: &str) -> bool {
    let (mut is_message, mut is_record) = (false, false);
    let _unreadable = Reader::new(json).object(|value, key| {
        is_record |= TELLING[..FIRST_WRAPPER].contains(&&**key);
        is_message |= crate::recall::is_message_member(key, value);
        value.skip()
    });
    is_message && !is_record
}

//! Telling what a JSON value is, and opening the wrappers and lists around records.

use std::borrow::Cow;

use super::layout::blanks;
use crate::fault::{Code, Fault, Result};
use crate::json::{self, Kind, Reader};
use crate::place::Place;
use crate::recall::Conversation;
use crate::witness::model::{Decision, Field, Load, Testimony};

/// Wrappers and lists are opened this many levels deep.
const MOST_NESTING: usize = 8;

/// One of the things that an archive holds.
pub enum Record<'j> {
    /// A witness's testimony.
    Testimony(Testimony<'j>),
    /// A decision, and the names of the attachments that the API listed beside it.
    Decision(Decision<'j>, Vec<Cow<'j, str>>),
    /// An agent's conversation with its memory.
    Conversation(Conversation<'j>),
    /// A log entry whose whole content is redacted.
    Redacted,
    /// A log entry of a type that is not ours to check.
    Skipped,
}

/// A record, or what stood in the place of one.
pub struct Entry<'j> {
    /// Where it starts.
    pub place: Place,
    /// Its JSON, without wrappers. Empty if that is not JSON.
    pub json: &'j str,
    /// The record, or why it cannot be read.
    pub record: Result<Record<'j>>,
}

impl Entry<'_> {
    /// The entry for something that is not JSON, or is past a limit.
    pub fn unreadable(place: Place, fault: Box<Fault>) -> Self {
        let (json, record) = ("", Err(fault));
        Self {
            place,
            json,
            record,
        }
    }
}

/// The fault of a record past the size limit.
pub fn too_large() -> Box<Fault> {
    let message = format_args!("the record is over {} MiB", super::MAX_RECORD_BYTES >> 20);
    Fault::new(Code::TooLarge, "", message).into()
}

/// Gives `visit` each record in `bytes`, which start at `place`. Bad JSON costs all after it.
pub fn read_entries<'j>(bytes: &'j [u8], place: Place, visit: &mut impl FnMut(Entry<'j>)) {
    let (text, not_utf8) = match json::utf8(bytes) {
        Ok(text) => (text, None),
        Err(fault) => (
            bytes.utf8_chunks().next().map_or("", |c| c.valid()),
            Some(fault),
        ),
    };
    let mut walk = Walk {
        text,
        at: 0,
        place,
        visit,
    };
    let mut start = 0;
    loop {
        start += blanks(&bytes[start..]);
        let mut reader = Reader::new(&text[start..]);
        let opened = open(&mut reader, 0).and_then(|opened| {
            let next = bytes[start + reader.offset()..].as_ref();
            match next.get(blanks(next)) {
                Some(b'{' | b'[') | None => Ok(opened),
                Some(_) => reader
                    .finish()
                    .and_then(|()| not_utf8.clone().map_or(Ok(opened), Err)),
            }
        });
        match opened {
            Ok(opened) => walk.enter(opened, &text[start..], 0),
            Err(fault) => return walk.give_up(bytes, start, fault, not_utf8),
        }
        start += reader.offset();
        if blanks(&bytes[start..]) == bytes.len() - start {
            return;
        }
    }
}

/// Reads one decision, bare or in its wrappers, whose testimonies all load.
pub fn read_decision(json: &str) -> Result<Decision<'_>> {
    let decision = match json::read(json, |reader| open(reader, 0))? {
        Opened::One(_, Ok(Record::Decision(decision, _))) => decision,
        Opened::One(inner, _) | Opened::List(inner) => json::read(inner, Decision::load)?,
    };
    decision.verify_testimonies().map(|()| decision)
}

/// Visits the records of one text in order, keeping count of lines.
struct Walk<'j, 'v, V> {
    text: &'j str,
    at: usize,
    place: Place,
    visit: &'v mut V,
}

impl<'j, V: FnMut(Entry<'j>)> Walk<'j, '_, V> {
    fn place_of(&mut self, start: usize) -> Place {
        self.place.pass(&self.text.as_bytes()[self.at..start]);
        self.at = start;
        self.place.claim()
    }

    /// Visits what `opened` holds. It was read from the start of `outer`.
    fn enter(&mut self, opened: Opened<'j>, outer: &'j str, nesting: usize) {
        match opened {
            Opened::One(json, record) => {
                let place = self.place_of(outer.as_ptr().addr() - self.text.as_ptr().addr());
                (self.visit)(Entry {
                    place,
                    json,
                    record,
                });
            }
            Opened::List(json) => {
                let walked = Reader::new(json).array(|item| {
                    let (opened, outer) = item.spanned(|item| open(item, nesting + 1))?;
                    self.enter(opened, outer, nesting + 1);
                    Ok(())
                });
                walked.expect("the list was checked as it was opened");
            }
        }
    }

    fn give_up(
        &mut self,
        bytes: &[u8],
        start: usize,
        mut fault: Box<Fault>,
        not_utf8: Option<Box<Fault>>,
    ) {
        let place = self.place_of(start);
        if let Some(mut not_utf8) = not_utf8 {
            not_utf8.offset = Some(self.text.len() - start);
            fault = not_utf8;
        }
        let fault = fault.locate(&bytes[start..], place);
        (self.visit)(Entry::unreadable(place, fault));
    }
}

#[allow(clippy::large_enum_variant)] // A box would cost every record an allocation.
enum Opened<'j> {
    One(&'j str, Result<Record<'j>>),
    /// An array of records, not yet read.
    List(&'j str),
}

/// The keys that tell what an object is. Of those that it has, the first here decides.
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
        match keys.trailing_zeros() {
            0 | 1 => Self::Testimony,
            2 => Self::Decision,
            3 => Self::Conversation,
            _ => Self::Other,
        }
    }
}

/// Reads any value. The error is for bad JSON alone.
fn open<'j>(reader: &mut Reader<'j>, nesting: usize) -> Result<Opened<'j>> {
    match reader.peek()? {
        Kind::Object if nesting <= MOST_NESTING => open_object(reader, nesting),
        Kind::Array if nesting <= MOST_NESTING => open_array(reader, nesting),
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
        Err(Fault::new(Code::UnknownRecord, "", message).into()),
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
    if Shape::of(keys) != guess {
        *reader = start.clone();
        opened = read_as(Shape::of(keys), reader, nesting)?.0;
    }
    if matches!(opened, Opened::One(_, Err(_))) && Shape::of(keys) == Shape::Testimony {
        // An entry of another type may have a key of this name.
        if let skipped @ Opened::One(_, Ok(Record::Skipped)) =
            open_wrapper(&mut start.clone(), MOST_NESTING)?
        {
            return Ok(skipped);
        }
    }
    Ok(opened)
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
    let mut is_foreign = false;
    let ((), json) = reader.spanned(|wrapper| {
        wrapper.object(|value, key| match (&**key, value.peek()?) {
            (_, Kind::Null) => value.skip(),
            ("entry_type" | "inner_type", Kind::String) => {
                is_foreign |=
                    !matches!(&*value.string()?, "council_decision" | "decision" | "test");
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
        _ if is_foreign => Opened::One(json, Ok(Record::Skipped)),
        _ if ambiguous => unknown(json, "a wrapper with several contents"),
        Some((_, inner)) => inner,
        None => unknown(json, "an object without the keys of any"),
    })
}

fn is_unknown(opened: &Opened) -> bool {
    matches!(opened, Opened::One(_, Err(fault)) if fault.code == Code::UnknownRecord)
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
pub(super) fn is_chat_message(json: &str) -> bool {
    const ITEM_TYPES: [&str; 5] = [
        "message",
        "reasoning",
        "mcp_call",
        "mcp_list_tools",
        "item_reference",
    ];
    let (mut is_message, mut is_record) = (false, false);
    let _unreadable = Reader::new(json).object(|value, key| {
        is_record |= TELLING[..FIRST_WRAPPER].contains(&&**key);
        is_message |= matches!(&**key, "role" | "call_id");
        if key == "type" && value.peek()? == Kind::String {
            return value
                .string()
                .map(|kind| is_message |= ITEM_TYPES.contains(&&*kind));
        }
        value.skip()
    });
    is_message && !is_record
}

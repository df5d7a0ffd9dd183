//! Ids in a call's arguments that nothing earlier supplied.
//!
//! Text is searched as it is spelled, escapes and all. So an id is looked for in its plain runs,
//! which no encoder escapes, and only in those that have a digit. That finds `W1234` for
//! `#W1234` too, and errs towards silence.

use std::borrow::Cow;

use aho_corasick::Anchored;
use aho_corasick::automaton::Automaton;
use aho_corasick::nfa::noncontiguous::NFA;
use foldhash::{HashMap, HashSet};
use memchr::memmem;

use super::calls::call_label;
use crate::diagnostic::{Code, Diagnostics, Result, quote};
use crate::json::{Kind, Reader};
use crate::recall::conversation::{Call, Conversation, Speaker};
use crate::recall::ids::EntityKind;
use crate::recall::place::Place;

const MIN_ID_CHARS: usize = 4;

/// Up to this many runs are each searched for alone, which is far quicker than an automaton.
const MAX_SEARCHED_ALONE: usize = 64;

/// An id, after the key that it stands under.
type Argument<'c> = (Cow<'c, str>, Cow<'c, str>);

pub(super) fn check(conversation: &Conversation, sink: &mut Diagnostics) {
    let first_opaque = conversation.outline.first_opaque;
    let calls = conversation.calls.iter();
    let calls = calls.take_while(|call| first_opaque.is_none_or(|opaque| call.place <= opaque));
    let mut used = HashSet::default();
    let mut passed = Vec::new();
    for call in calls {
        let ids = ids_in_arguments(call).into_iter();
        passed.extend(
            ids.filter(|(_, id)| used.insert(id.to_ascii_lowercase()))
                .map(|id| (call, id)),
        );
    }
    let Some((last, _)) = passed.last() else {
        return;
    };

    let (text, ends) = text_before(conversation, last.place);
    let lowered: Vec<_> = passed
        .iter()
        .map(|(_, (_, id))| id.to_ascii_lowercase())
        .collect();
    let first_ends = first_ends(lowered.iter().flat_map(|id| words_with_digits(id)), &text);
    let mut may_be_counterparty = conversation.has_counterparty();
    for ((call, (key, id)), lowered) in passed.iter().zip(&lowered) {
        let earlier = ends.partition_point(|(place, _)| *place < call.place);
        let earlier = earlier.checked_sub(1).map_or(0, |last| ends[last].1);
        if words_with_digits(lowered).all(|run| first_ends[run] <= earlier)
            || EntityKind::of(id) == Some(EntityKind::Concept)
                && std::mem::take(&mut may_be_counterparty)
        {
            continue;
        }
        let (label, id, key) = (call_label(call), quote(id), quote(key));
        let message =
            format_args!("the call{label} passes {id} as {key}, which nothing earlier supplied");
        sink.report(Code::ID_NOT_SEEN, conversation.pointer(call.place), message);
    }
}

/// All that the agent was given before `limit`, in lower case, and where each place's text ends.
fn text_before(conversation: &Conversation, limit: Place) -> (Vec<u8>, Vec<(Place, usize)>) {
    let said = conversation
        .said
        .iter()
        .filter(|said| said.speaker != Speaker::Assistant);
    let results = conversation.results.iter();
    let mut given: Vec<_> = (conversation
        .shown
        .iter()
        .map(|(place, shown)| (*place, shown)))
    .chain(said.map(|said| (said.place, &said.text)))
    .chain(results.map(|result| (result.place, &result.output.payload)))
    .flat_map(|(place, payload)| payload.spellings().map(move |text| (place, text)))
    .chain(
        conversation
            .outline
            .words
            .iter()
            .map(|(place, words)| (*place, &**words)),
    )
    .filter(|(place, _)| *place < limit)
    .collect();
    given.sort_by_key(|(place, _)| *place);
    let mut all = Vec::with_capacity(given.iter().map(|(_, text)| text.len() + 1).sum());
    let ends = given.iter().map(|(place, text)| {
        all.extend(text.as_bytes().iter().map(u8::to_ascii_lowercase));
        all.push(b' ');
        (*place, all.len())
    });
    let ends = ends.collect();
    (all, ends)
}

/// Where each of `runs` first ends in `text`, in linear time. It is `usize::MAX` if it never does.
fn first_ends<'r>(runs: impl Iterator<Item = &'r str>, text: &[u8]) -> HashMap<&'r str, usize> {
    let mut ends: HashMap<_, _> = runs.map(|run| (run, usize::MAX)).collect();
    if ends.len() <= MAX_SEARCHED_ALONE {
        for (run, end) in &mut ends {
            *end = memmem::find(text, run.as_bytes()).map_or(*end, |start| start + run.len());
        }
        return ends;
    }
    let runs: Vec<_> = ends.keys().copied().collect();
    let automaton = NFA::new(&runs).expect("a record has fewer than 2^31 bytes of ids");
    let mut state = automaton
        .start_state(Anchored::No)
        .expect("it is built for this search");
    let mut reached = HashSet::default();
    for (&byte, end) in text.iter().zip(1..) {
        state = automaton.next_state(Anchored::No, state, byte);
        if automaton.is_match(state) && reached.insert(state) {
            for index in 0..automaton.match_len(state) {
                let run = runs[automaton.match_pattern(state, index)];
                ends.entry(run).and_modify(|first| *first = end.min(*first));
            }
        }
    }
    ends
}

/// The longest runs of plain characters in `text` that have a digit.
pub(in crate::recall) fn words_with_digits(text: &str) -> impl Iterator<Item = &str> {
    const CHUNK: usize = 32;
    let is_plain =
        |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b':');
    // Without branches, so that it compiles to vector instructions.
    let lacks_digit = |chunk: &&[u8; CHUNK]| {
        !chunk
            .iter()
            .fold(false, |any, byte| any | byte.is_ascii_digit())
    };
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        at += CHUNK
            * bytes[at..]
                .as_chunks()
                .0
                .iter()
                .take_while(lacks_digit)
                .count();
        let digit = at + bytes[at..].iter().position(u8::is_ascii_digit)?;
        let start = digit - bytes[..digit].iter().rev().take_while(is_plain).count();
        at = digit + bytes[digit..].iter().take_while(is_plain).count();
        Some(&text[start..at])
    })
}

/// The ids that a call passes, at any depth.
pub(in crate::recall) fn ids_in_arguments<'c>(call: &'c Call<Reader>) -> Vec<Argument<'c>> {
    let mut ids = Vec::new();
    // Claude Code's list of tasks has ids that the agent is meant to make up.
    if let Some(json) = call.arguments.json().filter(|_| call.name != "TodoWrite") {
        let read = add_ids(&mut Reader::new(json), None, &mut ids);
        read.expect("this JSON was read before it was kept");
    }
    ids
}

fn add_ids<'c>(
    value: &mut Reader<'c>,
    key: Option<&Cow<'c, str>>,
    ids: &mut Vec<Argument<'c>>,
) -> Result<()> {
    match (value.peek()?, key) {
        (Kind::Object, _) => {
            value.object(|value, key| add_ids(value, is_id_key(key).then_some(key), ids))
        }
        (Kind::Array, _) => value.array(|item| add_ids(item, key, ids)),
        (Kind::String, Some(key)) => {
            let text = value.string()?;
            if text.chars().nth(MIN_ID_CHARS - 1).is_some()
                && text.contains(|c: char| c.is_ascii_digit())
                && !text.contains(char::is_whitespace)
            {
                ids.push((key.clone(), text));
            }
            Ok(())
        }
        _ => value.skip(),
    }
}

/// Whether the last word of `key` is `id` or `ids`, as in `user_id` and `userIDs` but not `paid`.
fn is_id_key(key: &str) -> bool {
    let key = key.strip_suffix(['s', 'S']).unwrap_or(key);
    match key.as_bytes() {
        [b'i' | b'I', b'd' | b'D'] | [.., b'_' | b'-' | b'.', b'i' | b'I', b'd' | b'D'] => true,
        [.., before, b'I', b'd' | b'D'] => before.is_ascii_lowercase() || before.is_ascii_digit(),
        _ => false,
    }
}

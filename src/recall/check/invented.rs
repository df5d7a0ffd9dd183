//! Ids in a call's arguments that nothing earlier supplied.
//!
//! Text is searched as it is spelled, escapes and all. So an id is looked for in its plain runs,
//! which no encoder escapes, and only in those that could be ids alone. That finds `W1234` for
//! `#W1234` too, and errs towards silence.

use std::borrow::Cow;
use std::{iter, mem};

use aho_corasick::Anchored;
use aho_corasick::automaton::Automaton;
use aho_corasick::nfa::noncontiguous::NFA;
use foldhash::{HashMap, HashSet};
use memchr::memmem;

use super::calls::call_label;
use crate::diagnostic::{Code, Diagnostics, Result, quote};
use crate::json::{Kind, Reader};
use crate::recall::conversation::{Call, Conversation, Speaker};
use crate::recall::fingerprint::hash;
use crate::recall::ids::EntityKind;
use crate::recall::place::Place;
use crate::recall::words::{MIN_ID_CHARS, for_each_word};

/// Up to this many runs are each searched for alone, which is far quicker than an index or an automaton.
const MAX_SEARCHED_ALONE: usize = 64;

/// An id, after the key that it stands under.
type Argument<'c> = (Cow<'c, str>, Cow<'c, str>);

pub(super) fn check(conversation: &Conversation, sink: &mut Diagnostics) {
    let first_opaque = conversation.skeleton.first_opaque;
    let calls = conversation.calls.iter();
    let calls = calls.take_while(|call| first_opaque.is_none_or(|opaque| call.place <= opaque));
    let mut used = HashSet::default();
    let mut passed = Vec::new();
    for call in calls {
        for (key, id) in ids_in_arguments(call) {
            let lowered = id.to_ascii_lowercase();
            if used.insert(hash(&lowered)) {
                passed.push((call, key, id, lowered));
            }
        }
    }
    let Some((last, ..)) = passed.last() else {
        return;
    };

    let given = given_before(conversation, last.place);
    // Nearly every id was copied letter for letter, and from one of the last outputs.
    if passed.len() <= MAX_SEARCHED_ALONE {
        passed.retain(|(call, _, id, _)| {
            let earlier = &given[..given.partition_point(|(place, _)| *place < call.place)];
            let id = memmem::Finder::new(id.as_bytes());
            !earlier
                .iter()
                .rev()
                .any(|(_, text)| id.find(text.as_bytes()).is_some())
        });
    }
    if passed.is_empty() {
        return;
    }
    let (text, ends) = in_lower_case(&given);
    let mut runs = Vec::with_capacity(passed.len());
    for (index, (call, _, _, lowered)) in passed.iter().enumerate() {
        let earlier = ends.partition_point(|(place, _)| *place < call.place);
        let limit = earlier.checked_sub(1).map_or(0, |last| ends[last].1);
        for_each_word(lowered, |_, text| runs.push(Run { text, limit, index }));
    }
    remove_supplied(&mut runs, &text);
    if !runs.is_empty() {
        remove_respelled(&mut runs, &text, &ends);
    }
    if conversation.skeleton.lacks_text {
        remove_pieced_together(&mut runs, &text);
    }
    runs.dedup_by_key(|run| run.index);

    let mut may_be_counterparty = !runs.is_empty() && conversation.has_counterparty();
    for (call, key, id, _) in runs.iter().map(|run| &passed[run.index]) {
        if EntityKind::of(id) == Some(EntityKind::Concept) && mem::take(&mut may_be_counterparty) {
            continue;
        }
        let (label, id, key) = (call_label(call), quote(id), quote(key));
        let message =
            format_args!("the call{label} passes {id} as {key}, which nothing earlier supplied");
        sink.report(Code::ID_NOT_SEEN, conversation.pointer(call.place), message);
    }
}

/// A run of the id at `index`, which must stand in the text before `limit`.
#[derive(Clone, Copy)]
struct Run<'r> {
    text: &'r str,
    limit: usize,
    index: usize,
}

/// All that the agent was given before `limit`, in order.
fn given_before<'c>(conversation: &'c Conversation, limit: Place) -> Vec<(Place, &'c str)> {
    let skeleton = &conversation.skeleton;
    // A log keeps its question, but all that counts of that is among its words.
    let said = conversation.said.iter().filter(|_| !skeleton.lacks_text);
    let said = said.filter(|said| said.speaker != Speaker::Assistant);
    let said = said.map(|said| (said.place, &said.text));
    let shown = conversation
        .shown
        .iter()
        .map(|(place, text)| (*place, text));
    let results = conversation.results.iter();
    let outputs = results
        .clone()
        .flat_map(|result| result.output.texts().map(|text| (result.place, text)));
    let call_ids = results.filter_map(|result| Some((result.place, result.id.as_deref()?)));
    let words = skeleton.word_ends.iter().scan(0, |start, &(place, end)| {
        Some((place, &skeleton.words[mem::replace(start, end)..end]))
    });
    let mut given: Vec<_> = (shown.chain(said).chain(outputs))
        .flat_map(|(place, payload)| payload.spellings().map(move |text| (place, text)))
        .chain(call_ids)
        .chain(words)
        .filter(|(place, _)| *place < limit)
        .collect();
    given.sort_by_key(|(place, _)| *place);
    given
}

/// All of `given` as one text, and where each place's text ends in it.
fn in_lower_case(given: &[(Place, &str)]) -> (String, Vec<(Place, usize)>) {
    let mut all = String::with_capacity(given.iter().map(|(_, text)| text.len() + 1).sum());
    let ends = given.iter().map(|(place, text)| {
        all.extend([text, " "]);
        (*place, all.len())
    });
    let ends = ends.collect();
    all.make_ascii_lowercase();
    (all, ends)
}

/// Removes the runs that stand in `text` with other separators, or with none.
#[cold]
fn remove_respelled(runs: &mut Vec<Run>, text: &str, ends: &[(Place, usize)]) {
    let (mut bare_text, mut start) = (String::new(), 0);
    let mut limits = HashMap::from_iter([(0, 0)]);
    for &(_, end) in ends {
        bare_text.extend(without_separators(&text[start..end]).chain([' ']));
        limits.insert(end, bare_text.len());
        start = end;
    }
    let bare = runs
        .iter()
        .map(|run| without_separators(run.text).collect());
    let bare: Vec<String> = bare.collect();
    let parts = runs.iter().zip(&bare).enumerate();
    let parts = parts.map(|(index, (run, text))| Run {
        text,
        limit: limits[&run.limit],
        index,
    });
    *runs = lacking(runs, parts.collect(), &bare_text);
}

/// The ASCII letters and digits of `text`, but for those that spell an escape.
fn without_separators(text: &str) -> impl Iterator<Item = char> {
    let pieces = text.split('\\').enumerate();
    let pieces = pieces.map(|(index, piece)| match piece.as_bytes() {
        [b'n' | b'r' | b't', rest @ ..] | [b'u', _, _, _, _, rest @ ..] if index > 0 => rest,
        all => all,
    });
    let plain = pieces.flatten().filter(|byte| byte.is_ascii_alphanumeric());
    plain.map(|&byte| byte.into())
}

/// Removes the runs that a log may have had as several words. Of `ORD 12345` it keeps only the
/// number and the two letters before it, so only such pieces can be looked for.
fn remove_pieced_together(runs: &mut Vec<Run>, text: &str) {
    let first_ends = first_ends_of_numbers(runs, text);
    let mut parts = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let is_seen = |number: Number| first_ends[&number] <= run.limit;
        let is_lacking = |(letters, digits): Number| {
            letters.is_some() && !is_seen((letters, digits)) && !is_seen((None, digits))
        };
        // The number of `kim_7334` is no piece of `card_7334`, which must then be found whole.
        if numbers(run.text).any(is_lacking) {
            parts.push(Run { index, ..*run });
        }
        for piece in run.text.split(|c: char| !c.is_ascii_alphanumeric()) {
            let number = piece.trim_matches(|c: char| c.is_ascii_alphabetic());
            let piece = if number.len() < MIN_ID_CHARS {
                piece
            } else {
                number
            };
            for_each_word(piece, |_, text| {
                parts.push(Run {
                    text,
                    index,
                    ..*run
                })
            });
        }
    }
    *runs = lacking(runs, parts, text);
}

/// A number's last digits, after the last two letters that its word has before it. Its first digits,
/// or a single letter, may belong to an escape.
type Number<'w> = (Option<[u8; 2]>, &'w [u8]);

/// The numbers in `word` that are long enough to be ids alone.
fn numbers(word: &str) -> impl Iterator<Item = Number<'_>> {
    let same_kind = |a: &u8, b: &u8| a.is_ascii_digit() == b.is_ascii_digit();
    let stretches = word.as_bytes().chunk_by(same_kind);
    let earlier = iter::once(&[][..]).chain(stretches.clone());
    earlier
        .zip(stretches)
        .filter(|(_, digits)| digits.len() >= MIN_ID_CHARS && digits[0].is_ascii_digit())
        .map(|(before, digits)| {
            let mut letters = before.iter().copied().filter(u8::is_ascii_alphabetic);
            let pair = letters.next_back().zip(letters.next_back());
            let last_digits = &digits[digits.len() - MIN_ID_CHARS..];
            (pair.map(|(last, first)| [first, last]), last_digits)
        })
}

/// Where `text` first has each number of `runs`, both with its letters and without any.
fn first_ends_of_numbers<'t>(runs: &[Run<'t>], text: &'t str) -> HashMap<Number<'t>, usize> {
    let wanted = runs.iter().flat_map(|run| numbers(run.text));
    let wanted = wanted.flat_map(|(letters, digits)| [(letters, digits), (None, digits)]);
    let mut first_ends: HashMap<_, _> = wanted.map(|number| (number, usize::MAX)).collect();
    if !first_ends.is_empty() {
        for_each_word(text, |end, word| {
            for number in numbers(word) {
                if let Some(first) = first_ends.get_mut(&number) {
                    *first = end.min(*first);
                }
            }
        });
    }
    first_ends
}

/// The runs of which `text` lacks a part. Each part has the index of its run.
fn lacking<'r>(runs: &[Run<'r>], mut parts: Vec<Run>, text: &str) -> Vec<Run<'r>> {
    remove_supplied(&mut parts, text);
    parts.dedup_by_key(|part| part.index);
    parts.iter().map(|part| runs[part.index]).collect()
}

/// Removes the runs that stand in `text` early enough, in linear time.
fn remove_supplied(runs: &mut Vec<Run>, text: &str) {
    // Nearly every id stands somewhere as a whole word, or as the last part of one that has dots.
    if runs.len() > MAX_SEARCHED_ALONE {
        remove_found(runs, |_, found| {
            for_each_word(text, |end, word| {
                let word = word.trim_end_matches(['.', ':']);
                found(word, end);
                word.rsplit_once('.').inspect(|(_, last)| found(last, end));
            })
        });
    }
    if runs.len() > MAX_SEARCHED_ALONE {
        return remove_found(runs, |wanted, found| search_all(wanted, text, found));
    }
    runs.retain(|run| memmem::find(&text.as_bytes()[..run.limit], run.text.as_bytes()).is_none());
}

/// `search` gets the distinct runs, and tells its second argument of each place where one ends.
fn remove_found(runs: &mut Vec<Run>, search: impl FnOnce(&[&str], &mut dyn FnMut(&str, usize))) {
    let mut first_ends: HashMap<_, _> = runs.iter().map(|run| (run.text, usize::MAX)).collect();
    let wanted: Vec<_> = first_ends.keys().copied().collect();
    search(&wanted, &mut |run, end| {
        if let Some(first) = first_ends.get_mut(run) {
            *first = end.min(*first);
        }
    });
    runs.retain(|run| first_ends[run.text] > run.limit);
}

/// Finds at least the first place where each of `wanted` ends, also within a longer word.
fn search_all(wanted: &[&str], text: &str, found: &mut dyn FnMut(&str, usize)) {
    let automaton = NFA::new(wanted).expect("a conversation has fewer than 2^31 bytes of ids");
    let mut state = automaton
        .start_state(Anchored::No)
        .expect("it is built for this search");
    // Runs may end in one another, so a state that is reached again is not listed again.
    let mut reached = HashSet::default();
    for (byte, end) in text.bytes().zip(1..) {
        state = automaton.next_state(Anchored::No, state, byte);
        if automaton.is_match(state) && reached.insert(state) {
            for index in 0..automaton.match_len(state) {
                found(wanted[automaton.match_pattern(state, index)], end);
            }
        }
    }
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

//! Ids in a call's arguments that nothing earlier supplied.

use std::borrow::Cow;
use std::mem;

use foldhash::HashSet;
use memchr::memmem;

use super::calls::call_label;
use super::id_search::{
    MAX_SEARCHED_ALONE, Run, in_lower_case, remove_pieced_together, remove_respelled,
    remove_supplied,
};
use crate::diagnostic::{Code, Diagnostics, quote};
use crate::json::Reader;
use crate::recall::arguments::ids_in_arguments;
use crate::recall::conversation::{Call, Conversation, Speaker};
use crate::recall::fingerprint::hash;
use crate::recall::ids::EntityKind;
use crate::recall::place::Place;
use crate::recall::words::for_each_word;

/// A call, one of its keys, the id under that key, and that id in lower case.
type Passed<'c, 'j> = (&'c Call<Reader<'j>>, Cow<'c, str>, Cow<'c, str>, String);

pub(super) fn check(conversation: &Conversation, sink: &mut Diagnostics) {
    let mut used = HashSet::default();
    let mut passed = Vec::new();
    for call in &conversation.calls {
        for (key, id) in ids_in_arguments(call) {
            let lowered = id.to_ascii_lowercase();
            if used.insert(hash(&lowered)) {
                passed.push((call, key, id, lowered));
            }
        }
    }
    let skeleton = &conversation.skeleton;
    let saw_more = |(call, ..): &Passed| {
        let saw_opaque = skeleton.first_opaque.is_some_and(|seen| seen < call.place);
        skeleton.starts_late || skeleton.lacks_prompts || saw_opaque
    };
    // The search is more lenient with many ids, so those that can get no finding are kept apart.
    let excusable = passed.split_off(passed.iter().position(saw_more).unwrap_or(passed.len()));
    let unsupplied = [passed, excusable].map(|passed| without_supplied(conversation, passed));

    let mut may_be_counterparty =
        unsupplied.iter().any(|ids| !ids.is_empty()) && conversation.has_counterparty();
    for passed @ (call, key, id, _) in unsupplied.iter().flatten() {
        if EntityKind::of(id) == Some(EntityKind::Concept) && mem::take(&mut may_be_counterparty) {
            continue;
        }
        if saw_more(passed) {
            sink.count_unconfirmed();
            continue;
        }
        let (label, id, key) = (call_label(call), quote(id), quote(key));
        let message =
            format_args!("the call{label} passes {id} as {key}, which nothing earlier supplied");
        sink.report(Code::ID_NOT_SEEN, conversation.pointer(call.place), message);
    }
}

/// Those of the ids that nothing supplied before they were `passed`.
fn without_supplied<'c, 'j>(
    conversation: &Conversation,
    mut passed: Vec<Passed<'c, 'j>>,
) -> Vec<Passed<'c, 'j>> {
    let Some((last, ..)) = passed.last() else {
        return passed;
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
        return passed;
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
    runs.iter().map(|run| passed[run.index].clone()).collect()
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

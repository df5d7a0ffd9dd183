//! Pairing calls with their results, in linear time.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};

use super::found::Found;
use super::output::{Output, Value};
use super::source::Source;
use super::transcript::{Addressee, Arguments, Call, Place, Reply};
use crate::diagnostic::Result;

/// A call with its result. Either may be missing.
pub struct Entry<'a, K> {
    /// The tool, or nothing for a result that has neither a call nor a name.
    pub name: Cow<'a, str>,
    /// The id that ties the result to the call.
    pub call_id: Option<Cow<'a, str>>,
    /// Where the call stands.
    pub called_at: Option<Place>,
    /// The result, and where it stands.
    pub result: Option<(Place, Output<K>)>,
    arguments: Arguments<K>,
}

impl<'a, K: Clone> Entry<'a, K> {
    /// The call's arguments, out of their carrier.
    pub fn arguments<S: Source<'a, Kept = K>>(&self) -> Result<Value<K>> {
        self.arguments.decode::<S>()
    }
}

/// Whether the output of the tool `name` counts as memory, when `tools` names those that do.
pub fn counts(name: &str, tools: Option<&[String]>) -> bool {
    tools.is_none_or(|tools| tools.iter().any(|tool| tool == name))
}

/// The tool calls of a conversation, in order.
pub struct Trace<'a, K> {
    /// One entry for each call, and one for each result without a call.
    pub entries: Vec<Entry<'a, K>>,
}

impl<'a, K> Trace<'a, K> {
    pub(super) fn pair(calls: Vec<Call<'a, K>>, replies: Vec<(usize, Reply<'a, K>)>) -> Self {
        let answered = match_replies(&calls, &replies);
        let mut entries = Vec::with_capacity(calls.len());
        let mut entry_of_call = Vec::with_capacity(calls.len());
        let mut calls = calls.into_iter().map(|call| Entry {
            name: call.name,
            call_id: call.id,
            called_at: Some(call.place),
            result: None,
            arguments: call.arguments,
        });
        for ((calls_before, reply), call) in replies.into_iter().zip(answered) {
            for entry in calls.by_ref().take(calls_before - entry_of_call.len()) {
                entry_of_call.push(entries.len());
                entries.push(entry);
            }
            let result = Some((reply.place, reply.output));
            match call {
                Some(call) => entries[entry_of_call[call]].result = result,
                None if reply.to == Addressee::OpenCallIfAny => {}
                None => entries.push(Entry {
                    name: reply.name.unwrap_or_default(),
                    call_id: reply.id,
                    called_at: None,
                    result,
                    arguments: Arguments::Missing,
                }),
            }
        }
        entries.extend(calls);
        Self { entries }
    }

    /// The outputs of the tools that count, each with its place.
    pub fn outputs(
        &self,
        tools: Option<&[String]>,
    ) -> impl Iterator<Item = &(Place, Output<K>)> + Clone {
        let counted = self
            .entries
            .iter()
            .filter(move |entry| counts(&entry.name, tools));
        counted.filter_map(|entry| entry.result.as_ref())
    }

    /// What each of the tools that count returned.
    pub fn found(&self, tools: Option<&[String]>) -> impl Iterator<Item = &Found> + Clone {
        self.outputs(tools).map(|(_, output)| &output.found)
    }
}

/// The call that each result answers.
fn match_replies<K>(calls: &[Call<K>], replies: &[(usize, Reply<K>)]) -> Vec<Option<usize>> {
    let mut by_id = OpenCalls::new(calls, |call| call.id.as_deref());
    let mut by_name = OpenCalls::new(calls, |call| Some(&call.name));
    let mut answered = vec![false; calls.len()];
    let matches = replies.iter().map(|(calls_before, reply)| {
        let call = match (&reply.id, &reply.name) {
            _ if reply.to == Addressee::LastCall => Some(calls_before - 1),
            (Some(id), _) => by_id.first(id, *calls_before, &answered),
            (None, Some(name)) => by_name.first(name, *calls_before, &answered),
            (None, None) => None,
        };
        call.inspect(|call| answered[*call] = true)
    });
    matches.collect()
}

/// For each id or name, a linked list of its calls: the newest message first, and in order within
/// a message. Answered calls leave a list when they reach its head.
struct OpenCalls<'c, 'a, K> {
    calls: &'c [Call<'a, K>],
    key: fn(&'c Call<'a, K>) -> Option<&'c str>,
    lists: HashMap<&'c str, List>,
    /// The call after each one that has been listed so far.
    next: Vec<Option<usize>>,
}

#[derive(Default)]
struct List {
    head: Option<usize>,
    newest: usize,
}

impl<'c, 'a, K> OpenCalls<'c, 'a, K> {
    fn new(calls: &'c [Call<'a, K>], key: fn(&'c Call<'a, K>) -> Option<&'c str>) -> Self {
        Self {
            calls,
            key,
            lists: HashMap::new(),
            next: Vec::new(),
        }
    }

    /// The first open call with `key` in the newest message that has one, of the first `made` calls.
    fn first(&mut self, key: &str, made: usize, answered: &[bool]) -> Option<usize> {
        (self.next.len()..made).for_each(|call| self.add(call));
        let list = self.lists.get_mut(key)?;
        while let Some(head) = list.head.filter(|head| answered[*head]) {
            list.head = self.next[head];
        }
        list.head
    }

    fn add(&mut self, call: usize) {
        let Some(key) = (self.key)(&self.calls[call]) else {
            return self.next.push(None);
        };
        let list = self.lists.entry(key).or_default();
        let message = |call: usize| self.calls[call].place.message;
        let link = match list.head {
            Some(head) if message(head) == message(call) => &mut self.next[list.newest],
            _ => &mut list.head,
        };
        let next = link.replace(call);
        self.next.push(next);
        list.newest = call;
    }
}

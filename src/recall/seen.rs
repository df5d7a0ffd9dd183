//! The ids that an agent had before its eyes, whether or not they were elements.

use foldhash::HashSet;

use super::conversation::Conversation;
use super::ids::named_ids;
use super::output::Value;
use super::walk::Status;
use crate::diagnostic::Result;
use crate::json::{Kind, Reader};

/// Removes from `ids` those that stand in a successful output or entry, or in what a user or the
/// system said.
pub(super) fn remove_seen(
    ids: &mut HashSet<&str>,
    conversation: &Conversation,
    tools: Option<&[String]>,
) {
    // Nearly every id that an answer names is an element or behind a belief, and those are known.
    for found in conversation.trace.found(tools) {
        let cited = found.citations().map(|citation| citation.entity);
        for id in cited.chain(found.belief_ids()).chain(found.stray_ids()) {
            if ids.remove(id) && ids.is_empty() {
                return;
            }
        }
    }
    let mut search = Search {
        wanted: ids,
        seen: Vec::new(),
    };
    for (_, output) in conversation.trace.outputs(tools) {
        let start = search.seen.len();
        search.output(&output.value);
        if output.is_error == Some(true) {
            let mut seen = search.seen.split_off(start);
            seen.retain(|sighting| sighting.in_partial);
            search.seen.append(&mut seen);
        }
    }
    for prose in conversation
        .prose
        .iter()
        .filter(|prose| !prose.by_assistant)
    {
        search.text(&prose.unescaped());
    }
    conversation.system.inspect(|system| search.json(system));
    for sighting in search.seen {
        ids.remove(sighting.id);
    }
}

struct Sighting<'i> {
    id: &'i str,
    in_partial: bool,
}

struct Search<'w, 'i> {
    wanted: &'w HashSet<&'i str>,
    seen: Vec<Sighting<'i>>,
}

impl Search<'_, '_> {
    fn output(&mut self, value: &Value<&str>) {
        match value {
            Value::Kept(json) => self.json(json),
            Value::Json(json) => self.json(json),
            Value::Prose(text) => self.text(text),
            Value::Blocks(blocks) => blocks.iter().for_each(|block| self.output(block)),
            Value::Missing => {}
        }
    }

    fn json(&mut self, json: &str) {
        let searched = self.value(&mut Reader::new(json), Level::Wrapper);
        searched.expect("this JSON was read before it was kept");
    }

    fn text(&mut self, text: &str) {
        let wanted = named_ids(text).filter_map(|id| self.wanted.get(id));
        let in_partial = false;
        self.seen
            .extend(wanted.map(|id| Sighting { id, in_partial }));
    }

    fn value(&mut self, reader: &mut Reader, level: Level) -> Result<()> {
        match reader.peek()? {
            Kind::String => reader.string().map(|text| self.text(&text)),
            Kind::Array => reader.array(|item| self.value(item, level)),
            Kind::Object => self.object(reader, level),
            _ => reader.skip(),
        }
    }

    fn object(&mut self, reader: &mut Reader, level: Level) -> Result<()> {
        let start = self.seen.len();
        let (mut failed, mut is_envelope, mut has_result) = (false, false, false);
        let mut status = Status::Absent;
        reader.object(|value, key| {
            self.text(key);
            is_envelope |= key == "kip";
            has_result |= key == "result";
            let inner = match (level, key.as_ref()) {
                (Level::Data, _) => Level::Data,
                (_, "status") => return Status::read(value).map(|read| status = read),
                (_, "error") => return value.raw().map(|error| failed = error != "null"),
                (_, "results") => Level::Entry,
                (_, "result") => Level::Wrapper,
                _ => Level::Data,
            };
            self.value(value, inner)
        })?;
        let has_outcome = is_envelope || has_result || level == Level::Entry;
        if failed || (has_outcome && status == Status::Other) {
            self.seen.truncate(start);
        } else if is_envelope && status == Status::Partial {
            self.seen[start..]
                .iter_mut()
                .for_each(|sighting| sighting.in_partial = true);
        }
        Ok(())
    }
}

/// Only wrappers and entries can fail. Within data, `error` and `status` are keys like any other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Wrapper,
    Entry,
    Data,
}

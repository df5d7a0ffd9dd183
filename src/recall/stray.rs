//! Elements that stand where no rule looks, so that an output is never silently without citations.

use super::found::{Found, What};
use super::ids::{EntityKind, is_element_id};
use super::source::Source;
use super::walk::ELEMENT_KEYS;
use crate::diagnostic::Result;
use crate::json::Kind;

/// The statuses that say there is no result. One that is merely unknown, such as `ok`, does not.
const FAILURES: [&str; 4] = ["failed", "skipped", "rolled_back", "error"];

impl Found {
    /// Notes the ids of the elements under any key, but for those that the rules refuse on purpose.
    pub(super) fn note_strays<'a, S: Source<'a>>(&mut self, kept: &S::Kept) {
        let start = self.items.len();
        // Under keys that no rule reads, the caller's values may be anything, even cyclic.
        if self.strays(&mut S::open(kept)).is_err() {
            self.items.truncate(start);
        }
    }

    fn strays<'a, S: Source<'a>>(&mut self, source: &mut S) -> Result<()> {
        match source.kind() {
            Ok(Kind::Object) => self.strays_in_object(source),
            Ok(Kind::Array) => source.array(|item| self.strays(item)),
            Ok(Kind::String) => self.inner_string(source),
            _ => source.skip(),
        }
    }

    fn strays_in_object<'a, S: Source<'a>>(&mut self, source: &mut S) -> Result<()> {
        let start = self.items.len();
        let (mut id, mut failed, mut has_element_key, mut has_rule) = (None, false, false, false);
        let ((), kept) = source.keeping(|source| {
            source.object(|value, key| {
                match key {
                    "id" => {
                        let read = value.with_str(|id| is_element_id(id).then(|| self.store(id)));
                        id = read?.flatten();
                    }
                    "error" => failed |= value.optional(S::skip)?.is_some(),
                    "isError" | "is_error" => failed |= value.flag()? == Some(true),
                    "status" => failed |= value.with_str(|s| FAILURES.contains(&s))? == Some(true),
                    "kip" => has_rule |= value.with_str(|kip| kip == "2.0")? == Some(true),
                    "proposition_id" | "assertion_ids" => self.belief(value, key)?,
                    _ => {
                        has_element_key |= ELEMENT_KEYS.contains(&key);
                        has_rule |= key == "element"
                            || key == "hits" && matches!(value.kind(), Ok(Kind::Array));
                        self.strays(value)?;
                    }
                }
                Ok(())
            })
        })?;
        if failed {
            self.items.truncate(start);
        } else if has_rule && self.items.len() > start {
            // Of an envelope or of hits, only what the rules would have cited was missed.
            self.items.truncate(start);
            self.follow_rules(&mut S::open(&kept))?;
        } else if let Some(id) = id.filter(|_| has_element_key && !has_rule) {
            self.items.truncate(start);
            if EntityKind::of(self.text(id)).is_some() {
                self.push(What::Stray(id));
            }
        }
        self.mark_stray(start);
        Ok(())
    }
}

//! What one tool output holds: elements, the ids behind beliefs, and ids that could not be read.

use std::num::NonZeroUsize;

use foldhash::{HashSet, HashSetExt};

use super::ids::EntityKind;

/// A memory that a tool returned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Citation<'f> {
    /// Its id.
    pub entity: &'f str,
    /// The local name of its schema or predicate.
    pub type_name: Option<&'f str>,
    /// Its name.
    pub name: Option<&'f str>,
    /// An assertion's confidence.
    pub confidence: Option<f64>,
    /// Who asserted it.
    pub source: Option<&'f str>,
    /// When it was stored.
    pub created_at: Option<&'f str>,
    /// Whether an assertion supports or rejects its proposition.
    pub stance: Option<&'f str>,
    /// Whether an assertion still stands.
    pub lifecycle: Option<&'f str>,
}

impl Citation<'_> {
    /// Whether the memory is an assertion.
    pub fn is_assertion(&self) -> bool {
        EntityKind::of(self.entity) == Some(EntityKind::Assertion)
    }
}

/// An id that an output holds, and that cannot be cited.
#[derive(Clone, Copy, Debug)]
pub struct Unread<'f> {
    /// The id.
    pub id: &'f str,
    /// Why not, in words that follow "holds" and the id.
    pub reason: &'static str,
}

const AS_TEXT: &str = "as text, not as JSON, so it cannot be cited";
const ASTRAY: &str = "under a key, `status` or `kip` version that a KIP 2.0 response does not have, \
                      so it cannot be cited";

/// What one output holds. Its strings share one buffer, so that an element costs no allocation.
#[derive(Debug, Default)]
pub struct Found {
    pub(super) pool: String,
    pub(super) items: Vec<Item>,
    /// Whether the output holds a KIP envelope, whatever its status.
    pub(super) has_envelope: bool,
}

#[derive(Debug)]
pub(super) struct Item {
    pub what: What,
    /// Brain flags a `partial` envelope as an error, yet its succeeded entries count.
    pub in_partial: bool,
}

#[derive(Debug)]
pub(super) enum What {
    Element(Span, Details),
    /// A proposition or assertion that a BELIEF row rests on.
    Belief(Span),
    /// An id in text that is not read as JSON.
    Unread(Span),
    /// An element, or an id behind a belief, that stands where no rule looks.
    Stray(Span),
    /// Rows or hits that name no memory.
    Rows,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Details {
    pub schema: Option<Span>,
    pub predicate: Option<Span>,
    pub name: Option<Span>,
    pub confidence: Option<f64>,
    pub source: Option<Span>,
    pub created_at: Option<Span>,
    pub stance: Option<Span>,
    pub lifecycle: Option<Span>,
}

/// A string in the pool: its start, and its end plus one, which makes `Option<Span>` no larger.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span(usize, NonZeroUsize);

impl Found {
    #[inline]
    pub(super) fn store(&mut self, text: &str) -> Span {
        const USUAL_BYTES: usize = 1000;
        const USUAL_ITEMS: usize = 7;
        if self.pool.capacity() == 0 {
            self.pool.reserve(USUAL_BYTES);
            self.items.reserve(USUAL_ITEMS);
        }
        let start = self.pool.len();
        self.pool.push_str(text);
        Span(start, NonZeroUsize::MIN.saturating_add(self.pool.len()))
    }

    #[inline]
    pub(super) fn text(&self, Span(start, end): Span) -> &str {
        &self.pool[start..end.get() - 1]
    }

    #[inline]
    pub(super) fn push(&mut self, what: What) {
        let in_partial = false;
        self.items.push(Item { what, in_partial });
    }

    /// Turns the items from `start` on into ids that stand where they cannot be cited.
    pub(super) fn mark_stray(&mut self, start: usize) {
        for item in &mut self.items[start..] {
            if let What::Element(id, _) | What::Belief(id) = item.what {
                item.what = What::Stray(id);
            }
        }
    }

    /// Gives back the room that was reserved and not used: a record may hold a million outputs.
    pub(super) fn shrink(&mut self) {
        if self.items.is_empty() {
            self.pool.clear();
        }
        self.pool.shrink_to_fit();
        self.items.shrink_to_fit();
    }

    /// Drops what an output that is marked as an error cannot vouch for.
    pub fn mark_failed(&mut self) {
        self.items.retain(|item| item.in_partial);
    }

    /// Whether the output holds no row, hit or element, read or unread.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Every concept, proposition and assertion, as often as it stands in the output.
    pub fn citations(&self) -> impl Iterator<Item = Citation<'_>> {
        self.items.iter().filter_map(|item| {
            let What::Element(id, details) = &item.what else {
                return None;
            };
            let text = |span: Option<Span>| span.map(|span| self.text(span));
            let entity = self.text(*id);
            let is_assertion = EntityKind::of(entity) == Some(EntityKind::Assertion);
            Some(Citation {
                entity,
                type_name: text(details.schema.or(details.predicate)),
                name: text(details.name),
                confidence: details.confidence.filter(|_| is_assertion),
                source: text(details.source),
                created_at: text(details.created_at),
                stance: text(details.stance),
                lifecycle: text(details.lifecycle),
            })
        })
    }

    /// The propositions and assertions that BELIEF rows rest on.
    pub fn belief_ids(&self) -> impl Iterator<Item = &str> {
        self.items.iter().filter_map(|item| match item.what {
            What::Belief(id) => Some(self.text(id)),
            _ => None,
        })
    }

    /// The ids of the elements that stand where no rule looks.
    pub(super) fn stray_ids(&self) -> impl Iterator<Item = &str> {
        self.items.iter().filter_map(|item| match item.what {
            What::Stray(id) => Some(self.text(id)),
            _ => None,
        })
    }

    /// The first id that could not be read, and is that of none of the output's elements.
    pub fn unread(&self) -> Option<Unread<'_>> {
        let mut cited: Option<HashSet<&str>> = None;
        let unread = self.items.iter().filter_map(|item| match item.what {
            What::Unread(id) => Some((self.text(id), AS_TEXT)),
            What::Stray(id) => Some((self.text(id), ASTRAY)),
            _ => None,
        });
        unread
            .map(|(id, reason)| Unread { id, reason })
            .find(|unread| {
                let entities = || self.citations().map(|citation| citation.entity).collect();
                !cited.get_or_insert_with(entities).contains(unread.id)
            })
    }
}

/// One citation for each id, from the output that returned it first.
pub fn first_citations<'f>(
    outputs: impl Iterator<Item = &'f Found> + Clone,
) -> impl Iterator<Item = Citation<'f>> {
    let mut seen = HashSet::with_capacity(outputs.clone().map(|found| found.items.len()).sum());
    let citations = outputs.flat_map(Found::citations);
    citations.filter(move |citation| seen.insert(citation.entity))
}

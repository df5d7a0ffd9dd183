//! What one tool output holds: elements, the ids behind beliefs, and ids that could not be read.

use std::num::NonZeroU32;

use foldhash::{HashSet, HashSetExt};

use crate::recall::ids::EntityKind;

/// A memory that a tool returned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Citation<'r> {
    /// Its id.
    pub entity: &'r str,
    /// The local name of its schema or predicate.
    pub type_name: Option<&'r str>,
    /// Its name.
    pub name: Option<&'r str>,
    /// An assertion's confidence.
    pub confidence: Option<f64>,
    /// Who asserted it.
    pub source: Option<&'r str>,
    /// When it was stored.
    pub created_at: Option<&'r str>,
    /// Whether an assertion supports or rejects its proposition.
    pub stance: Option<&'r str>,
    /// Whether an assertion still stands.
    pub lifecycle: Option<&'r str>,
}

impl Citation<'_> {
    /// Whether the memory is an assertion.
    pub fn is_assertion(&self) -> bool {
        EntityKind::of(self.entity) == Some(EntityKind::Assertion)
    }
}

/// An id that an output holds, and that cannot be cited.
#[derive(Clone, Copy, Debug)]
pub struct Unread<'r> {
    /// The id.
    pub id: &'r str,
    /// Why not, in words that follow "holds" and the id.
    pub reason: &'static str,
}

/// Why an id cannot be cited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    /// It stands in text that spells out elements, and is not read as JSON.
    InText,
    /// It stands in other text, where it may as well be a seat or a road.
    InProse,
    /// Its element stands where no rule looks.
    Astray,
    Version1,
}

impl Flaw {
    fn reason(self) -> &'static str {
        match self {
            Self::InText | Self::InProse => "as text, not as JSON, so it cannot be cited",
            Self::Astray => {
                "under a key, `status` or `kip` version that a KIP 2.0 response does not have, \
                 so it cannot be cited"
            }
            Self::Version1 => "as an id of KIP 1.x, which is not read, so it cannot be cited",
        }
    }
}

/// How much a row says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::recall) enum Worth {
    #[default]
    Nothing,
    /// Only the number 0, which is nothing as a count and something as a value.
    Zero,
    Something,
}

/// What one output holds. Its strings share one buffer, so that an element costs no allocation.
#[derive(Debug, Default)]
pub struct Retrieved {
    pool: String,
    pub(super) items: Vec<Item>,
    /// The ids that stand anywhere in it. They are collected only when a check needs them.
    pub(super) mentions: Vec<Mention>,
    /// Whether any part of it failed or only echoes an id, so that not every id in it counts.
    pub(super) has_void_part: bool,
    /// Whether the output holds a KIP envelope, whatever its status.
    pub(super) has_envelope: bool,
}

#[derive(Debug)]
pub(super) struct Item {
    pub what: What,
    /// Which of an envelope's operations returned it.
    pub operation: u32,
    /// Brain flags a `partial` envelope as an error, yet its succeeded entries count.
    pub in_partial: bool,
}

#[derive(Debug)]
pub(super) struct Mention {
    pub id: Span,
    pub in_partial: bool,
}

#[derive(Debug)]
pub(super) enum What {
    Element(Span, Details),
    /// A proposition or assertion that a BELIEF row rests on.
    Belief(Span),
    Unread(Span, Flaw),
    /// Rows, hits or a wiki page that name no memory.
    Rows(Worth),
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
pub(super) struct Span(u32, NonZeroU32);

impl Retrieved {
    pub(super) const NOTHING: Self = Self {
        pool: String::new(),
        items: Vec::new(),
        mentions: Vec::new(),
        has_void_part: false,
        has_envelope: false,
    };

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
        let end = u32::try_from(self.pool.len()).expect("one output has under 4 GiB of names");
        Span(start as u32, NonZeroU32::MIN.saturating_add(end))
    }

    #[inline]
    pub(super) fn text(&self, Span(start, end): Span) -> &str {
        &self.pool[start as usize..end.get() as usize - 1]
    }

    pub(super) fn mention(&mut self, id: &str) {
        let (id, in_partial) = (self.store(id), false);
        self.mentions.push(Mention { id, in_partial });
    }

    /// Whether there is anything to keep of it.
    pub(super) fn has_any(&self) -> bool {
        self.has_envelope
            || self.has_void_part
            || !self.items.is_empty()
            || !self.mentions.is_empty()
    }

    /// Gives back the room that was reserved and not used, if that is most of it: a record may
    /// hold a million outputs.
    pub(super) fn shrink(&mut self) {
        if self.items.len() * 4 < self.items.capacity() {
            self.pool.shrink_to_fit();
            self.items.shrink_to_fit();
        }
    }

    /// Drops what an output that is marked as an error cannot vouch for.
    pub(super) fn mark_failed(&mut self) {
        self.items.retain(|item| item.in_partial);
        self.mentions.retain(|item| item.in_partial);
    }

    /// Adds as mentions the ids of `other` that are not yet known here.
    pub(super) fn keep_mentions_of(&mut self, other: &Self) {
        // Most outputs hold a few ids, and a repeated mention does no harm.
        const MAX_COMPARED: usize = 32;
        for id in other.ids() {
            if !self.ids().take(MAX_COMPARED).any(|known| known == id) {
                self.mention(id);
            }
        }
        self.pool.shrink_to_fit();
        self.items.shrink_to_fit();
    }

    /// Whether the output holds no row, hit or element, read or unread.
    pub(in crate::recall) fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// For each thing that it holds, the operation that returned it and how much it says.
    pub(in crate::recall) fn rows(&self) -> impl Iterator<Item = (usize, Worth)> {
        self.items.iter().map(|item| match item.what {
            What::Rows(worth) => (item.operation as usize, worth),
            _ => (item.operation as usize, Worth::Something),
        })
    }

    pub(in crate::recall) fn has_envelope(&self) -> bool {
        self.has_envelope
    }

    /// Whether only a KIP memory would have given it.
    pub(in crate::recall) fn shows_kip(&self) -> bool {
        let is_sign =
            |item: &Item| !matches!(item.what, What::Rows(_) | What::Unread(_, Flaw::InProse));
        self.has_envelope || self.items.iter().any(is_sign)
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

    /// Every id that it is known to hold, in whatever way.
    pub(in crate::recall) fn ids(&self) -> impl Iterator<Item = &str> {
        let held = self.items.iter().filter_map(|item| match item.what {
            What::Element(id, _) | What::Belief(id) | What::Unread(id, _) => Some(id),
            What::Rows(_) => None,
        });
        let mentioned = self.mentions.iter().map(|mention| mention.id);
        held.chain(mentioned).map(|id| self.text(id))
    }

    /// The first id that could not be read, and is that of none of the output's elements.
    /// One in mere prose counts only where KIP is in use.
    pub(in crate::recall) fn unread(&self, uses_kip: bool) -> Option<Unread<'_>> {
        let mut cited: Option<HashSet<&str>> = None;
        let mut unread = self.items.iter().filter_map(|item| match item.what {
            What::Unread(id, flaw) if uses_kip || flaw != Flaw::InProse => Some(Unread {
                id: self.text(id),
                reason: flaw.reason(),
            }),
            _ => None,
        });
        unread.find(|unread| {
            let entities = || self.citations().map(|citation| citation.entity).collect();
            !cited.get_or_insert_with(entities).contains(unread.id)
        })
    }
}

impl Item {
    #[inline]
    pub fn new(what: What, operation: u32) -> Self {
        Self {
            what,
            operation,
            in_partial: false,
        }
    }
}

/// One citation for each id, from the output that returned it first.
pub fn first_citations<'r>(
    outputs: impl Iterator<Item = &'r Retrieved> + Clone,
) -> impl Iterator<Item = Citation<'r>> {
    let mut seen = HashSet::with_capacity(outputs.clone().map(|output| output.items.len()).sum());
    let citations = outputs.flat_map(Retrieved::citations);
    citations.filter(move |citation| seen.insert(citation.entity))
}

/// Those of a conversation's outputs that could not be read, each after its label. `expects_kip`
/// says whether anything but the outputs shows that KIP is in use.
pub fn unread_outputs<'r, L>(
    outputs: impl Iterator<Item = (L, &'r Retrieved)> + Clone,
    expects_kip: bool,
) -> impl Iterator<Item = (L, Unread<'r>)> {
    let uses_kip = expects_kip || outputs.clone().any(|(_, output)| output.shows_kip());
    outputs.filter_map(move |(label, output)| Some((label, output.unread(uses_kip)?)))
}

//! Finding the elements in a value, in one pass.
//!
//! Keys come in any order, so the rule that fits an object is known only at its end. Each member
//! that some rule might want is walked as it comes, and what the other rules found is then dropped.

use std::ops::Range;

use super::found::{Details, Found, Item, Span, What};
use super::ids::{EntityKind, is_element_id, local_symbol_name, named_ids};
use super::source::Source;
use crate::diagnostic::Result;
use crate::json::Kind;

/// The keys that tell an element from a mere reference to one.
pub(super) const ELEMENT_KEYS: [&str; 4] =
    ["_system", "schema_ref", "predicate_ref", "asserted_by"];

/// The `status` of an envelope or of one of its entries.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Status {
    #[default]
    Absent,
    Succeeded,
    Partial,
    Other,
}

impl Status {
    pub(super) fn read<'a>(source: &mut impl Source<'a>) -> Result<Self> {
        let status = source.with_str(|status| match status {
            "succeeded" => Self::Succeeded,
            "partial" => Self::Partial,
            _ => Self::Other,
        })?;
        Ok(status.unwrap_or(Self::Other))
    }
}

/// What a value is to the one that holds it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// An output, or an item of one.
    Outermost,
    /// An item of `results`.
    Entry,
    /// An item of `hits`.
    Hit,
    Other,
}

/// What the holder of a value needs to know of it.
#[derive(Default)]
struct Summary {
    id: Option<Span>,
    /// It wraps results or an error, and so is no row itself.
    is_wrapper: bool,
    /// It has a key that only an MCP result has.
    has_mcp_key: bool,
    /// It is a KIP 2.0 envelope.
    is_envelope: bool,
}

/// The items that came from one member of an object, if it has that member.
type Member = Option<Range<usize>>;

#[derive(Default)]
struct Object {
    failed: bool,
    is_version_2: Option<bool>,
    status: Status,
    id: Option<Span>,
    has_element_key: bool,
    has_mcp_key: bool,
    details: Details,
    element_id: Option<Span>,
    results: Member,
    result: Member,
    hits: Member,
    element: Member,
}

impl Found {
    /// Walks one output's data. Says whether it is an object with a key of an MCP result.
    pub(super) fn walk<'a, S: Source<'a>>(&mut self, source: &mut S) -> Result<bool> {
        if source.kind()? == Kind::String {
            source.with_str(|text| self.note_unread(text))?;
            return Ok(false);
        }
        let start = self.items.len();
        let (summary, kept) = source.keeping(|source| self.value(source, Role::Outermost))?;
        let names_nothing = |item: &Item| matches!(item.what, What::Rows);
        if !summary.is_envelope && self.items[start..].iter().all(names_nothing) {
            self.note_strays::<S>(&kept);
        }
        Ok(summary.has_mcp_key)
    }

    /// Walks a value by the rules alone.
    pub(super) fn follow_rules<'a>(&mut self, source: &mut impl Source<'a>) -> Result<()> {
        self.value(source, Role::Other).map(drop)
    }

    /// Notes the ids in text that is not read as JSON.
    pub(super) fn note_unread(&mut self, text: &str) {
        for id in named_ids(text) {
            let id = self.store(id);
            self.push(What::Unread(id));
        }
    }

    /// A string inside the data is never decoded, but one that spells out elements is reported.
    pub(super) fn inner_string<'a>(&mut self, source: &mut impl Source<'a>) -> Result<()> {
        let spells_elements = |text: &str| {
            let mut keys = ELEMENT_KEYS.iter().chain(&["proposition_id"]);
            text.contains('{') && keys.any(|key| text.contains(key))
        };
        source.with_str(|text| spells_elements(text).then(|| self.note_unread(text)))?;
        Ok(())
    }

    fn value<'a, S: Source<'a>>(&mut self, source: &mut S, role: Role) -> Result<Summary> {
        match (source.kind()?, role) {
            (Kind::Object, _) => return self.object(source, role),
            (_, Role::Entry | Role::Hit) => source.skip()?,
            (Kind::Array, _) => self.rows(source, role)?,
            (Kind::String, _) => self.inner_string(source)?,
            _ => source.skip()?,
        }
        Ok(Summary::default())
    }

    fn rows<'a, S: Source<'a>>(&mut self, source: &mut S, role: Role) -> Result<()> {
        let start = self.items.len();
        source.array(|item| {
            let is_row = !self.value(item, role)?.is_wrapper || role == Role::Hit;
            if is_row && role != Role::Entry && self.items.len() == start {
                self.push(What::Rows);
            }
            Ok(())
        })
    }

    /// Walks `results` or `hits`, if it is an array.
    fn list<'a, S: Source<'a>>(&mut self, source: &mut S, role: Role) -> Result<Member> {
        if source.kind()? != Kind::Array {
            return source.skip().map(|()| None);
        }
        let start = self.items.len();
        self.rows(source, role)?;
        Ok(Some(start..self.items.len()))
    }

    fn object<'a, S: Source<'a>>(&mut self, source: &mut S, role: Role) -> Result<Summary> {
        let start = self.items.len();
        let mut object = Object::default();
        source.object(|value, key| self.member(&mut object, value, key, role))?;
        Ok(Summary {
            is_wrapper: self.settle(&object, role, start),
            id: object.id,
            has_mcp_key: object.has_mcp_key,
            is_envelope: object.is_version_2 == Some(true),
        })
    }

    #[inline]
    fn member<'a, S: Source<'a>>(
        &mut self,
        object: &mut Object,
        value: &mut S,
        key: &str,
        role: Role,
    ) -> Result<()> {
        let start = self.items.len();
        let details = &mut object.details;
        match key {
            "id" => object.id = self.string(value)?,
            "name" => details.name = self.string(value)?,
            "stance" => details.stance = self.string(value)?,
            "confidence" => details.confidence = value.float()?.filter(|n| n.is_finite()),
            "lifecycle" => details.lifecycle = self.string_or_member(value, "status")?,
            "schema_ref" => (details.schema, object.has_element_key) = (self.symbol(value)?, true),
            "predicate_ref" => {
                (details.predicate, object.has_element_key) = (self.symbol(value)?, true);
            }
            "asserted_by" => {
                details.source = self.string_or_member(value, "id")?;
                object.has_element_key = true;
            }
            "_system" => {
                details.created_at = self.member_string(value, "created_at")?;
                object.has_element_key = true;
            }
            "error" => object.failed = value.optional(S::skip)?.is_some(),
            "status" => object.status = Status::read(value)?,
            "kip" => object.is_version_2 = Some(value.with_str(|kip| kip == "2.0")? == Some(true)),
            "results" => object.results = self.list(value, Role::Entry)?,
            "hits" => object.hits = self.list(value, Role::Hit)?,
            "result" => {
                self.value(value, Role::Other)?;
                object.result = Some(start..self.items.len());
            }
            "element" => {
                object.element_id = self.value(value, Role::Other)?.id;
                object.element = Some(start..self.items.len());
            }
            "proposition_id"
            | "assertion_ids"
            | "support"
            | "opposition"
            | "candidate_projections" => self.belief(value, key)?,
            "text" | "content" if role == Role::Outermost => self.undecoded(value)?,
            "structuredContent" | "structured_content" if role == Role::Outermost => {
                object.has_mcp_key = true;
                self.value(value, Role::Other)?;
                self.mark_stray(start);
            }
            "isError" | "is_error" => {
                object.has_mcp_key = true;
                value.skip()?;
            }
            _ => value.skip()?,
        }
        Ok(())
    }

    /// Keeps, of the items from `start` on, those of the first rule that fits `object`.
    /// Says whether that rule makes it a wrapper.
    #[inline]
    fn settle(&mut self, object: &Object, role: Role, start: usize) -> bool {
        let only_if = |fits: bool, member: &Member| member.clone().filter(|_| fits);
        let own_element = || {
            let ids = object.id.zip(object.element_id);
            let same = ids.is_some_and(|(own, inner)| self.text(own) == self.text(inner));
            only_if(same, &object.element)
        };
        let status = object.status;
        let kept = if role == Role::Hit {
            own_element()
        } else if object.failed || (role == Role::Entry && status != Status::Succeeded) {
            None
        } else if let Some(is_version_2) = object.is_version_2 {
            let answered = matches!(status, Status::Succeeded | Status::Partial);
            only_if(is_version_2 && answered, &object.results)
        } else if object.result.is_some() {
            let answered = matches!(status, Status::Absent | Status::Succeeded);
            only_if(answered, &object.result)
        } else if object.hits.is_some() {
            object.hits.clone()
        } else if object.element.is_some() {
            own_element()
        } else {
            self.settle_data(object, start);
            return false;
        };
        let kept = kept.unwrap_or(start..start);
        self.items.truncate(kept.end);
        if kept.start > start {
            self.items.drain(start..kept.start);
        }
        if object.is_version_2.is_some() {
            self.has_envelope = true;
            for item in &mut self.items[start..] {
                item.in_partial |= status == Status::Partial;
            }
        }
        true
    }

    /// Settles an object that wraps nothing: an element, a BELIEF row, or other data.
    #[inline]
    fn settle_data(&mut self, object: &Object, start: usize) {
        let id = object.id.filter(|_| object.has_element_key);
        if let Some(id) = id.filter(|id| is_element_id(self.text(*id))) {
            self.items.truncate(start);
            self.push(match EntityKind::of(self.text(id)) {
                Some(_) => What::Element(id, object.details),
                None => What::Rows,
            });
        } else if self.items.len() > start {
            self.items.drain(object.results.clone().unwrap_or_default());
            // A key that stands twice leaves behind what its first value held.
            let is_element = |item: &mut Item| matches!(item.what, What::Element(..));
            self.items.extract_if(start.., is_element).for_each(drop);
        }
    }

    /// Notes the ids under the member `key` of a BELIEF row.
    pub(super) fn belief<'a, S: Source<'a>>(&mut self, source: &mut S, key: &str) -> Result<()> {
        match (key, source.kind()?) {
            ("assertion_ids" | "candidate_projections", Kind::Array) => {
                source.array(|item| self.belief(item, key))
            }
            ("support" | "opposition" | "candidate_projections", Kind::Object) => {
                source.object(|value, key| self.belief(value, key))
            }
            ("proposition_id" | "assertion_ids", Kind::String) => {
                let id = source.with_str(|id| EntityKind::of(id).map(|_| self.store(id)))?;
                id.flatten().inspect(|id| self.push(What::Belief(*id)));
                Ok(())
            }
            _ => source.skip(),
        }
    }

    /// Looks for elements in text blocks that were themselves wrapped in a string.
    fn undecoded<'a, S: Source<'a>>(&mut self, source: &mut S) -> Result<()> {
        match source.kind()? {
            Kind::Array => source.array(|block| self.undecoded(block)),
            Kind::Object => source
                .member("text", |text| self.inner_string(text))
                .map(drop),
            _ => self.inner_string(source),
        }
    }

    #[inline]
    fn string<'a>(&mut self, source: &mut impl Source<'a>) -> Result<Option<Span>> {
        source.with_str(|text| self.store(text))
    }

    #[inline]
    fn symbol<'a>(&mut self, source: &mut impl Source<'a>) -> Result<Option<Span>> {
        source.with_str(|reference| self.store(local_symbol_name(reference)))
    }

    #[inline]
    fn member_string<'a, S: Source<'a>>(
        &mut self,
        source: &mut S,
        wanted: &str,
    ) -> Result<Option<Span>> {
        match source.kind()? {
            Kind::Object => Ok(source.member(wanted, |value| self.string(value))?.flatten()),
            _ => source.skip().map(|()| None),
        }
    }

    #[inline]
    fn string_or_member<'a, S: Source<'a>>(
        &mut self,
        source: &mut S,
        wanted: &str,
    ) -> Result<Option<Span>> {
        match source.kind()? {
            Kind::Object => self.member_string(source, wanted),
            _ => self.string(source),
        }
    }
}

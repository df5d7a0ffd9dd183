//! A message as a shallow tree, so that a dialect can look at its members in any order.

use std::cell::{Cell, OnceCell};

use super::output::Retrieved;
use crate::diagnostic::{Fault, Result};
use crate::json::{Cursor, Kind, ShortKey};

/// A value within a message. Its children are read when someone asks for them.
pub(super) struct Node<C: Cursor> {
    /// No key that a dialect knows is longer.
    key: ShortKey,
    pub kept: C::Kept,
    /// None for a value of the caller's that is not JSON.
    pub kind: Option<Kind>,
    children: OnceCell<Vec<Self>>,
    retrieved: Cell<Option<Box<Retrieved>>>,
}

/// What to read of JSON text at once, because skipping it first would take as long again.
/// It only saves time: no result depends on it.
#[derive(Clone, Copy)]
pub(super) enum Ahead {
    Nothing,
    /// This many levels of children, under the keys that hold parts, calls and results.
    Levels(usize),
    /// What it retrieved, should it be a tool's output.
    Data,
}

impl Ahead {
    pub const MAX_LEVELS: usize = 8;
    pub const MESSAGE: Self = Self::Levels(Self::MAX_LEVELS);

    pub fn under(key: &str, levels: usize) -> Self {
        match key {
            "content" | "parts" | "tool_calls" | "function" | "message" | "payload" | "data"
            | "kwargs" | "toolUse" | "toolResult" | "functionCall" | "functionResponse"
            | "response" | "body" | "result" | "choices" | "candidates" => Self::Levels(levels),
            "output" | "structuredContent" | "json" => Self::Data,
            _ => Self::Nothing,
        }
    }
}

impl<C: Cursor> Node<C> {
    /// Reads the next value, which stands under `key`.
    #[inline(always)]
    pub fn read(cursor: &mut C, key: &str, ahead: Ahead) -> Result<Self> {
        let kind = cursor.json_kind()?;
        let (mut children, mut retrieved) = (None, None);
        let ((), kept) = cursor.keeping(
            #[inline(always)]
            |value| match (kind, ahead) {
                (Some(Kind::Object | Kind::Array), Ahead::Levels(levels @ 1..)) if C::IS_TEXT => {
                    Self::read_children(value, levels - 1, children.insert(Self::room()))
                }
                (Some(Kind::Object), Ahead::Data) if C::IS_TEXT => {
                    Retrieved::in_data(value).map(|read| retrieved = Some(Box::new(read)))
                }
                _ => value.skip(),
            },
        )?;
        Ok(Self {
            children: children.map_or_else(OnceCell::new, OnceCell::from),
            retrieved: retrieved.into(),
            ..Self::unread(ShortKey::new(key), kept, kind)
        })
    }

    #[inline(always)]
    fn unread(key: ShortKey, kept: C::Kept, kind: Option<Kind>) -> Self {
        Self {
            key,
            kept,
            kind,
            children: OnceCell::new(),
            retrieved: None.into(),
        }
    }

    #[inline(always)]
    fn room() -> Vec<Self> {
        const USUAL_MEMBERS: usize = 6;
        Vec::with_capacity(USUAL_MEMBERS)
    }

    fn read_children(cursor: &mut C, levels: usize, children: &mut Vec<Self>) -> Result<()> {
        match cursor.kind()? {
            Kind::Array => cursor.array(
                #[inline(always)]
                |item| Self::read_child(item, "", || Ahead::Levels(levels), children),
            ),
            _ => cursor.object(
                #[inline(always)]
                |value, key| Self::read_child(value, key, || Ahead::under(key, levels), children),
            ),
        }
    }

    #[inline(always)]
    fn read_child(
        cursor: &mut C,
        key: &str,
        ahead: impl FnOnce() -> Ahead,
        children: &mut Vec<Self>,
    ) -> Result<()> {
        match cursor.json_kind()? {
            Some(Kind::Object | Kind::Array) => {
                let child = Self::read(cursor, key, ahead())?;
                push_made(children, || child);
            }
            kind => {
                let (key, kept) = (ShortKey::new(key), cursor.keep()?);
                push_made(children, || Self::unread(key, kept, kind));
            }
        }
        Ok(())
    }

    #[inline]
    pub fn is(&self, kind: Kind) -> bool {
        self.kind == Some(kind)
    }

    /// Whether it is an object or an array.
    pub fn is_container(&self) -> bool {
        self.is(Kind::Object) || self.is(Kind::Array)
    }

    /// Its key, or the end of a long one.
    pub fn key(&self) -> &[u8] {
        self.key.bytes()
    }

    #[inline]
    pub fn cursor(&self) -> C {
        C::open(&self.kept)
    }

    #[inline(always)]
    pub fn string(&self) -> Result<C::Str> {
        match self.is(Kind::String) {
            true => C::kept_string(&self.kept),
            false => Err(self.unexpected("a string")),
        }
    }

    #[inline]
    pub fn object(&self) -> Result<Object<'_, C>> {
        self.children(Kind::Object).map(Object::new)
    }

    #[inline]
    pub fn items(&self) -> Result<&[Self]> {
        self.children(Kind::Array)
    }

    /// Whether it was read ahead as data, and turned out to be a KIP response.
    pub fn is_known_envelope(&self) -> bool {
        let retrieved = self.retrieved.take();
        let is_envelope = retrieved.as_ref().is_some_and(|found| found.has_envelope());
        self.retrieved.set(retrieved);
        is_envelope
    }

    /// What it retrieved as a tool's data.
    pub fn retrieved(&self) -> Result<Box<Retrieved>> {
        let walk = || Retrieved::in_data(&mut self.cursor()).map(Box::new);
        self.retrieved.take().map_or_else(walk, Ok)
    }

    #[inline]
    fn children(&self, kind: Kind) -> Result<&[Self]> {
        if !self.is(kind) {
            return Err(self.unexpected(kind.name()));
        }
        if let Some(children) = self.children.get() {
            return Ok(children);
        }
        self.read_late()
    }

    #[inline(never)]
    fn read_late(&self) -> Result<&[Self]> {
        let mut children = Self::room();
        Self::read_children(&mut self.cursor(), Ahead::MAX_LEVELS, &mut children)?;
        Ok(self.children.get_or_init(|| children))
    }

    /// The fault for a value of the wrong type.
    #[cold]
    pub fn unexpected(&self, expected: &str) -> Box<Fault> {
        match self.cursor().kind() {
            Ok(found) => Fault::schema(format_args!("expected {expected}, found {}", found.name())),
            Err(fault) => fault,
        }
    }
}

/// Once there is known to be room, the compiler builds the item in its place.
#[inline(always)]
fn push_made<T>(items: &mut Vec<T>, make: impl FnOnce() -> T) {
    items.reserve(1);
    assert!(items.len() < items.capacity());
    items.push(make());
}

/// The members of an object. One that is null counts as absent, as SDKs write all that they lack.
pub(super) struct Object<'n, C: Cursor> {
    pub members: &'n [Node<C>],
    /// The bit of each key. Dialects mostly ask for keys that are absent, which this tells at once.
    bits: u64,
}

#[inline(always)]
fn bit_of(key: &ShortKey) -> u64 {
    1 << key.hash(u64::BITS.ilog2())
}

impl<C: Cursor> Clone for Object<'_, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C: Cursor> Copy for Object<'_, C> {}

impl<'n, C: Cursor> Object<'n, C> {
    #[inline(always)]
    pub fn new(members: &'n [Node<C>]) -> Self {
        let bits = members
            .iter()
            .fold(0, |bits, member| bits | bit_of(&member.key));
        Self { members, bits }
    }

    /// The member under `key`, even if it is null.
    #[inline(always)]
    pub fn nullable(self, key: &str) -> Option<&'n Node<C>> {
        let key = ShortKey::new(key);
        if self.bits & bit_of(&key) == 0 {
            return None;
        }
        self.members.iter().rfind(|member| member.key.is(key))
    }

    #[inline(always)]
    pub fn get(self, key: &str) -> Option<&'n Node<C>> {
        self.nullable(key).filter(|member| !member.is(Kind::Null))
    }

    #[inline(always)]
    pub fn has(self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// Whether `is_known` holds for each key that it has.
    pub fn has_only(self, is_known: impl Fn(&[u8]) -> bool) -> bool {
        let mut members = self.members.iter();
        members.all(|member| member.is(Kind::Null) || is_known(member.key()))
    }

    /// The member under the first of `keys` that it has.
    #[inline(always)]
    pub fn any<const N: usize>(self, keys: [&str; N]) -> Option<&'n Node<C>> {
        self.any_with_key(keys).map(|(_, member)| member)
    }

    #[inline(always)]
    pub fn any_with_key<const N: usize>(self, keys: [&str; N]) -> Option<(&str, &'n Node<C>)> {
        // In a loop, each key would be hashed as the program runs, and not as it is compiled.
        macro_rules! first_of {
            ($($index:literal)*) => {$(
                if let Some(&key) = keys.get($index) && let Some(member) = self.get(key) {
                    return Some((key, member));
                }
            )*};
        }
        const { assert!(N <= 8) };
        first_of!(0 1 2 3 4 5 6 7);
        None
    }

    /// The member under `key`, if it is an object.
    #[inline(always)]
    pub fn inner(self, key: &str) -> Result<Option<Self>> {
        let inner = self.get(key).filter(|member| member.is(Kind::Object));
        inner.map(Node::object).transpose()
    }

    /// The member under `key`, if it is a string.
    #[inline(always)]
    pub fn word(self, key: &str) -> Result<Option<C::Str>> {
        let word = self.get(key).filter(|member| member.is(Kind::String));
        word.map(|word| word.string()).transpose()
    }

    /// Whether the member under `key` is this string.
    #[inline(always)]
    pub fn says(self, key: &str, word: &str) -> Result<bool> {
        Ok(self.word(key)?.as_deref() == Some(word))
    }

    /// The member under the first of `keys` that it has, if that is a boolean.
    #[inline(always)]
    pub fn flag<const N: usize>(self, keys: [&str; N]) -> Result<Option<bool>> {
        self.any(keys).map_or(Ok(None), |flag| flag.cursor().flag())
    }

    /// The `name` of a tool.
    #[inline]
    pub fn name(self) -> Result<Option<C::Str>> {
        let name = self.get("name").map(|name| name.string());
        name.transpose().map_err(|fault| fault.under("name"))
    }

    /// An id under one of `keys`. Some servers send an empty one for none, and some a number.
    #[inline(always)]
    pub fn id<const N: usize>(self, keys: [&str; N]) -> Result<Option<C::Str>> {
        match self.any_with_key(keys) {
            Some((key, id)) => id.as_id().map_err(|fault| fault.under(key)),
            None => Ok(None),
        }
    }
}

impl<C: Cursor> Node<C> {
    pub fn as_id(&self) -> Result<Option<C::Str>> {
        match self.kind {
            Some(Kind::String) => Ok(Some(self.string()?).filter(|id| !id.is_empty())),
            Some(Kind::Number) => Ok(match self.cursor().unsigned()? {
                Some(id) => Some(id.to_string().into()),
                None => self.cursor().float()?.map(|id| id.to_string().into()),
            }),
            _ => Err(self.unexpected("a string as the id")),
        }
    }
}

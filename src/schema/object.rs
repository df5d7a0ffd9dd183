//! JSON objects with known keys, which keep the keys they do not know.

use std::borrow::Cow;
use std::collections::VecDeque;

use foldhash::HashMap;

use super::{Load, Raw, Save};
use crate::diagnostic::{Fault, Result};
use crate::json::{Reader, Writer};

/// What an object holds beyond its known keys. That is mostly nothing, so it is boxed.
#[derive(Clone, Debug, Default)]
pub struct Extra<'j>(Option<Box<ExtraParts<'j>>>);

/// The contents of an [`Extra`].
#[derive(Clone, Debug, Default)]
pub struct ExtraParts<'j> {
    /// The unknown keys and their values.
    pub members: Vec<(Cow<'j, str>, Raw<'j>)>,
    /// Every key in the order read, for the objects that keep it.
    pub order: Vec<Cow<'j, str>>,
}

impl<'j> Extra<'j> {
    /// The unknown keys and their values.
    pub fn members(&self) -> &[(Cow<'j, str>, Raw<'j>)] {
        self.0.as_ref().map_or(&[], |parts| &parts.members)
    }

    /// Every key in the order read, for the objects that keep it.
    pub fn order(&self) -> &[Cow<'j, str>] {
        self.0.as_ref().map_or(&[], |parts| &parts.order)
    }

    /// Notes that `key` was read next, if an `O` keeps its order.
    #[inline(always)]
    #[allow(clippy::ptr_arg)] // A borrowed key stays borrowed.
    pub fn note_key<O: Declared<'j>>(&mut self, key: &Cow<'j, str>) {
        if O::KEEPS_ORDER {
            let order = &mut self.edit().order;
            order.reserve(O::KEYS.len().saturating_sub(order.len()));
            order.push(key.clone());
        }
    }

    /// Both of those, to change.
    pub fn edit(&mut self) -> &mut ExtraParts<'j> {
        self.0.get_or_insert_default()
    }
}

/// The rules of an object that go beyond the types of its values.
pub trait Object {
    /// Whether keys are saved in the order they were read. Keys that were not read come after
    /// those that were, and the last known key after all others.
    const KEEPS_ORDER: bool = false;

    /// Refuses values that are right one by one and wrong together.
    fn verify(&self) -> Result<()> {
        Ok(())
    }
}

/// An object as [`define`] declared it, so that other code can go through its fields.
///
/// The values come in the order of the keys, as nested pairs: `(first, (second, ()))`.
pub trait Declared<'j>: Object {
    /// The name of its type.
    const NAME: &'static str;
    /// The known keys.
    const KEYS: &'static [&'static str];
    /// The values of the known keys.
    type Values;
    /// The same, borrowed.
    type Borrowed<'a>
    where
        Self: 'a;

    /// What it holds.
    fn parts(&self) -> (Self::Borrowed<'_>, &Extra<'j>);

    /// Undoes [`Declared::parts`].
    fn from_parts(values: Self::Values, extra: Extra<'j>) -> Self;
}

/// `a, b` as `(a, (b, ()))`, be they types, values or patterns.
macro_rules! pairs {
    () => { () };
    ([$($first:tt)*] $($rest:tt)*) => { ($($first)*, $crate::schema::object::pairs!($($rest)*)) };
}
pub(crate) use pairs;

/// Defines a struct whose fields are an object's keys, in the order they are written.
macro_rules! object {
    ($(#[$doc:meta])* $name:ident<$j:lifetime> { $($key:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name<$j> {
            $(#[doc = concat!("The `", stringify!($key), "` key.")] pub $key: $type,)*
            /// The keys of later releases.
            pub extra: $crate::schema::Extra<$j>,
        }

        const _: () = {
            use $crate::diagnostic::Result;
            use $crate::json::{Reader, Writer, members};
            use $crate::schema::object::{self, pairs};
            use $crate::schema::{Declared, Extra, Load, Object, Save};

            impl<$j> Declared<$j> for $name<$j> {
                const NAME: &'static str = stringify!($name);
                const KEYS: &'static [&'static str] = &[$(stringify!($key)),*];
                type Values = pairs!($([$type])*);
                type Borrowed<'a> = pairs!($([&'a $type])*) where Self: 'a;

                fn parts(&self) -> (Self::Borrowed<'_>, &Extra<$j>) {
                    (pairs!($([&self.$key])*), &self.extra)
                }

                fn from_parts(pairs!($([$key])*): Self::Values, extra: Extra<$j>) -> Self {
                    Self { $($key,)* extra }
                }
            }

            impl<$j> Load<$j> for $name<$j> {
                fn load(reader: &mut Reader<$j>) -> Result<Self> {
                    $(let mut $key = None;)*
                    let mut extra = Extra::default();
                    members!(reader, |value| {
                        $(stringify!($key) => {
                            extra.note_key::<Self>(&stringify!($key).into());
                            object::once(&mut $key, value, Load::load)
                        },)*
                    } else |key| {
                        extra.note_key::<Self>(key);
                        Load::load(value).map(|raw| extra.edit().members.push((key.clone(), raw)))
                    })?;
                    let loaded = Self { $($key: object::require($key, stringify!($key), reader)?,)* extra };
                    loaded.verify().or_else(|fault| reader.note(fault))?;
                    Ok(loaded)
                }
            }

            impl Save for $name<'_> {
                fn save(&self, out: &mut Writer) {
                    let known: &[object::Member] = &[$((stringify!($key), &self.$key)),*];
                    object::save(known, &self.extra, Self::KEEPS_ORDER, out);
                }
            }
        };
    };
}
pub(crate) use object as define;

/// Reads the value of a known key into `slot`. The key may stand only once.
#[inline(always)]
pub(crate) fn once<'j, T>(
    slot: &mut Option<T>,
    reader: &mut Reader<'j>,
    read: impl FnOnce(&mut Reader<'j>) -> Result<T>,
) -> Result<()> {
    if slot.is_some() {
        reader.skip()?;
        return reader.note(Fault::schema("the key is repeated"));
    }
    *slot = Some(read(reader)?);
    Ok(())
}

/// The value of `key`, or what its absence means.
#[inline(always)]
pub(crate) fn require<'j, T: Load<'j>>(
    value: Option<T>,
    key: &str,
    reader: &mut Reader,
) -> Result<T> {
    match value.or_else(T::absent) {
        Some(value) => Ok(value),
        None => {
            let invalid = T::invalid().ok_or_else(|| missing(key))?;
            reader.note(missing(key)).map(|()| invalid)
        }
    }
}

#[cold]
pub(crate) fn missing(key: &str) -> Box<Fault> {
    Fault::schema(format_args!("the key `{key}` is missing"))
}

pub(crate) type Member<'a> = (&'a str, &'a dyn Save);

pub(crate) fn save(known: &[Member], extra: &Extra, keeps_order: bool, out: &mut Writer) {
    let unknown = extra.members().iter();
    let unknown = unknown.map(|(key, raw)| -> Member { (key, raw) });
    let members = known.iter().copied().chain(unknown);
    let members = members.filter(|(_, value)| !value.is_absent());
    let write = |out: &mut Writer, (key, value): Member| value.save(out.key(key));
    if !keeps_order {
        return out.object(|out| members.for_each(|member| write(out, member)));
    }
    // A repeated unknown key has a rank for each of its values.
    let mut ranks: HashMap<&str, VecDeque<usize>> = HashMap::default();
    for (rank, key) in extra.order().iter().enumerate() {
        ranks.entry(key).or_default().push_back(rank);
    }
    let last = known.last().map(|&(key, _)| key);
    let mut rank = |key| {
        let read = ranks.get_mut(key).and_then(VecDeque::pop_front);
        read.unwrap_or(extra.order().len() + usize::from(Some(key) == last))
    };
    let mut ranked: Vec<_> = members.map(|member| (rank(member.0), member)).collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    out.object(|out| {
        ranked
            .into_iter()
            .for_each(|(_, member)| write(out, member))
    });
}

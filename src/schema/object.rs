//! JSON objects with known keys, which keep the keys they do not know.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{Load, Raw, Save};
use crate::diagnostic::{Fault, Result};
use crate::json::Writer;

/// What an object holds beyond its known keys.
#[derive(Clone, Debug, Default)]
pub struct Extra<'j> {
    /// The unknown keys and their values.
    pub members: Vec<(Cow<'j, str>, Raw<'j>)>,
    /// Every key in the order read, for the objects that keep it.
    pub order: Vec<Cow<'j, str>>,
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

        impl $name<'_> {
            /// The known keys.
            #[allow(dead_code)]
            pub const KEYS: &'static [&'static str] = &[$(stringify!($key)),*];
        }

        impl<$j> $crate::schema::Load<$j> for $name<$j> {
            fn load(reader: &mut $crate::json::Reader<$j>) -> $crate::diagnostic::Result<Self> {
                use $crate::schema::{Extra, Load, Object, object};
                $(let mut $key = None;)*
                let mut extra = Extra::default();
                reader.object(|value, key| {
                    if Self::KEEPS_ORDER {
                        extra.order.push(key.clone());
                    }
                    match &**key {
                        $(stringify!($key) => object::once(&mut $key, Load::load(value)?),)*
                        _ => Load::load(value).map(|raw| extra.members.push((key.clone(), raw))),
                    }
                })?;
                let loaded = Self { $($key: object::require($key, stringify!($key))?,)* extra };
                loaded.verify().map(|()| loaded)
            }
        }

        impl $crate::schema::Save for $name<'_> {
            fn save(&self, out: &mut $crate::json::Writer) {
                use $crate::schema::{Object, object};
                let known: &[object::Member] = &[$((stringify!($key), &self.$key)),*];
                object::save(known, &self.extra, Self::KEEPS_ORDER, out);
            }
        }
    };
}
pub(crate) use object as define;

/// Stores the value of a known key, which may stand only once.
#[inline]
pub(crate) fn once<T>(slot: &mut Option<T>, value: T) -> Result<()> {
    if slot.is_some() {
        return Err(Fault::schema("the key is repeated"));
    }
    *slot = Some(value);
    Ok(())
}

/// The value of `key`, or what its absence means.
#[inline]
pub(crate) fn require<'j, T: Load<'j>>(value: Option<T>, key: &str) -> Result<T> {
    value.or_else(T::absent).ok_or_else(|| missing(key))
}

#[cold]
pub(crate) fn missing(key: &str) -> Box<Fault> {
    Fault::schema(format_args!("the key `{key}` is missing"))
}

pub(crate) type Member<'a> = (&'a str, &'a dyn Save);

pub(crate) fn save(known: &[Member], extra: &Extra, keeps_order: bool, out: &mut Writer) {
    let unknown = extra
        .members
        .iter()
        .map(|(key, raw)| -> Member { (key, raw) });
    let members = known.iter().copied().chain(unknown);
    let members = members.filter(|(_, value)| !value.is_absent());
    if !keeps_order {
        return out.object(|out| members.for_each(|(key, value)| value.save(out.key(key))));
    }
    let ranks: HashMap<&str, usize> = extra.order.iter().map(AsRef::as_ref).zip(0..).collect();
    let last = known.last().map(|&(key, _)| key);
    let mut members: Vec<Member> = members.collect();
    members.sort_by_cached_key(|&(key, _)| match ranks.get(key) {
        Some(&rank) => rank,
        None => extra.order.len() + usize::from(Some(key) == last),
    });
    out.object(|out| {
        members
            .iter()
            .for_each(|(key, value)| value.save(out.key(key)))
    });
}

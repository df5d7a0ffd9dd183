//! Values that take one of a few forms: a word from a fixed list, null, a flag, or text.

use super::{Field, Load, Save, load_in_place};
use crate::diagnostic::{Fault, Result, quote};
use crate::json::{Kind, Reader, Text, Writer};

/// One of a fixed list of words.
pub trait Word: Copy + 'static {
    /// The name of its type.
    const NAME: &'static str;
    /// Every value, with its spelling.
    const ALL: &'static [(Self, &'static str)];

    /// Its place in [`Word::ALL`].
    fn index(self) -> usize;

    /// The spelling in JSON.
    fn name(self) -> &'static str {
        Self::ALL[self.index()].1
    }

    /// The value that JSON spells as `name`.
    #[inline]
    fn parse(name: &str) -> Result<Self> {
        match Self::ALL.iter().find(|(_, spelling)| *spelling == name) {
            Some(&(word, _)) => Ok(word),
            None => Err(unknown_word(Self::ALL, name)),
        }
    }
}

/// Reads a word that is wrong, has escapes, or ends the text.
#[cold]
#[inline(never)]
pub(crate) fn load_respelled<W>(reader: &mut Reader, parse: fn(&str) -> Result<W>) -> Result<W> {
    parse(&reader.string()?)
}

#[cold]
fn unknown_word<W>(all: &[(W, &str)], found: &str) -> Box<Fault> {
    let names = Vec::from_iter(all.iter().map(|(_, name)| *name)).join(", ");
    let found = quote(found);
    Fault::schema(format_args!("expected one of {names}, found {found}"))
}

/// Defines an enum that is a [`Word`].
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $(#[doc = concat!("`", $word, "`")] $variant,)*
        }

        const _: () = {
            use $crate::json::{Reader, Words, Writer};
            use $crate::schema::describe::{Definitions, Describe};
            use $crate::schema::{Load, Save, Word};

            impl Word for $name {
                const NAME: &'static str = stringify!($name);
                const ALL: &'static [(Self, &'static str)] = &[$((Self::$variant, $word)),*];

                fn index(self) -> usize {
                    self as usize
                }
            }

            impl Load<'_> for $name {
                #[inline(always)]
                fn load(reader: &mut Reader) -> $crate::diagnostic::Result<Self> {
                    match reader.word(&const { Words::new([$($word),*]) }) {
                        Some(index) => Ok(Self::ALL[index].0),
                        None => $crate::schema::choice::load_respelled(reader, Self::parse),
                    }
                }
            }

            impl Describe<'_> for $name {
                fn describe(definitions: &mut Definitions) -> serde_json::Value {
                    definitions.named(Self::NAME, serde_json::json!({"enum": [$($word),*]}))
                }
            }

            impl Save for $name {
                fn save(&self, out: &mut Writer) {
                    out.string(self.name());
                }
            }
        };
    };
}
pub(crate) use words;

impl Load<'_> for bool {
    #[inline(always)]
    fn load(reader: &mut Reader) -> Result<Self> {
        reader.boolean()
    }
}

impl Save for bool {
    fn save(&self, out: &mut Writer) {
        out.token(if *self { "true" } else { "false" });
    }
}

/// A boolean whose key is left out when it is false.
#[derive(Clone, Copy, Debug)]
pub struct Flag(pub Field<bool>);

impl Load<'_> for Flag {
    fn load(reader: &mut Reader) -> Result<Self> {
        Ok(Self(Option::load(reader)?.unwrap_or(Field::Known(false))))
    }

    fn absent() -> Option<Self> {
        Some(Self(Field::Known(false)))
    }
}

impl Save for Flag {
    fn save(&self, out: &mut Writer) {
        self.0.save(out);
    }

    fn is_absent(&self) -> bool {
        self.0.known() == Some(&false)
    }
}

/// A value that may be null, though its key is required and always written.
#[derive(Clone, Copy, Debug)]
pub struct Nullable<T>(pub Option<T>);

impl<'j, T: Load<'j>> Load<'j> for Nullable<T> {
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        Load::load(reader).map(Self)
    }
}

impl<T: Save> Save for Nullable<T> {
    fn save(&self, out: &mut Writer) {
        self.0.save(out);
    }
}

/// A value that older records have as plain text.
#[derive(Clone, Debug)]
pub enum TextOr<'j, T> {
    /// The older form.
    Text(Text<'j>),
    /// The newer one.
    Value(T),
}

impl<'j, T: Load<'j>> Load<'j> for TextOr<'j, T> {
    fn load(reader: &mut Reader<'j>) -> Result<Self> {
        load_in_place(reader)
    }

    #[inline(always)]
    fn blank() -> Option<Self> {
        T::blank().map(Self::Value)
    }

    #[inline(always)]
    fn load_into(&mut self, reader: &mut Reader<'j>) -> Result<()> {
        match (reader.peek()?, self) {
            (Kind::String, blank) => reader.text().map(|text| *blank = Self::Text(text)),
            (_, Self::Value(blank)) => blank.load_into(reader),
            (_, Self::Text(_)) => unreachable!("a blank is never text"),
        }
    }
}

impl<T: Save> Save for TextOr<'_, T> {
    fn save(&self, out: &mut Writer) {
        match self {
            Self::Text(text) => text.save(out),
            Self::Value(value) => value.save(out),
        }
    }
}

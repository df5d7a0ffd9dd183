//! The JSON Schema of what a type loads. Loading itself never comes here.

use std::num::NonZeroU32;

use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::{
    Declared, Defaulted, Field, Flag, LazyText, List, Load, Nullable, OptionalList, Raw, TextOr,
    Timestamp, Unescaped,
};
use crate::json::Text;

/// A type that can say which JSON it loads.
pub trait Describe<'j>: Load<'j> {
    /// Its JSON Schema, which may refer to `definitions`.
    fn describe(definitions: &mut Definitions) -> Value;
}

/// The named parts of a schema: its `$defs`.
#[derive(Debug, Default)]
pub struct Definitions(Map<String, Value>);

impl Definitions {
    /// The whole schema whose top is what `describe` gives.
    pub fn document(describe: impl FnOnce(&mut Self) -> Value) -> Value {
        let mut definitions = Self::default();
        let mut document = describe(&mut definitions);
        document["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
        document["$defs"] = definitions.0.into();
        document
    }

    /// A reference to `schema`, which is kept under `name`.
    pub fn named(&mut self, name: &str, schema: Value) -> Value {
        self.0.insert(name.to_owned(), schema);
        json!({"$ref": format!("#/$defs/{name}")})
    }

    /// A reference to the schema of a redaction marker.
    pub fn marker(&mut self) -> Value {
        let pattern = r"^\[redacted by AMD-[0-9]{4}-[0-9]{4,9}\]$";
        self.named("Redacted", matching(pattern))
    }

    /// What `schema` takes, or a redaction marker.
    pub fn or_marker(&mut self, schema: Value) -> Value {
        match schema == any_text() {
            true => schema,
            false => either(schema, self.marker()),
        }
    }
}

fn any_text() -> Value {
    json!({"type": "string"})
}

/// The strings that match `pattern`.
pub fn matching(pattern: &str) -> Value {
    json!({"type": "string", "pattern": pattern})
}

/// What either schema takes.
pub fn either(mut first: Value, second: Value) -> Value {
    match first.get_mut("anyOf").and_then(Value::as_array_mut) {
        Some(choices) => choices.push(second),
        None => first = json!({"anyOf": [first, second]}),
    }
    first
}

/// The types of an object's values, as [`Declared`] nests them.
pub trait DescribeAll<'j> {
    /// The schema of each, and whether its key is required.
    fn describe_all(definitions: &mut Definitions) -> Vec<(Value, bool)>;
}

impl DescribeAll<'_> for () {
    fn describe_all(_: &mut Definitions) -> Vec<(Value, bool)> {
        Vec::new()
    }
}

impl<'j, T: Describe<'j>, Rest: DescribeAll<'j>> DescribeAll<'j> for (T, Rest) {
    fn describe_all(definitions: &mut Definitions) -> Vec<(Value, bool)> {
        let first = (T::describe(definitions), T::absent().is_none());
        [vec![first], Rest::describe_all(definitions)].concat()
    }
}

impl<'j, T: Load<'j> + Declared<'j, Values: DescribeAll<'j>>> Describe<'j> for T {
    fn describe(definitions: &mut Definitions) -> Value {
        let mut schema: Value = serde_json::from_str(T::RULES).expect("the rules are JSON");
        let mut required = Vec::new();
        for (&key, (value, is_required)) in T::KEYS.iter().zip(T::Values::describe_all(definitions))
        {
            schema["properties"][key] = value;
            required.extend(is_required.then_some(key));
        }
        schema["type"] = "object".into();
        schema["required"] = required.into();
        definitions.named(T::NAME, schema)
    }
}

/// Implements [`Describe`] for each type, given its parameters and what makes its schema.
macro_rules! describe {
    (<$j:lifetime> $($(for<$param:ident>)? |$definitions:tt| $type:ty => $schema:expr;)*) => {$(
        impl<$j $(, $param: Describe<$j>)?> Describe<$j> for $type {
            fn describe($definitions: &mut Definitions) -> Value {
                $schema
            }
        }
    )*};
}
pub(crate) use describe;

describe! { <'j>
    |_| bool => json!({"type": "boolean"});
    |_| u32 => json!({"type": "integer", "minimum": Self::MIN, "maximum": Self::MAX});
    |_| NonZeroU32 => json!({"type": "integer", "minimum": Self::MIN, "maximum": Self::MAX});
    |_| Text<'j> => any_text();
    |_| Defaulted<'j> => any_text();
    |_| Unescaped<'j> => any_text();
    |_| LazyText<'j> => any_text();
    |_| Raw<'j> => json!({});
    |all| Uuid => all.named("Uuid", matching(&uuid_pattern()));
    |all| Timestamp => all.named("Timestamp", matching(TIME_PATTERN));
    |all| Flag => Option::<Field<bool>>::describe(all);
    for<T> |all| Field<T> => { let known = T::describe(all); all.or_marker(known) };
    for<T> |all| Option<T> => either(T::describe(all), json!({"type": "null"}));
    for<T> |all| Nullable<T> => Option::<T>::describe(all);
    for<T> |all| Vec<T> => json!({"type": "array", "items": T::describe(all)});
    for<T> |all| OptionalList<T> => Option::<List<T>>::describe(all);
    for<T> |all| TextOr<'j, T> => either(T::describe(all), any_text());
}

const TIME_PATTERN: &str = "^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])[Tt ]\
    ([01][0-9]|2[0-3]):[0-5][0-9]:([0-5][0-9]|60)(\\.[0-9]+)?\
    ([Zz]|[-+\u{2212}]([01][0-9]|2[0-3]):[0-5][0-9])$";

fn uuid_pattern() -> String {
    let hex = "[0-9a-fA-F]";
    let hyphenated = format!("{hex}{{8}}(-{hex}{{4}}){{3}}-{hex}{{12}}");
    let urn = "[Uu][Rr][Nn]:[Uu][Uu][Ii][Dd]:";
    format!(r"^(({urn})?{hyphenated}|\{{{hyphenated}\}}|{hex}{{32}})$")
}

//! A decoded reply, looked at where it lies: the rules touch a few keys of what may be megabytes.

macro_rules! keys {
    ($($variant:ident $name:literal,)*) => {
        /// A key that some rule looks up. The set is closed so that a binding can intern it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Key {
            $(#[doc = $name] $variant,)*
        }

        impl Key {
            /// Every key's spelling, in the order of its discriminant.
            pub const NAMES: &[&str] = &[$($name),*];
        }
    };
}

keys! {
    Basis "basis",
    Code "code",
    Count "count",
    Element "element",
    Error "error",
    Exhaustive "exhaustive",
    Hint "hint",
    Hits "hits",
    Id "id",
    Kip "kip",
    Message "message",
    NextCursor "next_cursor",
    Policy "policy",
    Ref "ref",
    Result "result",
    Results "results",
    SearchContext "search_context",
    SlotStatus "slot_status",
    Status "status",
}

/// A decoded JSON value. Each accessor gives `None` for a value of another type.
pub trait Value: Sized {
    /// Whether it is an object.
    fn is_object(&self) -> bool;
    /// An object's member, unless that is null.
    fn get(&self, key: Key) -> Option<Self>;
    /// An array's items.
    fn items(&self) -> Option<impl ExactSizeIterator<Item = Self>>;
    /// A string's text.
    fn text(&self) -> Option<&str>;
    /// A boolean.
    fn boolean(&self) -> Option<bool>;
    /// An integer that fits: never a boolean or a float.
    fn unsigned(&self) -> Option<u64>;

    /// An array's item, if it has exactly one.
    fn only_item(&self) -> Option<Self> {
        self.items().filter(|items| items.len() == 1)?.next()
    }

    /// Whether an object's member is the string `text`.
    fn has(&self, key: Key, text: &str) -> bool {
        self.get(key)
            .is_some_and(|found| found.text() == Some(text))
    }
}

#[cfg(test)]
pub(super) mod testing {
    use jiter::JsonValue;

    use super::{Key, Value};

    pub fn json(text: &str) -> JsonValue<'static> {
        JsonValue::parse_owned(text.as_bytes(), false, jiter::PartialMode::Off).unwrap()
    }

    /// A successful response around `result`, with more members of its entry if wanted.
    pub fn reply(result: &str) -> JsonValue<'static> {
        let entry = format!(r#"{{"status": "succeeded", "result": {result}}}"#);
        json(&format!(
            r#"{{"kip": "2.0", "status": "succeeded", "results": [{entry}]}}"#
        ))
    }

    impl Value for JsonValue<'static> {
        fn is_object(&self) -> bool {
            matches!(self, Self::Object(_))
        }

        fn get(&self, key: Key) -> Option<Self> {
            let Self::Object(members) = self else {
                return None;
            };
            let name = Key::NAMES[key as usize];
            let (_, value) = members.iter().find(|member| member.0 == name)?;
            (*value != Self::Null).then(|| value.clone())
        }

        fn items(&self) -> Option<impl ExactSizeIterator<Item = Self>> {
            match self {
                Self::Array(items) => Some(items.iter().cloned()),
                _ => None,
            }
        }

        fn text(&self) -> Option<&str> {
            match self {
                Self::Str(text) => Some(text),
                _ => None,
            }
        }

        fn boolean(&self) -> Option<bool> {
            match self {
                Self::Bool(flag) => Some(*flag),
                _ => None,
            }
        }

        fn unsigned(&self) -> Option<u64> {
            match self {
                Self::Int(number) => u64::try_from(*number).ok(),
                _ => None,
            }
        }
    }
}

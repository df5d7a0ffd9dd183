//! The six types of JSON.

/// The type of a JSON value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

impl Kind {
    /// The type of a value that starts with the byte `first`.
    #[inline(always)]
    pub fn starting_with(first: u8) -> Option<Self> {
        const KINDS: [Option<Kind>; 256] = {
            let (mut kinds, mut byte) = ([None; 256], 0);
            while byte < kinds.len() {
                kinds[byte] = match byte as u8 {
                    b'"' => Some(Kind::String),
                    b'{' => Some(Kind::Object),
                    b'[' => Some(Kind::Array),
                    b'n' => Some(Kind::Null),
                    b't' | b'f' => Some(Kind::Bool),
                    b'0'..=b'9' | b'-' => Some(Kind::Number),
                    _ => None,
                };
                byte += 1;
            }
            kinds
        };
        KINDS[usize::from(first)]
    }

    /// The type as a message names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Array => "an array",
            Self::Object => "an object",
        }
    }
}

//! What can be wrong with a record: a stable code, a message and a place.

use std::any::Any;
use std::fmt::{self, Display};
use std::sync::Arc;

use super::{Code, Position};

/// One thing wrong with a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Its kind.
    pub code: Code,
    /// Its cause, for people.
    pub message: String,
    /// A JSON pointer to the value at fault.
    pub path: String,
    /// For bad JSON, the byte at which reading stopped, until [`Fault::locate`] words it.
    pub offset: Option<usize>,
    /// Set if nothing is wrong with the value, and reading it was broken off.
    pub interruption: Option<Interruption>,
}

/// The caller's own reason to stop, such as Ctrl-C, on its way back through the readers.
#[derive(Clone, Debug)]
pub struct Interruption(pub Arc<dyn Any + Send + Sync>);

impl PartialEq for Interruption {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Interruption {}

/// Faults are rare, so they are boxed to keep the successful case in registers.
pub type Result<T> = std::result::Result<T, Box<Fault>>;

impl Fault {
    /// A fault in the value at `path`.
    #[cold]
    pub fn new(code: Code, path: impl Display, message: impl Display) -> Self {
        Self {
            code,
            message: message.to_string(),
            path: path.to_string(),
            offset: None,
            interruption: None,
        }
    }

    /// A wrong value. The readers of the values around it fill in the path.
    #[cold]
    pub fn schema(message: impl Display) -> Box<Self> {
        Box::new(Self::new(Code::SCHEMA, "", message))
    }

    /// Whether reading cannot go on after it.
    pub fn is_fatal(&self) -> bool {
        self.offset.is_some() || self.interruption.is_some()
    }

    /// The same fault, seen from the object or array that holds its value at `step`.
    #[cold]
    pub fn under(mut self: Box<Self>, step: impl Display) -> Box<Self> {
        self.put_under(&step);
        self
    }

    /// Like [`Fault::under`], in place.
    #[cold]
    pub fn put_under(&mut self, step: &dyn Display) {
        let step = step.to_string();
        let step = shorten(&step).replace('~', "~0").replace('/', "~1");
        self.path = format!("/{step}{}", self.path);
    }

    /// Adds the line and column of a fault in the JSON `text`, which starts at `start`.
    #[cold]
    pub fn locate(mut self: Box<Self>, text: &[u8], mut start: Position) -> Box<Self> {
        if let Some(offset) = self.offset.take() {
            start.pass(&text[..offset.min(text.len())]);
            let Position { line, column, .. } = start;
            self.message = format!("{} at line {line}, column {column}", self.message);
        }
        self
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.as_str() {
            "" => f.write_str(&self.message),
            path => write!(f, "{} ({path})", self.message),
        }
    }
}

/// The most characters of input that a message repeats.
const QUOTED_CHARS: usize = 60;

fn shorten(text: &str) -> &str {
    let cut = text.char_indices().nth(QUOTED_CHARS);
    cut.map_or(text, |(at, _)| &text[..at])
}

/// Input as a message may repeat it: short, in quotes, with control characters spelled out.
pub fn quote(text: &str) -> String {
    let short = shorten(text);
    let more = if short.len() < text.len() { "…" } else { "" };
    format!("{short:?}{more}")
}

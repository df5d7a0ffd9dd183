//! What can be wrong with a record: a stable code, a message and a place.

use std::fmt::{self, Display};

use super::Position;

/// Whether a fault makes its record invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The record is invalid.
    Error,
    /// The record is valid, but someone should look.
    Warning,
}

impl Severity {
    /// The spelling that users see.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident,)*) => {
        /// The kind of a fault. `docs/findings.md` explains each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $(#[doc = $name] $variant,)*
        }

        impl Code {
            /// Every code, in the order of its discriminant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The spelling that users see.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// Whether this kind of fault makes a record invalid.
            pub fn severity(self) -> Severity {
                match self { $(Self::$variant => Severity::$severity,)* }
            }
        }
    };
}

codes! {
    JsonSyntax "json-syntax" Error,
    TooLarge "too-large" Error,
    TooDeep "too-deep" Error,
    UnknownRecord "unknown-record" Error,
    Schema "schema" Error,
    SourceLeaked "source-leaked" Error,
    BatchMalformed "batch-malformed" Error,
    BatchNotCanonical "batch-not-canonical" Warning,
    AnswerMissing "answer-missing" Error,
    RoundOrder "round-order" Error,
    ForgedLine "forged-line" Error,
    UnquotedText "unquoted-text" Warning,
    DuplicateId "duplicate-id" Error,
    DuplicateMessage "duplicate-message" Error,
    PartsMissing "parts-missing" Error,
    TimeOrder "time-order" Warning,
    UnansweredMissing "unanswered-missing" Error,
    AnsweredAndUnanswered "answered-and-unanswered" Error,
    QuestionMismatch "question-mismatch" Error,
    TestimonyMissing "testimony-missing" Error,
    TestimonyRedacted "testimony-redacted" Warning,
    TestimonyOmitted "testimony-omitted" Warning,
    DuplicateAttachment "duplicate-attachment" Error,
    WitnessMismatch "witness-mismatch" Error,
    PointerDangling "pointer-dangling" Error,
    QuestionUnlisted "question-unlisted" Warning,
    FoundWithoutRetrieval "found-without-retrieval" Warning,
    CitedNotRetrieved "cited-not-retrieved" Warning,
    FooterMalformed "footer-malformed" Warning,
    CallUnanswered "call-unanswered" Warning,
    OutputUnpaired "output-unpaired" Warning,
    OutputNotJson "output-not-json" Warning,
}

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
}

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
        }
    }

    /// A wrong value. The readers of the values around it fill in the path.
    #[cold]
    pub fn schema(message: impl Display) -> Box<Self> {
        Box::new(Self::new(Code::Schema, "", message))
    }

    /// The same fault, seen from the object or array that holds its value at `step`.
    #[cold]
    pub fn under(mut self: Box<Self>, step: impl Display) -> Box<Self> {
        let step = step.to_string();
        let step = shorten(&step).replace('~', "~0").replace('/', "~1");
        self.path = format!("/{step}{}", self.path);
        self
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

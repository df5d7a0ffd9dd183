//! Where a value ends when the parser cannot say: it is broken, or too large to hold.

use memchr::{memchr, memchr3};

/// A search for the end of a value. It can be fed the value in any number of pieces.
#[derive(Clone, Copy, Debug)]
pub(super) enum Recovery {
    /// The value ends with its line.
    Line,
    /// A pretty-printed value ends at the next bracket that is indented no more than its own.
    Indented { own: usize, current: Option<usize> },
    /// An array's item ends where its brackets balance, or before a line that opens a new value.
    Brackets(Brackets),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Brackets {
    depth: usize,
    in_string: bool,
    started: bool,
    /// The byte before, if it changes the meaning of the next: an escaping backslash, or an LF.
    after: Option<u8>,
}

impl Recovery {
    pub fn indented(own: usize) -> Self {
        Self::Indented { own, current: None }
    }

    pub fn brackets() -> Self {
        Self::Brackets(Brackets::default())
    }

    /// How many of `bytes` belong to the value, if it ends among them.
    pub fn feed(&mut self, bytes: &[u8]) -> Option<usize> {
        match self {
            Self::Line => memchr(b'\n', bytes),
            Self::Indented { own, current } => dedent(bytes, *own, current),
            Self::Brackets(brackets) => brackets.feed(bytes),
        }
    }
}

/// `current` is the indent so far, while a line has had nothing else.
fn dedent(bytes: &[u8], own: usize, current: &mut Option<usize>) -> Option<usize> {
    let mut at = 0;
    while at < bytes.len() {
        match (*current, bytes[at]) {
            (None, _) => {
                at += memchr(b'\n', &bytes[at..])?;
                *current = Some(0);
            }
            (_, b'\n') => *current = Some(0),
            (Some(indent), b' ' | b'\t') => *current = Some(indent + 1),
            (Some(indent), b'{' | b'[') if indent <= own => return Some(at),
            (Some(indent), b'}' | b']') if indent <= own => return Some(at + 1),
            _ => *current = None,
        }
        at += 1;
    }
    None
}

impl Brackets {
    fn feed(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut at = 0;
        while at < bytes.len() {
            if self.in_string && self.after.is_none() {
                at += memchr3(b'"', b'\\', b'\n', &bytes[at..])?;
            }
            let started = std::mem::replace(&mut self.started, true);
            match (self.after.take(), bytes[at]) {
                (_, b'\n') => (self.in_string, self.after) = (false, Some(b'\n')),
                (Some(b'\\'), _) => {}
                (_, b'"') => self.in_string = !self.in_string,
                (_, b'\\') if self.in_string => self.after = Some(b'\\'),
                (Some(b'\n'), b'{' | b'[') => return Some(at),
                (_, b',' | b']' | b'{') if started && self.depth == 0 => return Some(at),
                (_, b'{' | b'[') => self.depth += 1,
                (_, b'}' | b']') if self.depth == 1 => return Some(at + 1),
                (_, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            at += 1;
        }
        None
    }
}

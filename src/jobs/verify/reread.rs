//! Reading a few contents again, so that none has to be kept in case the chain revises it.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use crate::diagnostic::Position;
use crate::input::frame::BLOCK_BYTES;
use crate::input::stream::{self, Meter, Stream};
use crate::record::Entry;

/// A stretch of a file's text.
#[derive(Clone, Copy)]
pub struct Span {
    start: Position,
    length: usize,
}

impl Span {
    /// The span of `part`, which is a slice of the entry's text.
    pub fn within(entry: &Entry, part: &str) -> Self {
        let before = entry.whole.substr_range(part).expect("it is a slice").start;
        let (mut start, length) = (entry.position, part.len());
        start.pass(&entry.whole.as_bytes()[..before]);
        Self { start, length }
    }

    /// Orders spans as their file does.
    pub fn place(&self) -> (u64, u64) {
        (self.start.line, self.start.column)
    }
}

/// Reads spans of one file, each of which comes after the one before.
pub struct Rereader {
    text: BufReader<Stream>,
    at: Position,
}

impl Rereader {
    pub fn open(file: &Path) -> io::Result<Self> {
        let stream = stream::open(Path::new(""), file, Meter::default())?;
        Ok(Self {
            text: BufReader::with_capacity(BLOCK_BYTES / 8, stream),
            at: Position::START,
        })
    }

    /// If the file has changed, this gives other text, so its hash has to be checked.
    pub fn read(&mut self, span: Span) -> io::Result<String> {
        while self.at.line < span.start.line {
            self.text.skip_until(b'\n')?;
            self.at.pass(b"\n");
        }
        let gap = span.start.column.saturating_sub(self.at.column);
        self.at.column += io::copy(&mut self.text.by_ref().take(gap), &mut io::sink())?;
        let mut content = String::with_capacity(span.length);
        self.text
            .by_ref()
            .take(span.length as u64)
            .read_to_string(&mut content)?;
        self.at.pass(content.as_bytes());
        Ok(content)
    }
}

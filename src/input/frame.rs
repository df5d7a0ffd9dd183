//! Cutting a stream into blocks, and each block into the JSON values that it holds.
//!
//! What is cut never depends on where a block ends: when the bytes at hand cannot settle a
//! question, the framer keeps them for the next block.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::Range;

use super::MAX_RECORD_BYTES;
use super::cutter::{Cut, Cutter, Shapes, Step, Then};
use super::stream::{Meter, Stream, refuse_archive};
use crate::diagnostic::Fault;
use crate::diagnostic::Position;

/// Large enough to make locking rare, and small enough to stay in a core's cache.
pub const BLOCK_BYTES: usize = 256 << 10;

/// The record that a block's end cuts through is copied twice. So after large records a block is
/// made to hold this many of them, up to `MAX_STRETCH` times its usual size.
const RECORDS_IN_BLOCK: usize = 16;
const MAX_STRETCH: usize = 4;

/// A thread gives back the room that a larger record took.
const MAX_KEPT_BYTES: usize = 8 << 20;

/// Bounds the list of a block's units, however small they are.
const MAX_UNITS: usize = 4096;

/// A compressed file is refused once it has grown a hundredfold and given this much that
/// cannot be a record: blanks, oversized values, and scraps, which are tiny or no JSON.
const MAX_FILLER: u64 = 2 << 30;
const SCRAP_BYTES: usize = 32;
const SCRAP_COST: u64 = 1024;

/// A stretch of a block: usually one record, but it may be a list, several values or rubbish.
#[derive(Debug)]
struct Unit {
    position: Position,
    /// Its bytes in the block, or why there are none to read.
    bytes: Result<Range<usize>, Box<Fault>>,
}

/// A thread's reusable room for one block.
#[derive(Debug, Default)]
pub struct Block {
    /// The stream's bytes, and stale ones after them.
    bytes: Vec<u8>,
    units: Vec<Unit>,
    /// Whether no block before it had a stretch.
    is_first: bool,
    /// Why records in it went unread, though the file could be read on after them.
    pub problems: Vec<String>,
}

impl Block {
    /// Gives `visit` each stretch of the block: where it starts, and its bytes or its fault.
    pub fn visit(&mut self, mut visit: impl FnMut(Position, Result<&[u8], Box<Fault>>)) {
        for Unit { position, bytes } in self.units.drain(..) {
            visit(position, bytes.map(|range| &self.bytes[range]));
        }
        if self.bytes.len() > MAX_KEPT_BYTES {
            self.bytes = Vec::new();
        }
    }

    /// The first stretch of the stream, if this block has it and it has bytes to read.
    pub fn first_of_stream(&self) -> Option<(Position, &[u8])> {
        let Unit { position, bytes } = self.units.first().filter(|_| self.is_first)?;
        Some((*position, &self.bytes[bytes.clone().ok()?]))
    }

    fn grow_to(&mut self, length: usize) -> io::Result<()> {
        if length > self.bytes.len() {
            // Room for a left-over record is taken at once, since moving would touch new pages.
            let room = length.next_multiple_of(BLOCK_BYTES).max(2 * BLOCK_BYTES);
            self.bytes.try_reserve_exact(room - self.bytes.len())?;
            self.bytes.resize(length, 0);
        }
        Ok(())
    }
}

/// Reads one stream, block by block.
pub struct Framer {
    stream: Stream,
    meter: Meter,
    block_bytes: usize,
    /// The mean size of the last block's units.
    unit_bytes: usize,
    cutter: Cutter,
    /// Bytes that were read but not cut. They come before the rest of the stream.
    unread: VecDeque<u8>,
    /// Set once the stream has given all that it will.
    ended: Option<io::Result<()>>,
    position: Position,
    consumed: u64,
    filler: u64,
    /// Whether any stretch has been cut.
    has_begun: bool,
}

impl Framer {
    /// Frames `stream`, whose stored size `meter` counts.
    pub fn new(stream: Stream, meter: Meter, shapes: Shapes, block_bytes: usize) -> Self {
        Self {
            stream,
            meter,
            block_bytes,
            unit_bytes: 0,
            cutter: Cutter::new(shapes),
            unread: VecDeque::new(),
            ended: None,
            position: Position::START,
            consumed: 0,
            filler: 0,
            has_begun: false,
        }
    }

    /// Fills `block`, and tells whether another follows. After an error, its units still count.
    pub fn next(&mut self, block: &mut Block) -> io::Result<bool> {
        block.units.clear();
        // The start of a record that is left over must not crowd out the new bytes.
        let left_over = self.unread.len().min(self.block_bytes);
        let stretch = (RECORDS_IN_BLOCK * self.unit_bytes / self.block_bytes).clamp(1, MAX_STRETCH);
        let (mut filled, mut wanted) = (0, left_over + stretch * self.block_bytes);
        let cut = loop {
            block.grow_to(wanted)?;
            filled = self.fill(&mut block.bytes[..wanted], filled);
            if self.consumed == 0 {
                refuse_archive(&block.bytes[..filled])?;
            }
            let cut = self.cut(block, filled);
            if cut > 0 || self.is_spent() {
                break cut;
            }
            // The last step goes past the limit at once, which saves copying that much again.
            wanted = match 2 * wanted {
                MAX_RECORD_BYTES.. => MAX_RECORD_BYTES + BLOCK_BYTES,
                doubled => doubled,
            };
        };
        self.unit_bytes = cut.checked_div(block.units.len()).unwrap_or(0);
        block.is_first = !self.has_begun;
        self.has_begun |= !block.units.is_empty();
        self.unread
            .shrink_to(MAX_KEPT_BYTES.max(2 * self.unread.len()));
        self.unread.extend(&block.bytes[cut..filled]);
        self.unread.rotate_right(filled - cut);
        if self.filler > MAX_FILLER && self.consumed > 100 * self.meter.get() {
            let cause = "it decompresses hugely, to text that is not records";
            return Err(io::Error::other(cause));
        }
        if cut > 0 && !self.is_spent() {
            return Ok(true);
        }
        match self.ended.take() {
            None => Ok(true),
            Some(Ok(())) => match self.cutter.unclosed_array(self.position.line) {
                Some(cause) => Err(io::Error::other(cause)),
                None => Ok(false),
            },
            Some(Err(error)) => Err(self.explain(error)),
        }
    }

    /// Whether there is nothing more to put in a block.
    fn is_spent(&self) -> bool {
        self.ended.is_some() && self.unread.is_empty()
    }

    /// Reads into the room after `filled`, as far as there is anything, and gives the new count.
    fn fill(&mut self, bytes: &mut [u8], mut filled: usize) -> usize {
        while filled < bytes.len() && !self.is_spent() {
            let mut source = (&mut self.unread).chain(&mut self.stream);
            match source.read(&mut bytes[filled..]) {
                Ok(0) => self.ended = Some(Ok(())),
                Ok(read) => filled += read,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => self.ended = Some(Err(error)),
            }
        }
        filled
    }

    /// Lists the units that the block's `filled` bytes start with, and gives their length.
    fn cut(&mut self, block: &mut Block, filled: usize) -> usize {
        let (bytes, units) = (&block.bytes[..filled], &mut block.units);
        let then = match self.ended {
            _ if !self.is_spent() => Then::More,
            Some(Ok(())) => Then::End,
            _ => Then::Failure,
        };
        let mut at = 0;
        while units.len() < MAX_UNITS
            && let Ok(step) = self.cutter.step(&bytes[at..], then, self.position)
        {
            if matches!(step.cut, Cut::LargeWrapper) {
                block.problems.push(format!(
                    "the wrapper on line {} is over {} MiB, so the records in its list were not \
                     read: unwrap them first, as `jq -c '.data[]'` does",
                    self.position.line,
                    MAX_RECORD_BYTES >> 20,
                ));
            }
            at += self.take(step, at, &bytes[at..], units);
        }
        at
    }

    /// Accounts for one step over `rest`, which starts at `at`, and gives its length.
    fn take(&mut self, step: Step, at: usize, rest: &[u8], units: &mut Vec<Unit>) -> usize {
        let (length, is_one_line) = (step.length, matches!(step.cut, Cut::Line));
        let is_value = matches!(step.cut, Cut::Line | Cut::Value);
        let bytes = match step.cut {
            Cut::Nothing | Cut::LargeWrapper => None,
            Cut::Line | Cut::Value => Some(Ok(at..at + length)),
            Cut::Fault(fault) => Some(Err(fault)),
        };
        if let Some(bytes) = bytes {
            let position = self.position.claim();
            units.push(Unit { position, bytes });
            if length < SCRAP_BYTES || !matches!(rest[0], b'{' | b'[') {
                self.filler += SCRAP_COST.max(length as u64);
            }
        }
        self.consumed += length as u64;
        self.filler += if is_value { 0 } else { length as u64 };
        if is_one_line {
            self.position.column += length as u64;
        } else {
            self.position.pass(&rest[..length]);
        }
        length
    }

    fn explain(&self, error: io::Error) -> io::Error {
        let line = self.position.line;
        io::Error::other(match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                format!("the compressed stream is cut off at line {line}")
            }
            _ => format!("reading stopped at line {line}: {error}"),
        })
    }
}

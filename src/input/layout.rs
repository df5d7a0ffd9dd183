//! Where the next value ends, in lines, arrays, pretty-printed values or any mix of them.

use jiter::{Jiter, JiterErrorType, JsonErrorType};
use memchr::memchr;

use super::recover::Recovery;
use super::{MAX_RECORD_BYTES, too_large};
use crate::diagnostic::Position;
use crate::diagnostic::{Code, Fault};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A longer line is cut value by value, for it may be a whole archive without an LF.
const LONGEST_LINE: usize = 4 << 20;

/// What framing has to ask about records. Each is given as much of a value's text as is at hand.
#[derive(Clone, Copy, Debug)]
pub struct Shapes {
    /// Whether an array with this first item is one record, and not a list of them.
    pub is_part_of_record: fn(&str) -> bool,
    /// Whether an object with this first key is a map of records, to read member by member.
    pub is_map_key: fn(&str) -> bool,
    /// Whether this value is a wrapper around a list of records.
    pub wraps_list: fn(&str) -> bool,
}

/// The next `length` bytes, and what they are.
pub(super) struct Step {
    pub length: usize,
    pub cut: Cut,
}

pub(super) enum Cut {
    /// Blanks, an array's punctuation, or the rest of something too large.
    Nothing,
    /// JSON to read, without an LF.
    Line,
    /// JSON to read.
    Value,
    Fault(Box<Fault>),
    /// A wrapper that is too large, so that the records in its list go unread.
    LargeWrapper,
}

fn step(length: usize, cut: Cut) -> Option<Step> {
    Some(Step { length, cut })
}

fn misplaced(length: usize, message: &str) -> Option<Step> {
    step(
        length,
        Cut::Fault(Fault::new(Code::JSON_SYNTAX, "", message).into()),
    )
}

/// An array of records that is being read item by item.
#[derive(Clone, Copy, Debug)]
struct Array {
    /// Whether it is in fact an object, each of whose members is cut together with its key.
    is_map: bool,
    first_line: u64,
    /// Whether a comma on a later line has shown that it is not one line of JSON Lines.
    spans_lines: bool,
    expects: Expects,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Expects {
    Item,
    Comma,
    /// After a broken item, which may have swallowed its comma.
    Either,
}

/// The framer's state between steps.
#[derive(Debug)]
pub(super) struct Layout {
    shapes: Shapes,
    array: Option<Array>,
    /// The search for the end of a value that was refused as too large.
    discarding: Option<Recovery>,
    /// The line on which the last value outside an array started; 0 before the first.
    last_line: u64,
}

/// What follows the bytes at hand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Then {
    More,
    End,
    /// The stream broke off.
    Failure,
}

/// The bytes at hand.
#[derive(Clone, Copy)]
struct View<'b> {
    bytes: &'b [u8],
    /// Whether the stream ends with them.
    whole: bool,
    /// Whether no record could need more than these.
    full: bool,
}

/// How long a value is or, if that takes more bytes, how to pass over it should it be too large.
type Measured = Result<usize, Recovery>;

/// The start of an object's member.
#[derive(Clone, Copy, Default)]
struct Key {
    /// How many bytes come before the value, or 0 if there is no key.
    length: usize,
    is_map_key: bool,
}

enum Parsed {
    Length(usize),
    /// How many bytes come before the fault.
    Broken(usize),
    Unfinished,
}

impl Layout {
    pub fn new(shapes: Shapes) -> Self {
        Self {
            shapes,
            array: None,
            discarding: None,
            last_line: 0,
        }
    }

    pub fn in_array(&self) -> bool {
        self.array.is_some()
    }

    /// Decides on the start of `bytes`, which is at `place`. None asks for more.
    pub fn step(&mut self, bytes: &[u8], then: Then, position: Position) -> Option<Step> {
        let Position { line, column, .. } = position;
        let full = bytes.len() > MAX_RECORD_BYTES + 64 * View::LOOKAHEAD;
        let whole = then == Then::End;
        let view = View { bytes, whole, full };
        bytes.first()?;
        if let Some(recovery) = &mut self.discarding {
            let end = recovery.feed(bytes);
            self.discarding.take_if(|_| end.is_some());
            return step(end.unwrap_or(bytes.len()), Cut::Nothing);
        }
        match blanks(bytes) {
            0 if !whole && BYTE_ORDER_MARK.starts_with(bytes) => None,
            0 => match self.array {
                Some(array) => self.within_array(array, view, line, column),
                None => self.outside_array(view, then, line, column),
            },
            length => step(length, Cut::Nothing),
        }
    }

    fn outside_array(&mut self, view: View, then: Then, line: u64, column: u64) -> Option<Step> {
        let starts_line = self.last_line != line;
        let (opener, rest) = (view.bytes[0], view.from(1));
        if opener == b'[' && self.last_line == 0 && rest.next_byte()? == Some(b']') {
            let length = 2 + blanks(rest.bytes);
            if view.from(length).next_byte()?.is_none() {
                return step(length, Cut::Nothing);
            }
        }
        let is_map = opener == b'{' && rest.key(self.shapes)?.is_map_key;
        if is_map || (opener == b'[' && rest.holds_records(self.shapes)?) {
            self.last_line = line;
            self.array = Some(Array {
                is_map,
                first_line: line,
                spans_lines: false,
                expects: Expects::Item,
            });
            return step(1, Cut::Nothing);
        }
        let next = match starts_line.then(|| view.closed_line()) {
            Some(Some(Some(length))) => step(length, Cut::Line),
            Some(None) if then == Then::More => None,
            Some(_) => self.cut(view.measure(column as usize - 1), view),
            None => self.cut(view.measure(0), view),
        }?;
        self.last_line = line;
        Some(next)
    }

    fn within_array(&mut self, array: Array, view: View, line: u64, column: u64) -> Option<Step> {
        let expecting = |expects| Some(Array { expects, ..array });
        let opens_line = column == 1 && matches!(view.bytes[0], b'{' | b'[');
        let closer = if array.is_map { b'}' } else { b']' };
        match (view.bytes[0], array.expects) {
            (byte, expects) if byte == closer => {
                self.array = None;
                match expects {
                    Expects::Item => misplaced(1, "the array ends with a comma"),
                    _ => step(1, Cut::Nothing),
                }
            }
            (b',', Expects::Item) => misplaced(1, "expected a record before the comma"),
            (b',', _) => {
                self.array = Some(Array {
                    spans_lines: line > array.first_line,
                    expects: Expects::Item,
                    ..array
                });
                step(1, Cut::Nothing)
            }
            (_, Expects::Comma) if opens_line && !array.spans_lines => {
                self.array = None;
                misplaced(
                    0,
                    &format!("the array on line {} is not closed", array.first_line),
                )
            }
            (_, Expects::Either) if opens_line && self.last_line == array.first_line => {
                self.array = None;
                step(0, Cut::Nothing)
            }
            (b'{', Expects::Comma) => {
                self.array = expecting(Expects::Item);
                misplaced(0, "expected a comma before this record")
            }
            (_, expects) => {
                let key = match array.is_map {
                    true => view.key(self.shapes)?,
                    false => Key::default(),
                };
                let value = view.from(key.length);
                let (measured, then) = match value.parse() {
                    Parsed::Length(length) if expects != Expects::Comma => {
                        (Ok(length), Expects::Comma)
                    }
                    Parsed::Unfinished => (Err(Recovery::brackets()), Expects::Either),
                    _ => (
                        Recovery::brackets().measure(value.unfinished()),
                        Expects::Either,
                    ),
                };
                let mut next = self.cut(measured.map(|length| key.length + length), view)?;
                if array.is_map && !key.is_map_key {
                    next.cut = Cut::Fault(Fault::schema(
                        "expected an entry id as the key, like the first",
                    ));
                }
                self.array = expecting(then);
                self.last_line = line;
                Some(next)
            }
        }
    }

    fn cut(&mut self, measured: Measured, view: View) -> Option<Step> {
        let wraps_list = self.shapes.wraps_list;
        let refusal = || match wraps_list(valid_start(view.bytes)) {
            true => Cut::LargeWrapper,
            false => Cut::Fault(too_large()),
        };
        match measured {
            Ok(length) if length <= MAX_RECORD_BYTES => step(length, Cut::Value),
            Ok(length) => step(length, refusal()),
            Err(_) if !view.full => None,
            Err(recovery) => {
                self.discarding = Some(recovery);
                step(0, refusal())
            }
        }
    }
}

/// As much of `bytes` as is UTF-8.
pub fn valid_start(bytes: &[u8]) -> &str {
    let slowly = |_| bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    simdutf8::basic::from_utf8(bytes).unwrap_or_else(slowly)
}

/// How many bytes of white space, byte-order marks and record separators `bytes` opens with.
pub fn blanks(bytes: &[u8]) -> usize {
    let mut at = 0;
    loop {
        let rest = bytes[at..].iter();
        at += rest
            .take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | 0x1e))
            .count();
        if !bytes[at..].starts_with(BYTE_ORDER_MARK) {
            return at;
        }
        at += BYTE_ORDER_MARK.len();
    }
}

impl Recovery {
    fn measure(self, view: View) -> Measured {
        match self.clone().feed(view.bytes) {
            Some(length) => Ok(length),
            None if view.whole => Ok(view.bytes.len()),
            None => Err(self),
        }
    }
}

impl View<'_> {
    /// How far past a value, or a fault in one, the parser may have to see.
    const LOOKAHEAD: usize = 16;

    fn from(self, start: usize) -> Self {
        let bytes = &self.bytes[start..];
        Self { bytes, ..self }
    }

    fn unfinished(self) -> Self {
        let whole = false;
        Self { whole, ..self }
    }

    /// Whether it is no use asking for more.
    fn is_all(self) -> bool {
        self.whole || self.full
    }

    /// The first byte that is not blank, or the end. None asks for more.
    fn next_byte(self) -> Option<Option<u8>> {
        let rest = &self.bytes[blanks(self.bytes)..];
        let settled = self.is_all() || !BYTE_ORDER_MARK.starts_with(rest);
        settled.then(|| rest.first().copied())
    }

    fn parse(self) -> Parsed {
        use JsonErrorType::*;
        let mut jiter = Jiter::new(self.bytes);
        let error = match jiter.next_skip() {
            // More digits could follow a number.
            Ok(()) if jiter.current_index() == self.bytes.len() && !self.whole => {
                return Parsed::Unfinished;
            }
            Ok(()) => return Parsed::Length(jiter.current_index()),
            Err(error) => error,
        };
        match error.error_type {
            JiterErrorType::JsonError(
                EofWhileParsingList
                | EofWhileParsingObject
                | EofWhileParsingString
                | EofWhileParsingValue,
            ) => Parsed::Unfinished,
            _ if !self.whole && error.index + Self::LOOKAHEAD > self.bytes.len() => {
                Parsed::Unfinished
            }
            _ => Parsed::Broken(error.index.min(self.bytes.len())),
        }
    }

    /// The key that these bytes open with. None asks for more.
    fn key(self, shapes: Shapes) -> Option<Key> {
        if self.next_byte()? != Some(b'"') {
            return Some(Key::default());
        }
        let end = match self.parse() {
            Parsed::Length(end) if self.from(end).next_byte()? == Some(b':') => end,
            Parsed::Unfinished if !self.is_all() => return None,
            _ => return Some(Key::default()),
        };
        let after_colon = end + blanks(&self.bytes[end..]) + 1;
        Some(Key {
            length: after_colon + blanks(&self.bytes[after_colon..]),
            is_map_key: Jiter::new(self.bytes)
                .next_str()
                .is_ok_and(shapes.is_map_key),
        })
    }

    /// After `[`: whether this is an array to read item by item. None asks for more.
    fn holds_records(self, shapes: Shapes) -> Option<bool> {
        let first = self.from(blanks(self.bytes));
        let opener = match self.next_byte()? {
            // Conversations may be arrays themselves.
            Some(b'[') => first.from(1).next_byte()?,
            other => other,
        };
        if opener != Some(b'{') {
            return Some(opener.is_none() && self.whole);
        }
        let (length, goes_on) = match first.parse() {
            Parsed::Length(length) => (
                length,
                matches!(first.from(length).next_byte()?, Some(b',' | b']') | None),
            ),
            Parsed::Unfinished if !self.is_all() => return None,
            Parsed::Unfinished => (first.bytes.len(), true),
            Parsed::Broken(length) => (length, true),
        };
        Some(goes_on && !(shapes.is_part_of_record)(valid_start(&first.bytes[..length])))
    }

    /// The length of the first line, if no value can run past its end: it closes a bracket, and
    /// the next line opens one. That tells JSON Lines without parsing them. None asks for more.
    fn closed_line(self) -> Option<Option<usize>> {
        let start = &self.bytes[..self.bytes.len().min(LONGEST_LINE)];
        let end = match memchr(b'\n', start) {
            None if start.len() == LONGEST_LINE => return Some(None),
            found => found.or(self.whole.then_some(start.len()))?,
        };
        let line = self.bytes[..end].trim_ascii_end();
        let closed = matches!(line, [b'{', .., b'}'] | [b'[', .., b']'])
            && matches!(self.from(end).next_byte()?, Some(b'{' | b'[') | None);
        Some(closed.then_some(line.len()))
    }

    /// Measures a value outside an array. Rubbish after it on its line counts as part of it.
    fn measure(self, indent: usize) -> Measured {
        if !matches!(self.bytes[0], b'{' | b'[') {
            return Recovery::Line.measure(self);
        }
        match self.parse() {
            Parsed::Length(length) => {
                let after = self.from(length);
                let ends_line = after.bytes[..blanks(after.bytes)].contains(&b'\n');
                match after.next_byte() {
                    _ if ends_line || self.full => Ok(length),
                    Some(Some(b'{' | b'[') | None) => Ok(length),
                    Some(_) => Recovery::Line
                        .measure(after)
                        .map(|rubbish| length + rubbish),
                    None => Err(Recovery::Line),
                }
            }
            Parsed::Unfinished if !self.whole => Err(Recovery::brackets()),
            _ if matches!(self.bytes[1..], [b'\n', ..] | [b'\r', b'\n', ..]) => {
                Recovery::indented(indent).measure(self)
            }
            _ => Recovery::Line.measure(self),
        }
    }
}

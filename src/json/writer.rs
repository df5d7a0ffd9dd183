//! A writer whose output is byte for byte that of `serde_json`.

use std::collections::TryReserveError;

use jiter::{CustomFormat, JsonWriter};

use super::syntax::too_deep;
use super::{Kind, MAX_DEPTH, Reader, Text};
use crate::diagnostic::Result;

/// How JSON is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// No white space.
    Compact,
    /// Two spaces a level, and no final newline.
    Pretty,
    /// Compact, and with all but ASCII escaped, so that it is safe on any terminal.
    Ascii,
}

impl Layout {
    /// Pretty, or else compact.
    pub fn pretty_if(pretty: bool) -> Self {
        if pretty { Self::Pretty } else { Self::Compact }
    }
}

/// Gives the JSON that `value` writes, and whatever it returns.
pub fn write<T>(layout: Layout, value: impl FnOnce(&mut Writer) -> T) -> (String, T) {
    write_then(layout, 0, value, |json, result| (json.to_owned(), result))
}

/// Lends the JSON to `then`, which saves a copy. It is expected to take about `bytes`.
pub fn write_then<T, U>(
    layout: Layout,
    bytes: usize,
    value: impl FnOnce(&mut Writer) -> T,
    then: impl FnOnce(&str, T) -> U,
) -> U {
    let format = match layout {
        Layout::Compact => CustomFormat::new(),
        Layout::Ascii => CustomFormat::new().ensure_ascii(true).escape_delete(true),
        Layout::Pretty => CustomFormat::new().separators(",", ": ").indent("  "),
    };
    let mut json = Vec::with_capacity(bytes);
    let mut writer = Writer {
        json: JsonWriter::with_format(&mut json, format),
        layout,
        depth: 0,
        deepest: 0,
    };
    let result = value(&mut writer);
    writer.json.finish();
    let json = simdutf8::basic::from_utf8(&json).expect("only strings were written");
    then(json, result)
}

/// Writes one JSON value, piece by piece.
pub struct Writer<'b> {
    json: JsonWriter<'b, CustomFormat<'static>>,
    layout: Layout,
    depth: usize,
    deepest: usize,
}

/// Writing fails only when memory runs out.
#[inline]
fn written(result: std::result::Result<(), TryReserveError>) {
    result.expect("out of memory");
}

impl Writer<'_> {
    /// Writes an object, whose keys and values `members` writes.
    pub fn object<T>(&mut self, members: impl FnOnce(&mut Self) -> T) -> T {
        written(self.json.start_object());
        let result = self.nested(members);
        written(self.json.end_object());
        result
    }

    /// Writes an array, whose items `items` writes.
    pub fn array<T>(&mut self, items: impl FnOnce(&mut Self) -> T) -> T {
        written(self.json.start_array());
        let result = self.nested(items);
        written(self.json.end_array());
        result
    }

    /// Refuses what has been written if a reader would refuse it for its depth.
    pub fn verify_depth(&self) -> Result<()> {
        match self.deepest > MAX_DEPTH {
            true => Err(too_deep(None)),
            false => Ok(()),
        }
    }

    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        let result = inside(self);
        self.depth -= 1;
        result
    }

    /// Writes a key. Its value comes next.
    pub fn key(&mut self, key: &str) -> &mut Self {
        written(self.json.write_key(key));
        self
    }

    /// Writes a string.
    pub fn string(&mut self, text: &str) {
        written(self.json.write_str(text));
    }

    /// Writes a string that was read from JSON.
    pub fn text(&mut self, text: &Text) {
        match text.canonical_token() {
            Some(token) if self.layout != Layout::Ascii => self.token(token),
            _ => self.string(&text.get()),
        }
    }

    /// Writes a whole number.
    pub fn unsigned(&mut self, number: u64) {
        written(self.json.write_u64(number));
    }

    /// Writes a finite number in its shortest spelling.
    pub fn float(&mut self, number: f64) {
        written(self.json.write_f64(number));
    }

    /// Writes a number, `true`, `false` or `null`, spelled as given.
    pub fn token(&mut self, token: &str) {
        written(self.json.write_raw(token));
    }

    /// Writes the reader's next value in this layout, keeping key order and number spellings.
    pub fn copy(&mut self, reader: &mut Reader) -> Result<()> {
        match reader.peek()? {
            Kind::Object => self.object(|out| reader.object(|value, key| out.key(key).copy(value))),
            Kind::Array => self.array(|out| reader.array(|item| out.copy(item))),
            Kind::String => reader.text().map(|text| self.text(&text)),
            Kind::Null | Kind::Bool | Kind::Number => reader.raw().map(|token| self.token(token)),
        }
    }
}

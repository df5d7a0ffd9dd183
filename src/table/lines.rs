//! A row as a line of JSON, or of CSV whose text stays text in a spreadsheet.

use core::fmt::NumBuffer;
use std::fmt::Write;

use super::Cell;
use crate::json::{self, Layout, Writer};
use crate::schema::Save;

/// Adds one object, and a line ending.
pub(super) fn push_json_line<'c>(
    line: &mut String,
    layout: Layout,
    cells: impl Iterator<Item = (&'static str, &'c Cell<'c>)>,
) {
    // The allocator serves sizes up to this the quickest.
    const USUAL_BYTES: usize = 1024;
    let members = |out: &mut Writer| cells.for_each(|(name, cell)| cell.save(out.key(name)));
    let push = |json: &str, ()| line.extend([json, "\n"]);
    json::write_then(layout, USUAL_BYTES, |out| out.object(members), push);
}

impl Save for Cell<'_> {
    fn save(&self, out: &mut Writer) {
        match self {
            Self::Null => out.token("null"),
            Self::Text(text) => text.save(out),
            Self::Spelled(text) => text.save(out),
            Self::Texts(texts) => out.array(|out| texts.iter().for_each(|text| text.save(out))),
            Self::Integer(number) => out.unsigned(*number),
            Self::Float(number) => out.float(*number),
            Self::Boolean(flag) => flag.save(out),
            Self::Time(time) => time.save(out),
        }
    }
}

/// Adds the cells, and a line ending. Only text is quoted, so that null differs from empty text.
pub(super) fn push_csv_line<'c>(line: &mut String, cells: impl Iterator<Item = &'c Cell<'c>>) {
    for cell in cells {
        match cell {
            Cell::Null | Cell::Texts([]) => {}
            Cell::Text(text) => push_spreadsheet_text(line, text),
            Cell::Spelled(text) => push_spreadsheet_text(line, &text.get()),
            Cell::Texts(_) => {
                let (list, ()) = json::write(Layout::Compact, |out| cell.save(out));
                push_spreadsheet_text(line, &list);
            }
            Cell::Integer(number) => line.push_str(number.format_into(&mut NumBuffer::new())),
            Cell::Float(number) => line.push_str(&number.to_string()),
            Cell::Boolean(flag) => line.push_str(if *flag { "true" } else { "false" }),
            Cell::Time(time) => line.push_str(&time.to_string()),
        }
        line.push(',');
    }
    line.pop();
    line.push_str("\r\n");
}

/// Adds `text` as a quoted cell that neither a spreadsheet nor a terminal acts on.
///
/// Control characters are spelled out. An apostrophe goes before text that does not start with a
/// letter, which might be computed or converted. One also goes after a semicolon that a formula
/// follows, since the spreadsheets of many locales start a cell there despite the quotes.
pub fn push_spreadsheet_text(line: &mut String, mut text: &str) {
    line.push('"');
    if text.starts_with(|first: char| !first.is_alphabetic()) {
        line.push('\'');
    }
    loop {
        let (plain, rest) = text.split_at(plain_bytes(text.as_bytes()));
        line.push_str(plain);
        let mut chars = rest.chars();
        let Some(next) = chars.next() else {
            return line.push('"');
        };
        text = chars.as_str();
        match next {
            '"' => line.push_str("\"\""),
            ';' if starts_as_formula(text) => line.push_str(";'"),
            '\t' => line.push_str("\\t"),
            '\n' => line.push_str("\\n"),
            '\r' => line.push_str("\\r"),
            _ if is_active(next) => match u32::from(next) {
                code @ ..0x100 => write!(line, "\\x{code:02x}"),
                code => write!(line, "\\u{code:04x}"),
            }
            .expect("a string takes any text"),
            _ => line.push(next),
        }
    }
}

/// Whether it is a control, another line break, or a mark that reorders text.
fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn starts_as_formula(text: &str) -> bool {
    let is_passed_over = |next: char| next == '"' || next.is_whitespace() && !is_active(next);
    text.trim_start_matches(is_passed_over)
        .starts_with(['=', '+', '@', '-'])
}

/// How many bytes come before the first character that may have to be changed.
#[inline]
fn plain_bytes(text: &[u8]) -> usize {
    // Without branches, so that it compiles to vector instructions.
    let may_change = |&byte: &u8| {
        (byte < b' ') | (byte == b'"') | (byte == b';') | (byte == 0x7f) | (byte & !0x20 == 0xc2)
    };
    let is_plain = |chunk: &&[u8; 16]| !chunk.iter().fold(false, |any, b| any | may_change(b));
    let start = 16 * text.as_chunks().0.iter().take_while(is_plain).count();
    let found = text[start..].iter().position(may_change);
    found.map_or(text.len(), |at| start + at)
}

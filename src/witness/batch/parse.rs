//! Text to questions, in one pass and without building them.

use std::borrow::Cow;

use super::escape::{UNESCAPED, id_like, is_escaped, push_unescaped};
use super::{BatchError, HEADING, indent, lines};
use crate::fault::quote;
use crate::witness::ids::{QuestionId, Seat};

/// What a batch says besides its questions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outline {
    /// The round in its heading.
    pub round: u32,
    /// Whether rendering its questions gives the same bytes.
    pub canonical: bool,
}

/// A question as it stands in a batch, still quoted and escaped.
#[derive(Clone, Copy, Debug)]
pub struct Quoted<'t> {
    /// Its number.
    pub id: QuestionId,
    /// Who asks.
    pub seat: Seat,
    /// From its first character to its last, with the quote marks between.
    pub span: &'t str,
    indent: u8,
    verbatim: bool,
}

impl<'t> Quoted<'t> {
    /// What is asked.
    pub fn text(&self) -> Cow<'t, str> {
        if self.verbatim {
            return self.span.into();
        }
        let mut text = String::with_capacity(self.span.len());
        self.push_text(&mut text);
        text.into()
    }

    /// What is asked, built in `scratch` if it has to be built.
    #[inline]
    pub fn text_in<'a>(&'a self, scratch: &'a mut String) -> &'a str {
        if self.verbatim {
            return self.span;
        }
        scratch.clear();
        scratch.reserve(self.span.len());
        self.push_text(scratch);
        scratch
    }

    fn push_text(&self, out: &mut String) {
        for (nth, mut line) in lines(self.span).enumerate() {
            if nth > 0 {
                out.push('\n');
                line = &line[self.indent.into()..];
            }
            push_unescaped(out, line);
        }
    }
}

/// What the line before was.
#[derive(Clone, Copy, PartialEq, Eq)]
enum After {
    Title,
    Blank,
    SeatHeading,
    Question,
    Separator,
}

struct Parser<'t, F> {
    text: &'t str,
    each: F,
    after: After,
    seat: Option<Seat>,
    /// The question being read, and where its span starts.
    open: Option<(Quoted<'t>, usize)>,
    any_question: bool,
    canonical: bool,
}

const LONE_SEPARATOR: &str = "`>` alone must stand between two questions";

/// Reads a batch, giving `each` its questions in the order they stand.
pub fn parse<'t>(text: &'t str, each: impl FnMut(Quoted<'t>)) -> Result<Outline, BatchError> {
    let body = text.strip_suffix('\n');
    let mut lines = lines(body.unwrap_or(text));
    let title = lines.next().unwrap_or_default();
    let (round, plainly_spelled) = read_title(title).ok_or_else(|| {
        refuse(
            1,
            title,
            "expected `## Questions from the Council (round N)`",
        )
    })?;
    let mut parser = Parser {
        text,
        each,
        after: After::Title,
        seat: None,
        open: None,
        any_question: false,
        canonical: plainly_spelled && body.is_some(),
    };
    let (mut number, mut end) = (1, title.len());
    for line in lines {
        number += 1;
        end += 1 + line.len();
        let read = parser.line(line, end);
        parser.after = read.map_err(|cause| refuse(number, line, cause))?;
    }
    parser.close();
    if parser.after == After::Separator {
        return Err(BatchError::new(Some(number), LONE_SEPARATOR));
    }
    if !parser.any_question {
        return Err(BatchError::new(Some(number), "the batch has no questions"));
    }
    let canonical = parser.canonical && parser.after == After::Question;
    Ok(Outline { round, canonical })
}

fn read_title(line: &str) -> Option<(u32, bool)> {
    let number = line.strip_prefix(HEADING)?.strip_suffix(')')?;
    let plainly_spelled = number == "0" || !number.starts_with(['+', '0']);
    Some((number.parse().ok()?, plainly_spelled))
}

#[cold]
fn refuse(number: usize, line: &str, cause: &str) -> BatchError {
    let cause = if number == 1 && line.starts_with('\u{feff}') {
        "the text opens with a byte-order mark, which a batch never has"
    } else if line.ends_with('\r') && (!line.starts_with("> ") || line.ends_with(".\r")) {
        "the line ends in CRLF, and a batch's lines end in LF alone"
    } else {
        cause
    };
    BatchError::new(Some(number), format_args!("{cause}: {}", quote(line)))
}

impl<'t, F: FnMut(Quoted<'t>)> Parser<'t, F> {
    /// Reads one line, which stops at byte `end` of the text.
    #[inline]
    fn line(&mut self, line: &'t str, end: usize) -> Result<After, &'static str> {
        match line.as_bytes() {
            [b'>', b' ', b'1'..=b'9', ..] => self.first_line(&line[2..], end),
            _ if self.after == After::Separator => Err(LONE_SEPARATOR),
            [b'>', b' ', ..] => self.later_line(line, end),
            [b'>'] if self.open.is_some() => {
                self.close();
                Ok(After::Separator)
            }
            [b'>'] => Err(LONE_SEPARATOR),
            [] => {
                self.close();
                self.canonical &= matches!(self.after, After::Title | After::Question);
                Ok(After::Blank)
            }
            _ => self.seat_heading(line),
        }
    }

    fn seat_heading(&mut self, line: &str) -> Result<After, &'static str> {
        let Some(seat) = Seat::ALL.into_iter().find(|seat| seat.heading() == line) else {
            return Err(if line.starts_with("### ") {
                "unknown seat"
            } else {
                "expected a seat's heading, a quoted line or an empty line"
            });
        };
        self.close();
        self.canonical &= self.after == After::Blank && self.seat < Some(seat);
        self.seat = Some(seat);
        Ok(After::SeatHeading)
    }

    #[inline]
    fn first_line(&mut self, line: &'t str, end: usize) -> Result<After, &'static str> {
        let digits = line.bytes().take_while(u8::is_ascii_digit).count();
        let (id, rest) = line.split_at(digits);
        let span = match rest.as_bytes() {
            [b'.'] => "",
            [b'.', b' ', ..] => &rest[2..],
            _ => return Err("expected a dot and a space after the question's id"),
        };
        let id = id.parse().map_err(|_| "the question's id is too large")?;
        let seat = self
            .seat
            .ok_or("a question stands before any seat's heading")?;
        if self.open.is_some() {
            return Err("a line of just `>` must separate two questions");
        }
        if !is_escaped(span) {
            return Err(UNESCAPED);
        }
        let question = Quoted {
            id,
            seat,
            span,
            indent: indent(digits).len() as u8,
            verbatim: id_like(span).is_none(),
        };
        self.open = Some((question, end - span.len()));
        self.any_question = true;
        self.canonical &= self.after != After::Blank && rest != ". ";
        Ok(After::Question)
    }

    #[inline]
    fn later_line(&mut self, line: &str, end: usize) -> Result<After, &'static str> {
        const EXPECTED: &str = "expected a question's id, or the indent of the open question";
        let (question, start) = self.open.as_mut().ok_or(EXPECTED)?;
        let rest = line.strip_prefix(&super::INDENT[..question.indent.into()]);
        if !is_escaped(rest.ok_or(EXPECTED)?) {
            return Err(UNESCAPED);
        }
        question.span = &self.text[*start..end];
        question.verbatim = false;
        Ok(After::Question)
    }

    #[inline]
    fn close(&mut self) {
        if let Some((question, _)) = self.open.take() {
            (self.each)(question);
        }
    }
}

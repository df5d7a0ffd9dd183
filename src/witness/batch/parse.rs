//! Text to questions, in one pass and without building them.

use std::borrow::{Borrow, Cow};

use super::escape::{UNESCAPED, id_like, is_escaped, push_unescaped};
use super::{BatchError, HEADING, indent};
use crate::diagnostic::quote;
use crate::witness::chars::Chars;
use crate::witness::ids::{QuestionId, Seat};
use crate::witness::lines::Lines;

/// What a batch says besides its questions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overview {
    /// The round in its heading.
    pub round: u32,
    /// Whether rendering its questions gives the same bytes.
    pub canonical: bool,
}

/// A question as it stands in a batch, still quoted and escaped.
#[derive(Debug)]
pub struct Quoted<'t, C: ?Sized = str> {
    /// Its number.
    pub id: QuestionId,
    /// Who asks.
    pub seat: Seat,
    /// From its first character to its last, with the quote marks between.
    pub span: &'t C,
    digits: u8,
    verbatim: bool,
}

impl<'t, C: Chars + ?Sized> Quoted<'t, C> {
    /// What is asked.
    pub fn text(&self) -> Cow<'t, C> {
        if self.verbatim {
            return Cow::Borrowed(self.span);
        }
        let mut text = C::buffer(self.span.size());
        self.text_in(&mut text);
        Cow::Owned(text)
    }

    /// What is asked, built in `scratch` if it has to be built.
    #[inline(always)]
    pub fn text_in<'a>(&'a self, scratch: &'a mut C::Owned) -> &'a C {
        if self.verbatim {
            return self.span;
        }
        C::reset(scratch, self.span.size());
        let mut rest = self.span;
        while let Some((line, after)) = rest.split_line() {
            push_unescaped(scratch, line);
            rest = &after[indent(self.digits.into()).len()..];
        }
        push_unescaped(scratch, rest);
        (*scratch).borrow()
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

struct Parser<'t, C: ?Sized, F> {
    text: &'t C,
    each: F,
    after: After,
    seat: Option<Seat>,
    /// The question being read, and where its span starts.
    open: Option<(Quoted<'t, C>, usize)>,
    any_question: bool,
    canonical: bool,
}

const LONE_SEPARATOR: &str = "`>` alone must stand between two questions";

/// Reads a batch, giving `each` its questions in the order they stand.
pub fn parse<'t, C: Chars + ?Sized>(
    text: &'t C,
    each: impl FnMut(Quoted<'t, C>),
) -> Result<Overview, BatchError> {
    let is_ended = text.byte(text.size().wrapping_sub(1)) == Some(b'\n');
    let mut lines = Lines::new(&text[..text.size() - usize::from(is_ended)]);
    let title = lines.next().unwrap_or(text);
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
        canonical: plainly_spelled && is_ended,
    };
    let (mut number, mut end) = (1, title.size());
    for line in &mut lines {
        number += 1;
        end += 1 + line.size();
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
    Ok(Overview { round, canonical })
}

fn read_title<C: Chars + ?Sized>(line: &C) -> Option<(u32, bool)> {
    let signed = line.after(HEADING)?;
    let number = signed.after("+").unwrap_or(signed);
    let (round, digits) = read_number(number);
    let plainly_spelled =
        digits + 1 == signed.size() && (digits == 1 || number.byte(0) != Some(b'0'));
    (number[digits..].after(")")?.size() == 0).then_some((round?, plainly_spelled))
}

/// The number that `text` opens with, unless it is too large, and its digits.
#[inline(always)]
fn read_number<C: Chars + ?Sized>(text: &C) -> (Option<u32>, usize) {
    let digits = text.run(0, |byte| byte.is_ascii_digit());
    let mut values = text.units()[..digits]
        .iter()
        .map(|&unit| unit.into() - u32::from(b'0'));
    let number = values.try_fold(0_u32, |number, value| {
        number.checked_mul(10)?.checked_add(value)
    });
    (number.filter(|_| digits > 0), digits)
}

#[cold]
fn refuse<C: Chars + ?Sized>(number: usize, line: &C, cause: &str) -> BatchError {
    let line = &*line.to_text();
    let cause = if number == 1 && line.starts_with('\u{feff}') {
        "the text opens with a byte-order mark, which a batch never has"
    } else if line.ends_with('\r') && (!line.starts_with("> ") || line.ends_with(".\r")) {
        "the line ends in CRLF, and a batch's lines end in LF alone"
    } else {
        cause
    };
    BatchError::new(Some(number), format_args!("{cause}: {}", quote(line)))
}

impl<'t, C: Chars + ?Sized, F: FnMut(Quoted<'t, C>)> Parser<'t, C, F> {
    /// Reads one line, which stops at `end` of the text.
    #[inline(always)]
    fn line(&mut self, line: &'t C, end: usize) -> Result<After, &'static str> {
        match (line.byte(0), line.byte(1), line.byte(2)) {
            (Some(b'>'), Some(b' '), Some(b'1'..=b'9')) => self.first_line(&line[2..], end),
            _ if self.after == After::Separator => Err(LONE_SEPARATOR),
            (Some(b'>'), Some(b' '), _) => self.later_line(line, end),
            (Some(b'>'), None, _) if self.open.is_some() => {
                self.close();
                Ok(After::Separator)
            }
            (Some(b'>'), None, _) => Err(LONE_SEPARATOR),
            (None, ..) => {
                self.close();
                self.canonical &= matches!(self.after, After::Title | After::Question);
                Ok(After::Blank)
            }
            _ => self.seat_heading(line),
        }
    }

    fn seat_heading(&mut self, line: &C) -> Result<After, &'static str> {
        let heads = |seat: &Seat| {
            line.size() == seat.heading().len() && line.after(seat.heading()).is_some()
        };
        let Some(seat) = Seat::ALL.into_iter().find(heads) else {
            return Err(if line.after("### ").is_some() {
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

    #[inline(always)]
    fn first_line(&mut self, line: &'t C, end: usize) -> Result<After, &'static str> {
        let (id, digits) = read_number(line);
        let (span, has_space) = match (line.byte(digits), line.byte(digits + 1)) {
            (Some(b'.'), None) => (&line[digits + 1..], false),
            (Some(b'.'), Some(b' ')) => (&line[digits + 2..], true),
            _ => return Err("expected a dot and a space after the question's id"),
        };
        let id = id
            .and_then(QuestionId::new)
            .ok_or("the question's id is too large")?;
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
            digits: digits as u8,
            verbatim: id_like(span).is_none(),
        };
        self.open = Some((question, end - span.size()));
        self.any_question = true;
        self.canonical &= self.after != After::Blank && has_space == (span.size() > 0);
        Ok(After::Question)
    }

    #[inline(always)]
    fn later_line(&mut self, line: &C, end: usize) -> Result<After, &'static str> {
        const EXPECTED: &str = "expected a question's id, or the indent of the open question";
        let (question, start) = self.open.as_mut().ok_or(EXPECTED)?;
        let rest = line.after(indent(question.digits.into()));
        if !is_escaped(rest.ok_or(EXPECTED)?) {
            return Err(UNESCAPED);
        }
        question.span = &self.text[*start..end];
        question.verbatim = false;
        Ok(After::Question)
    }

    #[inline(always)]
    fn close(&mut self) {
        if let Some((question, _)) = self.open.take() {
            (self.each)(question);
        }
    }
}

//! Questions to text.

use std::ops::Deref;

use super::escape::push_escape;
use super::{BatchError, HEADING, indent};
use crate::witness::chars::{Append, Builder, Chars};
use crate::witness::ids::{QuestionId, Seat};
use crate::witness::units::Survey;

/// A question to put in a batch.
#[derive(Clone, Copy, Debug)]
pub struct Question<T> {
    /// Its number.
    pub id: QuestionId,
    /// Who asks.
    pub seat: Seat,
    /// What is asked.
    pub text: T,
}

/// Writes a round's questions: by seat, and within a seat in the order given.
pub fn render<C: Chars + ?Sized>(
    round: u32,
    questions: &[Question<impl Deref<Target = C>>],
) -> Result<C::Owned, BatchError> {
    let prose: usize = questions.iter().map(|q| q.text.size()).sum();
    let mut out = C::buffer(128 + 16 * questions.len() + prose + prose / 4);
    render_into(&mut out, round, questions, |out, id, text| {
        push_question(out, id, &**text)
    })?;
    Ok(out)
}

/// Like [`render`], for texts of any type. `push` calls [`push_question`] with one of them.
#[inline(always)]
pub fn render_into<B: Builder, T>(
    out: &mut B,
    round: u32,
    questions: &[Question<T>],
    push: impl Fn(&mut B, &str, &T),
) -> Result<(), BatchError> {
    if questions.is_empty() {
        return Err(BatchError::new(None, "a batch needs at least one question"));
    }
    let mut digits = itoa::Buffer::new();
    out.push_ascii(HEADING);
    out.push_ascii(digits.format(round));
    out.push_ascii(")\n");
    let mut last_seat = None;
    for question in in_seat_order(questions) {
        if last_seat.replace(question.seat) == Some(question.seat) {
            out.push_ascii(">\n> ");
        } else {
            out.push_ascii("\n");
            out.push_ascii(question.seat.heading());
            out.push_ascii("\n> ");
        }
        push(out, digits.format(question.id.get()), &question.text);
    }
    Ok(())
}

/// A stable counting sort. Seats come in no foreseeable order, so it takes no branch on them.
#[inline(always)]
fn in_seat_order<T>(questions: &[Question<T>]) -> Vec<&Question<T>> {
    let mut starts = [0; Seat::ALL.len() + 1];
    for question in questions {
        starts[question.seat as usize + 1] += 1;
    }
    for seat in 1..Seat::ALL.len() {
        starts[seat] += starts[seat - 1];
    }
    let mut sorted = Vec::from_iter(questions);
    for question in questions {
        let next = &mut starts[question.seat as usize];
        sorted[*next] = question;
        *next += 1;
    }
    sorted
}

/// Writes one question, from its id to its last LF.
#[inline(always)]
pub fn push_question<C: Chars + ?Sized>(out: &mut impl Append<C>, id: &str, text: &C) {
    out.push_ascii(id);
    match text.byte(0) {
        None | Some(b'\n') => out.push_ascii("."),
        _ => out.push_ascii(". "),
    }
    let mut rest = push_escape(out, text);
    while let Some(after) = out.append_line(rest) {
        out.push_ascii(indent(id.len()));
        rest = push_escape(out, after);
    }
    out.push_ascii("\n");
}

/// The room that a batch takes, added up question by question. It is one unit too much for each line
/// that opens with a digit but is not id-like, and for each question whose first line is empty.
#[derive(Default)]
pub struct Room {
    units: usize,
    has_seat: [bool; Seat::ALL.len()],
}

impl Room {
    /// Adds a question.
    #[inline(always)]
    pub fn add<C: Chars + ?Sized>(&mut self, id: QuestionId, seat: Seat, text: &C) {
        let (units, survey) = (text.size(), Survey::of(text.units()));
        let digits = id.ilog10() as usize + 1;
        let text = units + survey.line_feeds * indent(digits).len() + survey.numbered_lines;
        self.units += ">\n> ".len() + digits + ". ".len() + text + "\n".len();
        self.has_seat[seat as usize] = true;
    }

    /// The code units of the whole batch.
    pub fn total(&self, round: u32) -> usize {
        let seats = Seat::ALL
            .into_iter()
            .filter(|&seat| self.has_seat[seat as usize]);
        let title = HEADING.len() + round.max(1).ilog10() as usize + 1 + ")\n".len();
        title + seats.map(|seat| seat.heading().len()).sum::<usize>() + self.units
    }
}

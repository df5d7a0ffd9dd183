//! Questions to text.

use core::fmt::NumBuffer;
use std::ops::Deref;

use smallvec::SmallVec;

use super::escape::push_escape;
use super::{BatchError, HEADING, indent};
use crate::witness::chars::{Append, Builder, Chars, append_line};
use crate::witness::ids::{QuestionId, Seat};

/// A list that needs no allocation for a batch of the usual size.
pub type FewOf<T> = SmallVec<T, 16>;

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
    let mut out = C::buffer(usual_room(questions.len(), prose));
    render_into(&mut out, round, questions, |out, id, text, _| {
        push_question(out, id, &**text, append_line)
    })?;
    Ok(out)
}

/// How many code units are nearly always enough for a batch whose questions have `prose` in all.
#[inline]
pub fn usual_room(questions: usize, prose: usize) -> usize {
    128 + 16 * questions + prose + prose / 8
}

/// Like [`render`], for texts of any type. `push` calls [`push_question`] with one of them. It
/// is also shown the questions that are left, in the order in which it will get them.
#[inline(always)]
pub fn render_into<B: Builder, T>(
    out: &mut B,
    round: u32,
    questions: &[Question<T>],
    push: impl Fn(&mut B, &str, &T, &[&Question<T>]),
) -> Result<(), BatchError> {
    if questions.is_empty() {
        return Err(BatchError::new(None, "a batch needs at least one question"));
    }
    out.push_ascii(HEADING);
    out.push_ascii(round.format_into(&mut NumBuffer::new()));
    out.push_ascii(")\n");
    let mut last_seat = None;
    let sorted = in_seat_order(questions);
    for (index, question) in sorted.iter().enumerate() {
        if last_seat.replace(question.seat) == Some(question.seat) {
            out.push_ascii(">\n> ");
        } else {
            out.push_ascii("\n");
            out.push_ascii(question.seat.heading());
            out.push_ascii("\n> ");
        }
        push(
            out,
            question.id.get().format_into(&mut NumBuffer::new()),
            &question.text,
            &sorted[index..],
        );
    }
    Ok(())
}

/// A stable counting sort. Seats come in no foreseeable order, so it takes no branch on them.
#[inline(always)]
fn in_seat_order<T>(questions: &[Question<T>]) -> FewOf<&Question<T>> {
    let mut starts = [0; Seat::ALL.len() + 1];
    for question in questions {
        starts[question.seat as usize + 1] += 1;
    }
    for seat in 1..Seat::ALL.len() {
        starts[seat] += starts[seat - 1];
    }
    let mut sorted = FewOf::from_iter(questions);
    for question in questions {
        let next = &mut starts[question.seat as usize];
        sorted[*next] = question;
        *next += 1;
    }
    sorted
}

/// Writes one question, from its id to its last LF. `push_line` does what [`append_line`] does.
#[inline(always)]
pub fn push_question<'t, C: Chars + ?Sized, B: Append<C>>(
    out: &mut B,
    id: &str,
    text: &'t C,
    push_line: impl Fn(&mut B, &'t C) -> Option<&'t C>,
) {
    out.push_ascii(id);
    match text.byte(0) {
        None | Some(b'\n') => out.push_ascii("."),
        _ => out.push_ascii(". "),
    }
    let mut rest = push_escape(out, text);
    while let Some(after) = push_line(out, rest) {
        out.push_ascii(indent(id.len()));
        rest = push_escape(out, after);
    }
    out.push_ascii("\n");
}

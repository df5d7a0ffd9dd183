//! Questions to text.

use std::ops::Deref;

use super::escape::push_escaped;
use super::{BatchError, HEADING, indent};
use crate::witness::chars::Chars;
use crate::witness::ids::{QuestionId, Seat};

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
    if questions.is_empty() {
        return Err(BatchError::new(None, "a batch needs at least one question"));
    }
    let prose: usize = questions.iter().map(|q| q.text.size()).sum();
    let mut out = C::buffer(128 + 16 * questions.len() + prose + prose / 4);
    let mut digits = itoa::Buffer::new();
    C::push_ascii(&mut out, HEADING);
    C::push_ascii(&mut out, digits.format(round));
    C::push_ascii(&mut out, ")\n");
    for seat in Seat::ALL {
        for (nth, question) in questions.iter().filter(|q| q.seat == seat).enumerate() {
            if nth == 0 {
                C::push_ascii(&mut out, "\n");
                C::push_ascii(&mut out, seat.heading());
                C::push_ascii(&mut out, "\n> ");
            } else {
                C::push_ascii(&mut out, ">\n> ");
            }
            push_question(&mut out, digits.format(question.id.get()), &*question.text);
        }
    }
    Ok(out)
}

#[inline]
fn push_question<C: Chars + ?Sized>(out: &mut C::Owned, id: &str, text: &C) {
    C::push_ascii(out, id);
    for (nth, line) in text.split_lines().enumerate() {
        match (nth, line.size()) {
            (0, 0) => C::push_ascii(out, "."),
            (0, _) => C::push_ascii(out, ". "),
            _ => C::push_ascii(out, indent(id.len())),
        }
        push_escaped(out, line);
        C::push_ascii(out, "\n");
    }
}

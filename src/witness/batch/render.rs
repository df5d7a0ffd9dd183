//! Questions to text.

use super::escape::push_escaped;
use super::{BatchError, HEADING, indent, lines};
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
pub fn render<T: AsRef<str>>(round: u32, questions: &[Question<T>]) -> Result<String, BatchError> {
    if questions.is_empty() {
        return Err(BatchError::new(None, "a batch needs at least one question"));
    }
    let prose: usize = questions.iter().map(|q| q.text.as_ref().len()).sum();
    let mut out = String::with_capacity(128 + 16 * questions.len() + prose + prose / 4);
    let mut digits = itoa::Buffer::new();
    out.push_str(HEADING);
    out.push_str(digits.format(round));
    out.push_str(")\n");
    for seat in Seat::ALL {
        for (nth, question) in questions.iter().filter(|q| q.seat == seat).enumerate() {
            if nth == 0 {
                out.push('\n');
                out.push_str(seat.heading());
                out.push('\n');
            } else {
                out.push_str(">\n");
            }
            let id = digits.format(question.id.get());
            push_question(&mut out, id, question.text.as_ref());
        }
    }
    Ok(out)
}

#[inline]
fn push_question(out: &mut String, id: &str, text: &str) {
    out.push_str("> ");
    out.push_str(id);
    out.push('.');
    for (nth, line) in lines(text).enumerate() {
        if nth > 0 {
            out.push_str(indent(id.len()));
        } else if !line.is_empty() {
            out.push(' ');
        }
        push_escaped(out, line);
        out.push('\n');
    }
}

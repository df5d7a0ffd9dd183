//! One mention of a question, of which a record may have millions.

use std::borrow::Cow;
use std::num::NonZeroU32;

use crate::json::Text;
use crate::witness::batch::Quoted;
use crate::witness::ids::{QuestionId, Seat};
use crate::witness::model::Asked;

/// An index into one of a record's lists, in four bytes even where it is optional.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Nth(NonZeroU32);

impl Nth {
    /// No record within the size limit has a list that is too long for this.
    #[inline(always)]
    pub fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    /// The index.
    #[inline(always)]
    pub fn get(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A question's text, in whichever form the record has it.
#[derive(Debug)]
pub enum Wording<'a> {
    /// Within a batch's text.
    Quoted(Quoted<'a>),
    /// As a JSON string.
    Text(Text<'a>),
}

impl Wording<'_> {
    /// The text itself.
    pub fn get(&self) -> Cow<'_, str> {
        match self {
            Self::Quoted(quoted) => quoted.text(),
            Self::Text(text) => text.get(),
        }
    }

    /// Whether it is `text`.
    pub fn is(&self, text: &Text) -> bool {
        match self {
            Self::Quoted(quoted) => quoted.text() == text.get(),
            Self::Text(own) => own == text,
        }
    }
}

/// One mention of a question. Whatever is not known is None, and equals anything.
#[derive(Debug)]
pub struct Mention<'a> {
    /// The turn, exchange or unanswered entry that holds it.
    pub at: Asked,
    /// Its index among an exchange's questions.
    pub nth: Option<Nth>,
    /// None also for a question from before batches.
    pub id: Option<QuestionId>,
    /// Who asked.
    pub seat: Option<Seat>,
    /// When.
    pub round: Option<u32>,
    /// What.
    pub wording: Option<Wording<'a>>,
    /// Whether its batch got an answer.
    pub answered: Option<bool>,
    /// The other mention of the same question: one is in the record, one in `unanswered`.
    pub twin: Option<Nth>,
}

impl Mention<'_> {
    /// The first of seat and round in which this differs from those given.
    pub fn differs_from(&self, seat: Option<Seat>, round: Option<u32>) -> Option<&'static str> {
        if self
            .seat
            .zip(seat)
            .is_some_and(|(ours, theirs)| ours != theirs)
        {
            return Some("seat");
        }
        let differs = self
            .round
            .zip(round)
            .is_some_and(|(ours, theirs)| ours != theirs);
        differs.then_some("round")
    }

    /// Whether the two have the same text, as far as can be told.
    pub fn same_text(&self, other: &Self) -> bool {
        match (&self.wording, &other.wording) {
            (Some(ours), Some(Wording::Text(theirs))) => ours.is(theirs),
            (Some(ours), Some(theirs)) => ours.get() == theirs.get(),
            _ => true,
        }
    }

    /// Whether this only repeats a question of the record.
    pub fn is_copy(&self) -> bool {
        self.twin.is_some() && matches!(self.at, Asked::Unanswered(_))
    }
}

//! Which turn follows which. Most conversations are a line, but a log may branch.

use std::ops::Range;

/// One message, or several items that a model gave at once. Turn 0 comes before all others.
pub(super) type Turn = u32;

/// The turns of a conversation, numbered so that those which follow one have a range of numbers.
#[derive(Default)]
pub(super) struct Turns {
    /// For each turn, its number and then those of all that follow it. Empty for a line.
    spans: Vec<Range<u32>>,
}

impl Turns {
    /// `parents` has the earlier turn that each one follows.
    pub fn branching(parents: &[Turn]) -> Self {
        let mut sizes = vec![1; parents.len()];
        for (turn, &parent) in parents.iter().enumerate().skip(1).rev() {
            sizes[parent as usize] += sizes[turn];
        }
        // A span grows by each child in turn, which takes the numbers at its end.
        let mut spans = vec![0..1; parents.len()];
        for (turn, &parent) in parents.iter().enumerate().skip(1) {
            let start = spans[parent as usize].end;
            spans[parent as usize].end += sizes[turn];
            spans[turn] = start..start + 1;
        }
        Self { spans }
    }

    #[inline]
    fn span(&self, turn: Turn) -> Range<u32> {
        let span = self.spans.get(turn as usize).cloned();
        span.unwrap_or(turn..u32::MAX)
    }

    /// Whether `later` is `turn` or follows it.
    #[inline]
    pub fn leads_to(&self, turn: Turn, later: Turn) -> bool {
        self.span(turn).contains(&self.span(later).start)
    }

    /// A test of whether any of `marked` follows a turn.
    pub fn followed_by(&self, marked: impl Iterator<Item = Turn>) -> impl Fn(Turn) -> bool {
        let mut numbers: Vec<_> = marked.map(|turn| self.span(turn).start).collect();
        numbers.sort_unstable();
        move |turn| {
            let span = self.span(turn);
            let next = numbers.partition_point(|&number| number <= span.start);
            numbers.get(next).is_some_and(|next| span.contains(next))
        }
    }
}

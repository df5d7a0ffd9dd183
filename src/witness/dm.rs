//! Splitting a batch into direct messages, and joining them again.

use std::borrow::Cow;

use super::batch::BatchError;
use super::chars::{Append, Chars};

/// The most bytes that one of Agora's direct messages holds.
pub const MAX_DM_BYTES: usize = 65_536;

/// The smallest cap that leaves a part room for text.
pub const MIN_DM_BYTES: usize = 2 * LABEL_ROOM;

const LABEL_ROOM: usize = 32;

/// What opens part `number` of `total`.
pub fn part_label(number: usize, total: usize) -> String {
    format!("[part {number} of {total}]\n\n")
}

/// Whether `text` goes as one message, unlabelled.
#[inline]
pub fn fits<C: Chars + ?Sized>(text: &C, max_bytes: usize) -> bool {
    text.fitting(max_bytes) == text.size()
}

/// The text of each message, without its label. One piece alone is sent unlabelled.
///
/// # Panics
///
/// If `max_bytes` is under [`MIN_DM_BYTES`].
pub fn pieces<C: Chars + ?Sized>(text: &C, max_bytes: usize) -> Vec<&C> {
    assert!(max_bytes >= MIN_DM_BYTES);
    if fits(text, max_bytes) {
        return vec![text];
    }
    let mut pieces = Vec::new();
    let mut rest = text;
    while rest.size() > 0 {
        let room = rest.fitting(max_bytes - LABEL_ROOM);
        let line_end = rest[..room]
            .line_feeds()
            .next_back()
            .filter(|_| room < rest.size());
        let cut = line_end.map_or(room, |line_end| line_end + 1);
        pieces.push(&rest[..cut]);
        rest = &rest[cut..];
    }
    pieces
}

/// What opens a part.
#[derive(Clone, Copy, Debug)]
pub struct Label {
    /// The number of the part, from 1.
    pub nth: usize,
    /// How many parts there are.
    pub total: usize,
    /// How many code units the label takes.
    pub size: usize,
}

/// The label of `part`, if it has one.
#[inline]
pub fn read_label<C: Chars + ?Sized>(part: &C) -> Option<Label> {
    let number = |text| {
        let digits = C::run(text, 0, |byte| byte.is_ascii_digit());
        let number = text[..digits].to_text().parse().ok();
        number
            .filter(|_| text.byte(0) != Some(b'0'))
            .map(|number| (number, &text[digits..]))
    };
    let (nth, rest) = number(part.after("[part ")?)?;
    let (total, rest) = number(rest.after(" of ")?)?;
    let size = part.size() - rest.after("]\n\n")?.size();
    Some(Label { nth, total, size })
}

/// How many parts the label of `part` says there are, if it has a label.
pub fn labelled_total(part: &str) -> Option<usize> {
    read_label(part).map(|label| label.total)
}

/// The text that labelled `parts` carry, which may come in any order.
pub fn join<'a, C: Chars + ?Sized>(parts: &[&'a C]) -> Result<Cow<'a, C>, BatchError> {
    let labels: Vec<_> = parts.iter().map(|&part| read_label(part)).collect();
    if let [None] = labels[..] {
        return Ok(Cow::Borrowed(parts[0]));
    }
    let mut joined = C::buffer(parts.iter().map(|part| part.size()).sum());
    for (label, index) in in_order(&labels)? {
        joined.append(&parts[index][label.size..]);
    }
    Ok(Cow::Owned(joined))
}

/// The `labels` of a text's messages in the order of their parts, each with its message's index.
pub fn in_order(labels: &[Option<Label>]) -> Result<Vec<(Label, usize)>, BatchError> {
    let refuse = |cause: String| Err(BatchError::new(None, cause));
    if labels.is_empty() {
        return refuse("there are no messages to join".into());
    }
    let total = labels
        .iter()
        .flatten()
        .next()
        .map_or(0, |label| label.total);
    let mut numbered = Vec::with_capacity(labels.len());
    for (index, label) in labels.iter().enumerate() {
        let foreign = |why: &str| refuse(format!("message {} is foreign: {why}", index + 1));
        match *label {
            Some(label) if label.total == total && label.nth <= total && total > 1 => {
                numbered.push((label, index));
            }
            Some(Label { nth, total, .. }) => {
                return foreign(&format!("it is part {nth} of {total}"));
            }
            None => return foreign("it has no part label"),
        }
    }
    numbered.sort_unstable_by_key(|(label, _)| label.nth);
    if let Some([(label, _), _]) = numbered.array_windows().find(|[a, b]| a.0.nth == b.0.nth) {
        return refuse(format!("part {} of {total} is repeated", label.nth));
    }
    if numbered.len() < total {
        let in_place = (1..)
            .zip(&numbered)
            .take_while(|(due, (label, _))| *due == label.nth);
        return refuse(format!(
            "part {} of {total} is missing",
            in_place.count() + 1
        ));
    }
    Ok(numbered)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_fit_and_join_in_any_order() {
        let text = "é\n".repeat(20) + &"漢".repeat(40);
        let pieces = pieces(text.as_str(), 64);
        let labelled = |(nth, piece): (usize, &&str)| part_label(nth, pieces.len()) + piece;
        let parts: Vec<_> = (1..).zip(&pieces).map(labelled).collect();
        assert!(parts.iter().all(|part| part.len() <= 64));
        let reversed: Vec<&str> = parts.iter().rev().map(AsRef::as_ref).collect();
        assert_eq!(join(&reversed).unwrap(), text);
    }

    #[test]
    fn a_huge_total_allocates_nothing() {
        let error = join(&["[part 1 of 4000000000]\n\nx"]).unwrap_err();
        assert_eq!(error.cause, "part 2 of 4000000000 is missing");
    }
}

//! Splitting a batch into direct messages, and joining them again.

use std::borrow::Cow;

use super::batch::BatchError;
use super::chars::Chars;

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

/// The messages that carry `text`, none over `max_bytes`. Panics as [`pieces`] does.
pub fn split<C: Chars + ?Sized>(
    text: &C,
    max_bytes: usize,
) -> impl ExactSizeIterator<Item = Cow<'_, C>> {
    let pieces = pieces(text, max_bytes);
    let total = pieces.len();
    pieces.into_iter().enumerate().map(move |(index, piece)| {
        if total == 1 {
            return Cow::Borrowed(piece);
        }
        let mut part = C::buffer(LABEL_ROOM + piece.size());
        C::push_ascii(&mut part, &part_label(index + 1, total));
        piece.push_to(&mut part);
        Cow::Owned(part)
    })
}

/// A part's number, the total that it names, and its text.
fn read_label<C: Chars + ?Sized>(part: &C) -> Option<(usize, usize, &C)> {
    let number = |text| {
        let digits = C::run(text, 0, |byte| byte.is_ascii_digit());
        let number = text[..digits].to_text().parse().ok();
        number
            .filter(|_| text.byte(0) != Some(b'0'))
            .map(|number| (number, &text[digits..]))
    };
    let (nth, rest) = number(part.after("[part ")?)?;
    let (total, rest) = number(rest.after(" of ")?)?;
    Some((nth, total, rest.after("]\n\n")?))
}

/// How many parts the label of `part` says there are, if it has a label.
pub fn labelled_total(part: &str) -> Option<usize> {
    read_label(part).map(|(_, total, _)| total)
}

/// Undoes [`split`], for parts in any order.
pub fn join<'a, C: Chars + ?Sized>(parts: &[&'a C]) -> Result<Cow<'a, C>, BatchError> {
    let refuse = |cause: String| Err(BatchError::new(None, cause));
    let total = match (parts.iter().find_map(|&part| read_label(part)), parts) {
        (Some((_, total, _)), _) => total,
        (None, [only]) => return Ok(Cow::Borrowed(*only)),
        (None, []) => return refuse("there are no messages to join".into()),
        (None, _) => return refuse("message 1 is foreign: it has no part label".into()),
    };
    let mut numbered = Vec::with_capacity(parts.len());
    for (position, &part) in (1..).zip(parts) {
        match read_label(part) {
            Some((nth, of, text)) if of == total && nth <= total && total > 1 => {
                numbered.push((nth, text));
            }
            Some((nth, of, _)) => {
                return refuse(format!(
                    "message {position} is foreign: it is part {nth} of {of}"
                ));
            }
            None => {
                return refuse(format!(
                    "message {position} is foreign: it has no part label"
                ));
            }
        }
    }
    numbered.sort_unstable_by_key(|&(nth, _)| nth);
    if let Some(pair) = numbered.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return refuse(format!("part {} of {total} is repeated", pair[0].0));
    }
    if numbered.len() < total {
        let in_place = (1..)
            .zip(&numbered)
            .take_while(|(due, (nth, _))| due == nth);
        return refuse(format!(
            "part {} of {total} is missing",
            in_place.count() + 1
        ));
    }
    let mut joined = C::buffer(parts.iter().map(|part| part.size()).sum());
    numbered
        .iter()
        .for_each(|(_, text)| text.push_to(&mut joined));
    Ok(Cow::Owned(joined))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_fit_and_join_in_any_order() {
        let text = "é\n".repeat(20) + &"漢".repeat(40);
        let parts: Vec<_> = split(text.as_str(), 64).collect();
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

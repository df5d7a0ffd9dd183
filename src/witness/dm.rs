//! Splitting a batch into direct messages, and joining them again.

use std::borrow::Cow;

use super::batch::BatchError;

/// The most bytes that one of Agora's direct messages holds.
pub const MAX_DM_BYTES: usize = 65_536;

/// The smallest cap that leaves a part room for text.
pub const MIN_DM_BYTES: usize = 2 * LABEL_ROOM;

const LABEL_ROOM: usize = 32;

/// What opens part `number` of `total`.
pub fn part_label(number: usize, total: usize) -> String {
    format!("[part {number} of {total}]\n\n")
}

/// The text of each message, without its label. One piece alone is sent unlabelled.
///
/// # Panics
///
/// If `max_bytes` is under [`MIN_DM_BYTES`].
pub fn pieces(text: &str, max_bytes: usize) -> Vec<&str> {
    assert!(max_bytes >= MIN_DM_BYTES);
    let room = max_bytes - LABEL_ROOM;
    let mut pieces = Vec::with_capacity(1 + text.len() / room);
    let mut rest = text;
    while text.len() > max_bytes && rest.len() > room {
        let cut = match memchr::memrchr(b'\n', &rest.as_bytes()[..room]) {
            Some(line_end) => line_end + 1,
            None => (0..=room)
                .rfind(|&at| rest.is_char_boundary(at))
                .unwrap_or(room),
        };
        pieces.push(&rest[..cut]);
        rest = &rest[cut..];
    }
    pieces.push(rest);
    pieces
}

/// The messages that carry `text`, none over `max_bytes`. Panics as [`pieces`] does.
pub fn split(text: &str, max_bytes: usize) -> impl ExactSizeIterator<Item = Cow<'_, str>> {
    let pieces = pieces(text, max_bytes);
    let total = pieces.len();
    let labelled = move |(index, piece)| match total {
        1 => Cow::Borrowed(piece),
        _ => (part_label(index + 1, total) + piece).into(),
    };
    pieces.into_iter().enumerate().map(labelled)
}

/// A part's number, the total that it names, and its text.
fn read_label(part: &str) -> Option<(usize, usize, &str)> {
    let number = |digits: &str| match digits.as_bytes().first()? {
        b'1'..=b'9' => digits.parse().ok(),
        _ => None,
    };
    let (label, text) = part.strip_prefix("[part ")?.split_once(']')?;
    let (nth, total) = label.split_once(" of ")?;
    Some((number(nth)?, number(total)?, text.strip_prefix("\n\n")?))
}

/// Undoes [`split`], for parts in any order.
pub fn join<'a>(parts: &[&'a str]) -> Result<Cow<'a, str>, BatchError> {
    let refuse = |cause: String| Err(BatchError::new(None, cause));
    let total = match (parts.iter().find_map(|part| read_label(part)), parts) {
        (Some((_, total, _)), _) => total,
        (None, [only]) => return Ok((*only).into()),
        (None, []) => return refuse("there are no messages to join".into()),
        (None, _) => return refuse("message 1 is foreign: it has no part label".into()),
    };
    let mut numbered = Vec::with_capacity(parts.len());
    for (position, part) in (1..).zip(parts) {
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
    let texts: Vec<&str> = numbered.into_iter().map(|(_, text)| text).collect();
    Ok(texts.concat().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_fit_and_join_in_any_order() {
        let text = "é\n".repeat(20) + &"漢".repeat(40);
        let parts: Vec<_> = split(&text, 64).collect();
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

//! A column in the buffers that Arrow takes without a copy.

use super::{Cell, Heading, Table, Type};
use crate::json::Text;

/// Texts that follow each other in one buffer.
#[derive(Debug, Default)]
pub struct Strings {
    joined: String,
    lengths: Vec<usize>,
}

impl Strings {
    /// The UTF-8 of all the texts, and how many bytes each takes.
    pub fn into_parts(self) -> (Vec<u8>, Vec<usize>) {
        (self.joined.into_bytes(), self.lengths)
    }

    fn with_room_for(bytes: usize, texts: usize) -> Self {
        Self {
            joined: String::with_capacity(bytes),
            lengths: Vec::with_capacity(texts),
        }
    }

    #[inline]
    fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.lengths.push(text.len());
    }

    #[inline]
    fn push_spelled(&mut self, text: &Text) {
        let start = self.joined.len();
        text.push_to(&mut self.joined);
        self.lengths.push(self.joined.len() - start);
    }

    fn append(&mut self, more: Self) {
        self.joined.push_str(&more.joined);
        self.lengths.extend(more.lengths);
    }
}

/// A value for each row. That of a null is zero or empty.
#[derive(Debug)]
#[allow(missing_docs)]
pub enum Values {
    Text(Strings),
    /// The texts of all the lists, and how many each list has.
    Texts(Strings, Vec<usize>),
    /// Integers, or times in microseconds of Unix time.
    Integer(Vec<i64>),
    Float(Vec<f64>),
    Boolean(Vec<bool>),
}

/// The cells of one column.
#[derive(Debug)]
pub struct Column {
    /// What each row holds.
    pub values: Values,
    /// False for each row that is null.
    pub is_known: Vec<bool>,
}

impl Column {
    /// An empty column, with room for `rows` that have `bytes` of text in all.
    pub(super) fn new(holds: Type, rows: usize, bytes: usize) -> Self {
        let values = match holds {
            Type::Text => Values::Text(Strings::with_room_for(bytes, rows)),
            Type::Texts => {
                Values::Texts(Strings::with_room_for(bytes, 0), Vec::with_capacity(rows))
            }
            Type::Integer | Type::Time => Values::Integer(Vec::with_capacity(rows)),
            Type::Float => Values::Float(Vec::with_capacity(rows)),
            Type::Boolean => Values::Boolean(Vec::with_capacity(rows)),
        };
        let is_known = Vec::with_capacity(rows);
        Self { values, is_known }
    }

    #[inline]
    pub(super) fn push(&mut self, cell: &Cell) {
        self.is_known.push(!matches!(cell, Cell::Null));
        match (&mut self.values, cell) {
            (Values::Text(all), Cell::Text(text)) => all.push(text),
            (Values::Text(all), Cell::Spelled(text)) => all.push_spelled(text),
            (Values::Texts(all, counts), Cell::Texts(texts)) => {
                texts.iter().for_each(|text| all.push(text));
                counts.push(texts.len());
            }
            (Values::Integer(all), Cell::Integer(number)) => all.push(*number as i64),
            (Values::Integer(all), Cell::Time(time)) => {
                let (seconds, nanoseconds) = time.to_unix();
                all.push(seconds * 1_000_000 + i64::from(nanoseconds / 1000));
            }
            (Values::Float(all), Cell::Float(number)) => all.push(*number),
            (Values::Boolean(all), Cell::Boolean(flag)) => all.push(*flag),
            (Values::Text(all), Cell::Null) => all.push(""),
            (Values::Texts(_, counts), Cell::Null) => counts.push(0),
            (Values::Integer(all), Cell::Null) => all.push(0),
            (Values::Float(all), Cell::Null) => all.push(0.0),
            (Values::Boolean(all), Cell::Null) => all.push(false),
            _ => unreachable!("a cell has the type of its column"),
        }
    }

    /// The columns of all the `parts` of `table`, in buffers that are allocated once.
    pub fn join(table: Table, mut parts: Vec<Vec<Self>>) -> Vec<Self> {
        if matches!(&parts[..], [only] if !only.is_empty()) {
            return parts.remove(0);
        }
        let column = |(index, (_, holds)): (usize, Heading)| {
            let pieces = parts.iter().filter_map(|part| part.get(index));
            let rows = pieces.clone().map(|piece| piece.is_known.len()).sum();
            Self::new(holds, rows, pieces.map(Self::text_bytes).sum())
        };
        let mut columns = Vec::from_iter(table.headings().enumerate().map(column));
        for part in parts {
            let pieces = columns.iter_mut().zip(part);
            pieces.for_each(|(column, piece)| column.append(piece));
        }
        columns
    }

    fn append(&mut self, more: Self) {
        self.is_known.extend(more.is_known);
        match (&mut self.values, more.values) {
            (Values::Text(all), Values::Text(more)) => all.append(more),
            (Values::Texts(all, counts), Values::Texts(more, more_counts)) => {
                all.append(more);
                counts.extend(more_counts);
            }
            (Values::Integer(all), Values::Integer(more)) => all.extend(more),
            (Values::Float(all), Values::Float(more)) => all.extend(more),
            (Values::Boolean(all), Values::Boolean(more)) => all.extend(more),
            _ => unreachable!("both are the same column of one table"),
        }
    }

    fn text_bytes(&self) -> usize {
        match &self.values {
            Values::Text(all) | Values::Texts(all, _) => all.joined.len(),
            _ => 0,
        }
    }

    /// Roughly how many bytes it holds.
    pub(super) fn weight(&self) -> usize {
        self.text_bytes() + self.is_known.len() * size_of::<i64>()
    }
}

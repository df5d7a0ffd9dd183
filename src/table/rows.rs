//! Some rows of a table, stored as their reader wants them.

use super::lines::{push_csv_line, push_json_line};
use super::{Cell, Column, Table};
use crate::json::Layout;

/// How rows are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Column by column.
    Columns,
    /// A line of CSV for each.
    Csv,
    /// A JSON object for each, on one line.
    JsonLines(Layout),
}

impl Encoding {
    /// What comes before the rows of `table`.
    pub fn opening(self, table: Table) -> Rows {
        let mut rows = Rows::default();
        if self == Self::Csv {
            let names = Vec::from_iter(table.headings().map(|(name, _)| name.into()));
            push_csv_line(&mut rows.lines, names.iter());
        }
        rows
    }
}

/// Rows that follow each other. Their encoding says which of the two fields has them.
#[derive(Debug, Default)]
pub struct Rows {
    /// Empty until there is a row.
    pub columns: Vec<Column>,
    /// Each with its line ending.
    pub lines: String,
}

impl Rows {
    /// Adds a row of `table`.
    pub fn push<'c>(
        &mut self,
        table: Table,
        encoding: Encoding,
        cells: impl Iterator<Item = &'c Cell<'c>>,
    ) {
        match encoding {
            Encoding::Columns => {
                if self.columns.is_empty() {
                    let headings = table.headings();
                    self.columns = headings.map(|(_, holds)| Column::new(holds)).collect();
                }
                let columns = self.columns.iter_mut().zip(cells);
                columns.for_each(|(column, cell)| column.push(cell));
            }
            Encoding::Csv => push_csv_line(&mut self.lines, cells),
            Encoding::JsonLines(layout) => {
                let names = table.headings().map(|(name, _)| name);
                push_json_line(&mut self.lines, layout, names.zip(cells));
            }
        }
    }

    /// Adds the rows that follow these.
    pub fn append(&mut self, more: Self) {
        if self.is_empty() {
            *self = more;
            return;
        }
        self.lines += &more.lines;
        let columns = self.columns.iter_mut().zip(more.columns);
        columns.for_each(|(column, more)| column.append(more));
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.columns.is_empty() && self.lines.is_empty()
    }

    /// Roughly how many bytes they take.
    pub fn weight(&self) -> usize {
        self.lines.len() + self.columns.iter().map(Column::weight).sum::<usize>()
    }
}

//! A fault together with the place of its record.

use std::sync::Arc;

use crate::diagnostic::{Fault, Position};
use crate::json::LineFinder;
use crate::record::Entry;

/// A fault, and where it stands in its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Where the record starts.
    pub position: Position,
    /// The line on which the faulty value stands.
    pub fault_line: u64,
    /// The id of the record, if it has one.
    pub id: Option<Arc<str>>,
    /// What is wrong with it.
    pub fault: Fault,
}

impl Finding {
    /// Roughly how many bytes one takes, with its text.
    pub const WEIGHT: usize = 320;

    /// A finding on all that starts at `position`.
    pub fn at(position: Position, fault: Fault) -> Self {
        Self {
            position,
            fault_line: position.line,
            id: None,
            fault,
        }
    }
}

/// Makes findings of the faults of one record.
pub struct FindingMaker<'e, 'j> {
    entry: &'e Entry<'j>,
    /// Worked out at the first fault, since most records have none.
    context: Option<Context<'j>>,
}

struct Context<'j> {
    id: Option<Arc<str>>,
    first_line: u64,
    /// None if the record stands on one line.
    lines: Option<LineFinder<'j>>,
}

impl<'e, 'j> FindingMaker<'e, 'j> {
    /// An id is repeated in every finding, so a longer text does not count as one.
    const MAX_ID_BYTES: usize = 256;

    /// A maker for the faults of `entry`.
    pub fn new(entry: &'e Entry<'j>) -> Self {
        let context = None;
        Self { entry, context }
    }

    /// The finding for `fault`.
    pub fn make(&mut self, mut fault: Fault) -> Finding {
        let entry = self.entry;
        let context = self.context.get_or_insert_with(|| Context {
            id: entry
                .id()
                .filter(|id| id.len() <= Self::MAX_ID_BYTES)
                .map(Arc::from),
            first_line: entry.broken_line.unwrap_or_else(|| entry.json_line()),
            lines: (!entry.is_log && entry.json.contains('\n'))
                .then(|| LineFinder::new(entry.json)),
        });
        if entry.is_log {
            let line = take_line(&mut fault.path).unwrap_or(entry.position.line);
            let id = context.id.clone();
            return Finding {
                id,
                ..Finding::at(
                    Position {
                        line,
                        ..Position::START
                    },
                    fault,
                )
            };
        }
        let lines = context.lines.as_mut();
        Finding {
            position: entry.position,
            fault_line: context.first_line + lines.map_or(0, |lines| lines.line_of(&fault.path)),
            id: context.id.clone(),
            fault,
        }
    }
}

/// Removes the first step of a path within a log, which is the number of a line.
fn take_line(path: &mut String) -> Option<u64> {
    let step = path.split('/').nth(1)?;
    let (line, length) = (step.parse().ok()?, 1 + step.len());
    path.drain(..length);
    Some(line)
}

//! The job that hands records over whole, each with its faults, to be shown.

use super::validate::Validate;
use crate::diagnostic::Fault;
use crate::diagnostic::Position;
use crate::record::{Entry, Record};
use crate::scan::Job;

/// A record's JSON, without its wrappers.
pub struct Extracted {
    /// Where it starts.
    pub position: Position,
    /// `testimony`, `decision`, `conversation`, `redacted`, `skipped` or `unreadable`; or
    /// `elsewhere` for a neighbour of the wanted line, of which only the place is given.
    pub kind: &'static str,
    /// Empty if it is not JSON.
    pub json: String,
    /// All that is wrong with it.
    pub faults: Vec<Fault>,
}

/// Picks out records.
pub struct Extract {
    /// The checks to run on them.
    pub validate: Validate,
    /// The line on which they must start. None takes them all.
    ///
    /// Each block also tells of its nearest records before and after the line, so that a caller
    /// knows when to stop, and which lines to suggest.
    pub line: Option<u64>,
}

impl Job for Extract {
    type Output = Vec<Extracted>;

    fn visit(&self, entry: Entry, output: &mut Self::Output) {
        if let Some(line) = self.line.filter(|&line| line != entry.position.line) {
            return note_neighbour(entry.position, line, output);
        }
        output.push(Extracted {
            position: entry.position,
            kind: match entry.record {
                Ok(Record::Testimony(_)) => "testimony",
                Ok(Record::Decision(..)) => "decision",
                Ok(Record::Conversation(_)) => "conversation",
                Ok(Record::Redacted) => "redacted",
                Ok(Record::Skipped) => "skipped",
                Err(_) => "unreadable",
            },
            json: entry.json.to_owned(),
            faults: self.validate.faults(&entry.record).0,
        });
    }

    fn weight(output: &Self::Output) -> usize {
        output.iter().map(|record| 256 + record.json.len()).sum()
    }
}

fn note_neighbour(position: Position, wanted: u64, output: &mut Vec<Extracted>) {
    match output.last_mut() {
        Some(last) if last.position.line > wanted => {}
        Some(last) if position.line < wanted => last.position = position,
        _ => output.push(Extracted {
            position,
            kind: "elsewhere",
            json: String::new(),
            faults: Vec::new(),
        }),
    }
}

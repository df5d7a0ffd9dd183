//! The job that hands records over whole, each with its faults, to be shown.

use super::validate::Validate;
use super::{Entry, Job, Record};
use crate::fault::Fault;
use crate::place::Place;

/// A record's JSON, without its wrappers.
pub struct Extracted {
    /// Where it starts.
    pub place: Place,
    /// `testimony`, `decision`, `conversation`, `redacted`, `skipped` or `unreadable`.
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
    pub line: Option<u64>,
}

impl Job for Extract {
    type Output = Vec<Extracted>;

    fn visit(&self, entry: Entry, output: &mut Self::Output) {
        if self.line.is_some_and(|line| line != entry.place.line) {
            return;
        }
        output.push(Extracted {
            place: entry.place,
            kind: match entry.record {
                Ok(Record::Testimony(_)) => "testimony",
                Ok(Record::Decision(..)) => "decision",
                Ok(Record::Conversation(_)) => "conversation",
                Ok(Record::Redacted) => "redacted",
                Ok(Record::Skipped) => "skipped",
                Err(_) => "unreadable",
            },
            json: entry.json.to_owned(),
            faults: self.validate.faults(&entry.record),
        });
    }

    fn weight(output: &Self::Output) -> usize {
        output.iter().map(|record| 256 + record.json.len()).sum()
    }
}

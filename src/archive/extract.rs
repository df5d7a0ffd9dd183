//! The job that hands records over whole, each with its faults, to be shown.

use super::validate::Validate;
use super::{Entry, Job, Record};
use crate::fault::Fault;
use crate::place::Place;

/// A record's JSON, without its wrappers.
pub struct Extracted {
    /// Where it starts.
    pub place: Place,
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
        if let Some(line) = self.line.filter(|&line| line != entry.place.line) {
            return note_neighbour(entry.place, line, output);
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

fn note_neighbour(place: Place, wanted: u64, output: &mut Vec<Extracted>) {
    match output.last_mut() {
        Some(last) if last.place.line > wanted => {}
        Some(last) if place.line < wanted => last.place = place,
        _ => output.push(Extracted {
            place,
            kind: "elsewhere",
            json: String::new(),
            faults: Vec::new(),
        }),
    }
}

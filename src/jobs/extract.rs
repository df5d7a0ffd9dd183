//! The job that hands records over whole, each with its findings, to be shown.

use std::path::Path;
use std::sync::Arc;

use super::validate::Validate;
use crate::diagnostic::{Diagnostics, Fault, Position, Severity};
use crate::record::{Entry, Reading, Record};
use crate::report::{Finding, FindingMaker};
use crate::scan::{Job, Outbox, Problem, Sink};

/// A record to show.
pub struct Extracted {
    /// Where it starts.
    pub position: Position,
    /// `testimony`, `decision`, `conversation`, `redacted`, `chain`, `skipped` or `unreadable`;
    /// or `elsewhere` for a neighbour of the wanted line, of which only the position is given.
    pub kind: &'static str,
    /// Its text, with its wrappers. Empty unless it is one of the first three kinds.
    pub json: String,
    /// The first of its findings.
    pub findings: Vec<Finding>,
    /// How many errors it has in all.
    pub errors: u64,
    /// How many warnings it has in all.
    pub warnings: u64,
    /// Its id, or that of its log entry.
    pub id: Option<String>,
    /// When it was made, if its download says.
    pub created_at: Option<String>,
    /// Whether it is still in force, if its download says.
    pub standing: Option<String>,
}

impl Extracted {
    fn new(position: Position, kind: &'static str, json: &str) -> Self {
        Self {
            position,
            kind,
            json: json.to_owned(),
            findings: Vec::new(),
            errors: 0,
            warnings: 0,
            id: None,
            created_at: None,
            standing: None,
        }
    }
}

/// Picks out records.
pub struct Extract {
    /// The checks to run on them. Its cap on findings holds for each record.
    pub validate: Validate,
    /// A line on which they must stand. None takes them all.
    ///
    /// Each block also tells of its nearest records before and after the line, so that a caller
    /// knows when to stop, and which lines to suggest.
    pub line: Option<u64>,
    /// The id that they must have. None takes them all.
    pub id: Option<String>,
}

/// The records of a stretch of a file.
#[derive(Default)]
pub struct Extracts {
    records: Vec<Extracted>,
    weight: usize,
    pointer_matched: bool,
}

impl Job for Extract {
    type Output = Extracts;

    fn visit(&self, entry: &Entry, output: &mut Outbox<Extracts>) {
        output.pointer_matched |= entry.is_pointed_at;
        let stands_on = |line| (entry.position.line..=entry.last_line()).contains(&line);
        if let Some(line) = self.line.filter(|&line| !stands_on(line)) {
            return note_neighbour(entry.position, line, &mut output.records);
        }
        let id = entry.id();
        if self.id.is_some() && self.id.as_deref() != id.as_deref() {
            return;
        }
        let (kind, json) = match entry.record {
            Ok(Record::Testimony(_)) => ("testimony", entry.whole),
            Ok(Record::Decision(..)) => ("decision", entry.whole),
            Ok(Record::Conversation(_)) => ("conversation", entry.json),
            Ok(Record::Redacted) => ("redacted", ""),
            Ok(Record::Skipped) if entry.is_part_of_chain() => ("chain", ""),
            Ok(Record::Skipped) => ("skipped", ""),
            Err(_) => ("unreadable", ""),
        };
        let mut record = Extracted::new(entry.position, kind, json);
        let downloaded = |key| Some(entry.log_entry.as_ref()?.string(key)?.into());
        record.id = id.map(Into::into);
        record.created_at = downloaded("created_at");
        record.standing = downloaded("standing");
        let mut findings = FindingMaker::new(entry);
        let mut keep = |fault: Fault| {
            match fault.code.severity() {
                Severity::Error => record.errors += 1,
                Severity::Warning => record.warnings += 1,
            }
            if record.findings.len() < self.validate.0.max_findings {
                record.findings.push(findings.make(fault));
            }
        };
        self.validate
            .check_entry(entry, &mut Diagnostics::new(&mut keep));
        output.weight += json.len() + (1 + record.findings.len()) * Finding::WEIGHT;
        output.records.push(record);
    }

    fn reading(&self) -> Reading<'_> {
        Reading {
            keeps_log_text: true,
            ..self.validate.reading()
        }
    }

    fn weight(output: &Extracts) -> usize {
        output.weight
    }
}

fn note_neighbour(position: Position, wanted: u64, records: &mut Vec<Extracted>) {
    match records.last_mut() {
        Some(last) if last.position.line > wanted => {}
        Some(last) if position.line < wanted => last.position = position,
        _ => records.push(Extracted::new(position, "elsewhere", "")),
    }
}

/// The records that wait to be shown.
#[derive(Default)]
pub struct Queue {
    /// Each after its file.
    pub records: Vec<(Arc<Path>, Extracted)>,
    /// Why any files could not be read whole.
    pub problems: Vec<Problem>,
    /// Whether any record had something at the user's pointer to the messages.
    pub pointer_matched: bool,
}

impl Sink<Extracts> for Queue {
    fn take(&mut self, file: &Arc<Path>, output: Extracts) {
        self.pointer_matched |= output.pointer_matched;
        let records = output.records.into_iter();
        self.records
            .extend(records.map(|record| (Arc::clone(file), record)));
    }

    fn fail(&mut self, problem: Problem) {
        self.problems.push(problem);
    }
}

//! The job that makes the rows of one table, and reports what it had to leave out.

use std::path::Path;
use std::sync::Arc;

use super::Options;
use super::validate::{Validate, tally_entry};
use crate::diagnostic::{Code, Diagnostics, Fault, Severity};
use crate::input::files::Listing;
use crate::recall::{report_unread, report_unread_parts};
use crate::record::{Entry, Reading, Record};
use crate::report::{Finding, FindingMaker, Format, Report, Tally};
use crate::scan::{Job, Outbox, Problem, Sink};
use crate::table::{
    AddRow, Cell, Column, Encoding, Rows, Table, conversations, council, finding_row,
};

/// Makes the rows of a table.
#[derive(Clone, Debug)]
pub struct Export {
    /// Which.
    pub table: Table,
    /// How they are stored.
    pub encoding: Encoding,
    /// Its cap on findings holds for the errors and for the warnings, each apart.
    pub options: Options,
}

/// What a stretch of a file adds to the table.
#[derive(Default)]
pub struct Part {
    rows: Rows,
    /// Why rows or values may be missing.
    tally: Tally,
}

impl AsMut<Tally> for Part {
    fn as_mut(&mut self) -> &mut Tally {
        &mut self.tally
    }
}

impl Export {
    /// The table before any file of `listing` is read.
    pub fn begin(&self, listing: &Listing) -> Exported {
        let uncapped = Options {
            max_findings: usize::MAX,
            ..self.options.clone()
        };
        let mut rows = self.encoding.opening(self.table);
        let mut report = uncapped.report(listing, Format::Objects);
        if self.table == Table::Findings {
            report.codes.clear();
            for (file, finding) in report.findings.drain(..) {
                let (file, line) = (file.to_string_lossy(), finding.position.line);
                self.push(&mut rows, &file, line, &finding_row(&finding));
            }
        }
        Exported {
            waiting: vec![rows],
            report,
            job: self.clone(),
        }
    }

    fn push(&self, rows: &mut Rows, file: &str, line: u64, cells: &[Cell]) {
        let origin = [file.into(), Cell::Integer(line)];
        rows.push(self.table, self.encoding, origin.iter().chain(cells));
    }

    /// Adds the rows of one record, and reports what of it could not be read.
    fn add_rows(&self, entry: &Entry, add: AddRow, sink: &mut Diagnostics) {
        let tools = self.options.tools.as_deref();
        let record = match &entry.record {
            Ok(record) => record,
            Err(fault) => return sink.add(Fault::clone(fault)),
        };
        match (self.table, record) {
            (Table::Decisions, Record::Decision(decision, omissions)) => {
                council::add_decision(decision, omissions, entry.log_entry.as_ref(), add, sink);
            }
            (Table::Votes, Record::Decision(decision, omissions)) => {
                council::add_votes(decision, omissions, add, sink);
            }
            (Table::Questions, Record::Decision(decision, omissions)) => {
                council::add_questions_of_decision(decision, omissions, add, sink);
            }
            (Table::Questions, Record::Testimony(testimony)) => {
                council::add_questions_of_testimony(testimony, add, sink);
            }
            (Table::Decisions | Table::Votes | Table::Questions, Record::Redacted) => {
                let message = "the whole record is redacted, so the table lacks its rows";
                sink.report(Code::TESTIMONY_REDACTED, "", message);
            }
            (Table::Conversations, Record::Conversation(conversation)) => {
                conversations::add_conversation(conversation, entry.position.column, tools, add);
                report_unread(conversation, tools, sink);
            }
            (Table::Calls, Record::Conversation(conversation)) => {
                conversations::add_calls(conversation, entry.position.column, add);
                report_unread_parts(conversation, sink);
            }
            // A line that a log could not take may be a record of any kind.
            _ if entry.is_log => {}
            _ => return,
        }
        entry.report_wrong_values(sink);
    }
}

impl Job for Export {
    type Output = Part;

    fn visit(&self, entry: &Entry, part: &mut Outbox<Part>) {
        let (file, mut gaps) = (part.file.to_string_lossy(), Vec::new());
        let mut add = |line, cells: &[Cell]| {
            self.push(&mut part.rows, &file, line, cells);
            part.send_if_full();
        };
        if self.table == Table::Findings {
            let mut findings = FindingMaker::new(entry);
            let mut add = |fault| {
                let finding = findings.make(fault);
                add(finding.position.line, &finding_row(&finding));
            };
            Validate(self.options.clone()).check_entry(entry, &mut Diagnostics::new(&mut add));
        } else {
            let mut add = |cells: &[Cell]| add(entry.position.line, cells);
            let mut keep = |fault| gaps.push(fault);
            self.add_rows(entry, &mut add, &mut Diagnostics::new(&mut keep));
        }
        tally_entry(entry, &self.options, part, |sink| {
            gaps.into_iter().for_each(|fault| sink.add(fault));
        });
    }

    fn reading(&self) -> Reading<'_> {
        Reading {
            wants_only_calls: self.table == Table::Calls,
            ..self.options.reading()
        }
    }

    fn weight(part: &Part) -> usize {
        part.rows.weight() + part.tally.findings.len() * Finding::WEIGHT
    }
}

/// The rows that wait to be taken, and the report on all that has been read.
pub struct Exported {
    waiting: Vec<Rows>,
    /// Its findings say why rows or values may be missing.
    pub report: Report,
    /// What makes them.
    pub job: Export,
}

impl Exported {
    /// Takes the rows that have come as columns, in file order.
    pub fn take_columns(&mut self) -> Vec<Column> {
        let parts = self.waiting.drain(..).map(|rows| rows.columns);
        Column::join(self.job.table, parts.collect())
    }

    /// Takes the rows that have come as lines, in file order.
    pub fn take_lines(&mut self) -> impl Iterator<Item = String> {
        self.waiting.drain(..).map(|rows| rows.lines)
    }

    /// Whether a record or a file could not be read.
    pub fn has_failed(&self) -> bool {
        self.report.counts.invalid > 0 || !self.report.problems.is_empty()
    }
}

impl Sink<Part> for Exported {
    fn take(&mut self, file: &Arc<Path>, part: Part) {
        self.waiting.push(part.rows);
        self.report.take(file, part.tally);
        // Warnings must not crowd out the errors for which the job fails.
        let (mut errors, mut warnings) = (0, 0);
        self.report.findings.retain(|(_, finding)| {
            let kept = match finding.fault.code.severity() {
                Severity::Error => &mut errors,
                Severity::Warning => &mut warnings,
            };
            *kept += 1;
            *kept <= self.job.options.max_findings
        });
    }

    fn fail(&mut self, problem: Problem) {
        self.report.fail(problem);
    }
}

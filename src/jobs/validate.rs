//! The main job: checking every record, and counting what was found.

use std::path::Path;

use crate::diagnostic::Position;
use crate::diagnostic::{Code, Diagnostics, Fault, Result, Severity};
use crate::input::MAX_RECORD_BYTES;
use crate::json::Writer;
use crate::recall;
use crate::record::{Entry, Record, read_entries, too_large};
use crate::scan::Job;
use crate::witness::check::{check_decision, check_testimony};

/// A fault, and where its record starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Where the record starts.
    pub position: Position,
    /// What is wrong with it.
    pub fault: Fault,
}

impl Finding {
    /// Roughly how many bytes one takes, with its text.
    pub const WEIGHT: usize = 320;

    /// Writes the finding as `--format json` has it.
    pub fn save(&self, file: &Path, out: &mut Writer) {
        out.object(|out| {
            out.key("file").string(&file.to_string_lossy());
            out.key("line").unsigned(self.position.line);
            if let Some(column) = self.position.telling_column() {
                out.key("column").unsigned(column);
            }
            out.key("path").string(&self.fault.path);
            out.key("code").string(self.fault.code.name());
            out.key("severity")
                .string(self.fault.code.severity().name());
            out.key("message").string(&self.fault.message);
        });
    }
}

/// How many records were met, and how they fared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// All but the skipped ones, and anything unreadable that stood in the place of one.
    pub records: u64,
    /// Those with an error.
    pub invalid: u64,
    /// Those that a redaction or an omission kept from being checked whole.
    pub unchecked: u64,
    /// Log entries of other types.
    pub skipped: u64,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.records += other.records;
        self.invalid += other.invalid;
        self.unchecked += other.unchecked;
        self.skipped += other.skipped;
    }
}

/// What validation made of some records.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// How they fared.
    pub counts: Counts,
    /// In the order of the records.
    pub findings: Vec<Finding>,
}

/// Runs every check on every record.
#[derive(Clone, Debug, Default)]
pub struct Validate {
    /// The only tools whose outputs count as memory. None counts them all.
    pub tools: Option<Vec<String>>,
}

impl Validate {
    /// All that is wrong with one record, and whether any of it went unchecked.
    pub fn faults(&self, record: &Result<Record>) -> (Vec<Fault>, bool) {
        let mut faults = Vec::new();
        let mut keep = |fault| faults.push(fault);
        let sink = &mut Diagnostics::new(&mut keep);
        match record {
            Ok(Record::Testimony(testimony)) => drop(check_testimony(testimony, sink)),
            Ok(Record::Decision(decision, listed)) => check_decision(decision, listed, sink),
            Ok(Record::Conversation(conversation)) => {
                recall::check(conversation, self.tools.as_deref(), sink);
            }
            Ok(Record::Redacted) => {
                let message = "the whole record is redacted, and was not checked";
                sink.report_unchecked(Code::TESTIMONY_REDACTED, "", message);
            }
            Ok(Record::Skipped) => {}
            Err(fault) => sink.add(Fault::clone(fault)),
        }
        let is_unchecked = sink.is_unchecked();
        (faults, is_unchecked)
    }

    /// Checks JSON that is already in memory.
    pub fn check(&self, json: &[u8]) -> Tally {
        let mut tally = Tally::default();
        if json.len() > MAX_RECORD_BYTES {
            self.visit(Entry::unreadable(Position::START, too_large()), &mut tally);
        } else {
            read_entries(json, Position::START, &mut |entry| {
                self.visit(entry, &mut tally)
            });
        }
        if tally.counts == Counts::default() {
            let empty = Fault::new(Code::UNKNOWN_RECORD, "", "the wrapper holds no records");
            self.visit(Entry::unreadable(Position::START, empty.into()), &mut tally);
        }
        tally
    }
}

impl Job for Validate {
    type Output = Tally;

    fn visit(&self, entry: Entry, tally: &mut Tally) {
        if matches!(entry.record, Ok(Record::Skipped)) {
            tally.counts.skipped += 1;
            return;
        }
        let (faults, is_unchecked) = self.faults(&entry.record);
        let any = |test: fn(Code) -> bool| u64::from(faults.iter().any(|fault| test(fault.code)));
        tally.counts += Counts {
            records: 1,
            invalid: any(|code| code.severity() == Severity::Error),
            unchecked: is_unchecked.into(),
            skipped: 0,
        };
        let position = entry.position;
        tally
            .findings
            .extend(faults.into_iter().map(|fault| Finding { position, fault }));
    }

    fn weight(tally: &Tally) -> usize {
        tally.findings.len() * Finding::WEIGHT
    }
}

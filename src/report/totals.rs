//! Counting records and findings, in file order.

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Finding, JsonReport};
use crate::diagnostic::{Code, Fault, Position};
use crate::input::files::Listing;
use crate::scan::{Problem, Sink};

/// How many records were met, and how they fared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// All but the skipped ones, and anything unreadable that stood in the place of one.
    pub records: u64,
    /// Those with an error.
    pub invalid: u64,
    /// Those that could not be checked whole.
    pub unchecked: u64,
    /// Log entries of other types.
    pub skipped: u64,
    /// The files in folders that were not read.
    pub ignored: u64,
    /// The tool calls in conversations.
    pub calls: u64,
    /// The ids and claims that may rest on something which their record does not hold.
    pub unconfirmed: u64,
}

impl Counts {
    /// Each count after its name, in the order that reports give them.
    pub fn named(self) -> [(&'static str, u64); 7] {
        [
            ("records", self.records),
            ("invalid", self.invalid),
            ("unchecked", self.unchecked),
            ("skipped", self.skipped),
            ("ignored", self.ignored),
            ("calls", self.calls),
            ("unconfirmed", self.unconfirmed),
        ]
    }
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.records += other.records;
        self.invalid += other.invalid;
        self.unchecked += other.unchecked;
        self.skipped += other.skipped;
        self.ignored += other.ignored;
        self.calls += other.calls;
        self.unconfirmed += other.unconfirmed;
    }
}

/// What a job made of some records that follow each other.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// How they fared.
    pub counts: Counts,
    /// In the order of the records.
    pub findings: Vec<Finding>,
    /// Of the tools that the user named, those that were called.
    pub called_tools: HashSet<String>,
    /// Whether parts of a signed log were left unverified.
    pub needs_verify: bool,
    /// Whether any record had something at the user's pointer to the messages.
    pub pointer_matched: bool,
}

impl AsMut<Self> for Tally {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

/// Whom a report is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// A program, which gets the findings as objects.
    #[default]
    Objects,
    /// A person, who is told once of a run of unknown records in one file.
    Text,
    /// A program that reads every finding as JSON.
    Json,
}

/// All that has been found so far. Its counts are exact however few findings it keeps.
#[derive(Default)]
pub struct Report {
    /// How the records fared.
    pub counts: Counts,
    /// How many findings have each code.
    pub codes: HashMap<Code, u64>,
    /// The first findings, each after its file.
    pub findings: Vec<(Arc<Path>, Finding)>,
    /// Why the job could not be done whole.
    pub problems: Vec<Problem>,
    /// The tools that the user named and no call has, in the order named.
    pub uncalled_tools: Vec<String>,
    /// Whether parts of a signed log were left unverified.
    pub needs_verify: bool,
    /// Whether any record had something at the user's pointer to the messages.
    pub pointer_matched: bool,
    /// The codes of the findings to leave out.
    pub suppressed_codes: Vec<String>,
    /// How many findings were left out.
    pub suppressed: u64,
    /// Every finding, if the format is [`Format::Json`].
    pub json: JsonReport,
    format: Format,
    max_findings: usize,
    /// The message of the last finding kept, and how many repeat it, while that run goes on.
    run: Option<(String, u64)>,
}

impl Report {
    /// A report on nothing, which will keep the first `max_findings` findings.
    pub fn new(format: Format, max_findings: usize) -> Self {
        Self {
            format,
            max_findings,
            ..Self::default()
        }
    }

    /// Notes the files of `listing` that will not be read.
    pub fn add_listing(&mut self, listing: &Listing) {
        self.counts.ignored += listing.ignored;
        for (file, why) in &listing.unread {
            let fault = Fault::new(
                Code::FILE_UNREAD,
                "",
                format_args!("not read, because {why}"),
            );
            self.add(&file.as_path().into(), Finding::at(Position::START, fault));
        }
    }

    /// Counts one finding, and keeps it if there is room.
    pub fn add(&mut self, file: &Arc<Path>, finding: Finding) {
        if finding.fault.code.is_among(&self.suppressed_codes) {
            self.suppressed += 1;
            return;
        }
        *self.codes.entry(finding.fault.code).or_default() += 1;
        if self.format == Format::Json {
            self.json.add(file, &finding);
        }
        let can_fold = self.format == Format::Text && finding.fault.code == Code::UNKNOWN_RECORD;
        if let (Some((message, repeats)), Some((last_file, last))) =
            (&mut self.run, self.findings.last_mut())
            && can_fold
            && last_file == file
        {
            *repeats += 1;
            let line = finding.position.line;
            last.fault.message =
                format!("{message}; and {repeats} more like it, up to line {line}");
            return;
        }
        self.run = None;
        if self.findings.len() < self.max_findings {
            self.run = can_fold.then(|| (finding.fault.message.clone(), 0));
            self.findings.push((Arc::clone(file), finding));
        }
    }
}

impl Sink<Tally> for Report {
    fn take(&mut self, file: &Arc<Path>, tally: Tally) {
        self.counts += tally.counts;
        self.needs_verify |= tally.needs_verify;
        self.pointer_matched |= tally.pointer_matched;
        self.uncalled_tools
            .retain(|tool| !tally.called_tools.contains(tool));
        tally
            .findings
            .into_iter()
            .for_each(|finding| self.add(file, finding));
    }

    fn fail(&mut self, problem: Problem) {
        self.problems.push(problem);
    }
}

//! The main job: checking every record, and counting what was found.

use super::Options;
use crate::diagnostic::{Code, Diagnostics, Fault, Position, Severity};
use crate::input::{MAX_RECORD_BYTES, blanks, too_large};
use crate::log::{Download, Served};
use crate::recall;
use crate::record::{Entry, Reading, Record};
use crate::report::{Counts, Finding, FindingMaker, Tally};
use crate::scan::{Job, Outbox};
use crate::witness::check::{check_decision, check_testimony};
use crate::witness::index::QuestionIndex;

/// Runs every check on every record.
#[derive(Clone, Debug, Default)]
pub struct Validate(pub Options);

impl Validate {
    /// Reports all that is wrong with one record, and with the download around it.
    pub fn check_entry(&self, entry: &Entry, sink: &mut Diagnostics) {
        self.check_record(entry, sink);
        let is_bare_link =
            matches!(entry.record, Ok(Record::Skipped)) && entry.served() == Some(Served::Link);
        if let Some(members) = &entry.log_entry
            && !is_bare_link
            && !entry.is_partial_download()
            && let Err(fault) = Download::check_alone(members)
            && !entry.has_reported(&fault)
        {
            sink.add(*fault);
        }
    }

    /// Reports all that is wrong with one record.
    pub fn check_record(&self, entry: &Entry, sink: &mut Diagnostics) {
        entry.report_wrong_values(sink);
        match &entry.record {
            Ok(Record::Testimony(testimony)) => {
                check_testimony(&QuestionIndex::new(testimony), sink)
            }
            Ok(Record::Decision(decision, omissions)) => check_decision(decision, omissions, sink),
            Ok(Record::Conversation(conversation)) => {
                recall::check(conversation, self.0.tools.as_deref(), sink);
            }
            Ok(Record::Redacted) => {
                let message = "the whole record is redacted, and was not checked";
                sink.report(Code::TESTIMONY_REDACTED, "", message);
            }
            Ok(Record::Skipped) => {}
            Err(fault) => sink.add(Fault::clone(fault)),
        }
    }

    /// Checks JSON that is already in memory.
    pub fn check(&self, json: &[u8]) -> Tally {
        let mut tally = Outbox::holding();
        let stretch = (json.len() <= MAX_RECORD_BYTES)
            .then_some(json)
            .ok_or_else(too_large);
        let (start, reading) = (Position::START, self.reading());
        reading.entries(start, stretch.clone(), &mut |entry| {
            self.visit(entry, &mut tally)
        });
        // A line of a log is no record, so only then is it worth asking whether this is a log.
        if tally.counts.invalid > 0
            && let Some(mut log) = reading.log(start, &json[blanks(json)..])
        {
            tally = Outbox::holding();
            log.add(start, stretch);
            log.finish(&mut |entry| self.visit(entry, &mut tally));
        }
        if tally.counts.records == 0 {
            let message = match tally.counts.skipped {
                0 => "the wrapper holds no records",
                _ => "this is a log entry of a type that holds no record",
            };
            let none = Fault::new(Code::UNKNOWN_RECORD, "", message);
            self.visit(&Entry::unreadable(Position::START, none.into()), &mut tally);
        }
        tally.into_inner()
    }
}

/// Counts `entry` and the findings that `check` reports on it, in the tally of a job's output.
/// Gives what it added to the counts.
pub fn tally_entry<T: Default + AsMut<Tally>>(
    entry: &Entry,
    options: &Options,
    output: &mut Outbox<T>,
    check: impl FnOnce(&mut Diagnostics),
) -> Counts {
    let (mut findings, mut is_invalid) = (FindingMaker::new(entry), false);
    let mut keep = |fault: Fault| {
        is_invalid |=
            fault.code.severity() == Severity::Error && !fault.code.is_among(&options.suppressed);
        output.as_mut().findings.push(findings.make(fault));
        output.send_if_full();
    };
    let mut sink = Diagnostics::new(&mut keep);
    check(&mut sink);
    let (is_unchecked, unconfirmed) = (sink.is_unchecked(), sink.unconfirmed());
    let is_skipped = matches!(entry.record, Ok(Record::Skipped)) && !is_invalid;
    let tally = output.as_mut();
    let counts = Counts {
        records: (!is_skipped).into(),
        invalid: is_invalid.into(),
        unchecked: is_unchecked.into(),
        skipped: is_skipped.into(),
        ignored: 0,
        calls: entry.calls(),
        unconfirmed,
    };
    tally.counts += counts;
    tally.pointer_matched |= entry.is_pointed_at;
    for tool in options.tools.iter().flatten() {
        if !tally.called_tools.contains(tool) && entry.called_tools().any(|name| name == tool) {
            tally.called_tools.insert(tool.clone());
        }
    }
    counts
}

impl Job for Validate {
    type Output = Tally;

    fn visit(&self, entry: &Entry, tally: &mut Outbox<Tally>) {
        tally_entry(entry, &self.0, tally, |sink| self.check_entry(entry, sink));
        tally.needs_verify |= entry.is_part_of_chain();
    }

    fn reading(&self) -> Reading<'_> {
        self.0.reading()
    }

    fn weight(tally: &Tally) -> usize {
        tally.findings.len() * Finding::WEIGHT
    }
}

//! The pass over the archive: validating records, reading links and hashing contents.

use super::Holds;
use super::reread::Span;
use crate::diagnostic::{Code, Fault, Position, Result};
use crate::jobs::validate::{Validate, tally_entry};
use crate::log::{Download, EntryId, Hash, Link, Served, content_hash};
use crate::record::{Entry, Reading, Record};
use crate::report::{Counts, Tally};
use crate::scan::{Job, Outbox};

/// Runs every check of [`Validate`], and takes from each record what the log's checks need.
pub struct Gather(pub Validate);

/// What was made of some records that follow each other.
#[derive(Default)]
pub struct Gathered {
    pub(super) tally: Tally,
    pub(super) holds: Holds,
    pub(super) links: Vec<(Link, Origin)>,
    pub(super) contents: Vec<Content>,
}

impl AsMut<Tally> for Gathered {
    fn as_mut(&mut self) -> &mut Tally {
        &mut self.tally
    }
}

/// Where a link or a content stands, and how the report has counted it so far.
#[derive(Clone, Copy)]
pub struct Origin {
    pub position: Position,
    /// Where the content itself stands, for reading it again.
    pub content: Option<Span>,
    is_counted: bool,
    is_invalid: bool,
}

impl Origin {
    pub fn count_as_invalid(&mut self, counts: &mut Counts) {
        counts.records += u64::from(!self.is_counted);
        counts.invalid += u64::from(!self.is_invalid);
        (self.is_counted, self.is_invalid) = (true, true);
    }
}

/// What is kept of one entry's content.
pub struct Content {
    pub download: Download,
    /// If it has none, the reason has been reported.
    pub hash: Result<Hash>,
    pub is_partial: bool,
    pub is_map_member: bool,
    pub origin: Origin,
}

enum Found {
    Link(Link),
    Content(Download, Result<Hash>),
}

impl Job for Gather {
    type Output = Gathered;

    fn visit(&self, entry: &Entry, output: &mut Outbox<Gathered>) {
        let served = entry.served();
        let content = match &entry.log_entry {
            Some(members) => members.get("data"),
            None => Some(entry.json),
        };
        let found = find(entry, served, content);
        let fault = match &found {
            Err(fault) | Ok(Some(Found::Content(_, Err(fault)))) => Some(fault),
            Ok(_) => None,
        };
        let counted = tally_entry(entry, &self.0.0, output, |sink| {
            self.0.check_record(entry, sink);
            if let Some(fault) = fault.filter(|fault| !entry.has_reported(fault)) {
                sink.add(Fault::clone(fault));
            }
        });
        let is_link = served == Some(Served::Link);
        output.holds = output.holds.max(if is_link {
            Holds::Links
        } else {
            Holds::Records
        });
        let Ok(Some(found)) = found else {
            return;
        };
        // What `validate` would skip is checked here. A content counts as a record, and a link only
        // if something is wrong with it.
        let counts = &mut output.tally.counts;
        counts.skipped -= counted.skipped;
        counts.records += if is_link { 0 } else { counted.skipped };
        let origin = Origin {
            position: entry.position,
            content: content.map(|content| Span::within(entry, content)),
            is_counted: !is_link || counted.records > 0,
            is_invalid: counted.invalid > 0,
        };
        match found {
            Found::Link(link) => output.links.push((link, origin)),
            Found::Content(download, hash) => output.contents.push(Content {
                download,
                hash,
                is_partial: entry.is_partial_download(),
                is_map_member: entry.is_map_member(),
                origin,
            }),
        }
    }

    fn reading(&self) -> Reading<'_> {
        self.0.reading()
    }

    fn weight(gathered: &Gathered) -> usize {
        let kept = size_of_val(&gathered.links[..]) + size_of_val(&gathered.contents[..]);
        kept + Validate::weight(&gathered.tally)
    }
}

/// What `entry` is to the log. Any record that the chain cannot vouch for is an error.
fn find(entry: &Entry, served: Option<Served>, content: Option<&str>) -> Result<Option<Found>> {
    let unsigned = |message| Err(Fault::new(Code::CONTENT_MISMATCH, "", message).into());
    // Its text may have been mended or joined from many lines, and so is not fit to hash.
    // That of a map's member is always as it was written.
    if matches!(entry.record, Ok(Record::Conversation(_))) && !entry.is_map_member() {
        return unsigned("a conversation is no entry of the log, so no link can vouch for it");
    }
    let is_skipped = matches!(entry.record, Ok(Record::Skipped));
    let holds_record = entry.record.is_ok() && !is_skipped;
    let hashed = |download| content.map(|json| Found::Content(download, content_hash(json)));
    let found = match (&entry.log_entry, served) {
        (Some(members), Some(Served::Link)) => Some(Found::Link(Link::from_members(members)?)),
        (Some(members), Some(Served::Download)) => hashed(Download::from_members(members)?),
        (_, Some(Served::Aside)) if !holds_record => return Ok(None),
        _ => match entry.id().and_then(|id| EntryId::parse(&id)) {
            Some(id) => hashed(Download::bare(id)),
            None if entry.record.is_ok() => {
                return unsigned("the record has no entry id, so no link can vouch for it");
            }
            None => None,
        },
    };
    let is_within = |json: &str| json.substr_range(entry.json).is_some();
    if holds_record && !content.is_some_and(is_within) {
        return unsigned("the record stands outside the entry's `data`, which alone is signed");
    }
    if is_skipped && found.is_none() {
        return unsigned("the entry has no `data`, which alone is signed");
    }
    Ok(found)
}

//! What can be done with every record of an archive.

pub mod export;
pub mod extract;
pub mod usage;
pub mod validate;
pub mod verify;

use std::num::NonZeroUsize;

use crate::input::files::Listing;
use crate::record::Reading;
use crate::report::{Format, Report};

/// What the user chose, for any job.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How many threads to use. None means one for each core.
    pub threads: Option<NonZeroUsize>,
    /// The only tools whose outputs count as memory. None counts them all.
    pub tools: Option<Vec<String>>,
    /// A JSON pointer to the conversation within each record, if it stands under a key of its own.
    pub messages: Option<String>,
    /// How many findings to keep.
    pub max_findings: usize,
    /// The codes of the findings to leave out.
    pub suppressed: Vec<String>,
}

impl Options {
    /// How conversations are to be read.
    pub fn reading(&self) -> Reading<'_> {
        Reading {
            messages: self.messages.as_deref(),
            ..Reading::default()
        }
    }

    /// The report on `listing`, before any of its files is read.
    pub fn report(&self, listing: &Listing, format: Format) -> Report {
        let mut report = Report::new(format, self.max_findings);
        report.uncalled_tools = self.tools.clone().unwrap_or_default();
        report.suppressed_codes = self.suppressed.clone();
        report.add_listing(listing);
        report
    }
}

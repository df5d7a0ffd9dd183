//! Verifying a signed log among the records of an archive.
//!
//! [`Gather`] validates each record and hashes each content, in parallel and in one pass, and
//! [`Verification`] keeps the links and those hashes. Since the files may come in any order, the
//! chain is judged only when all have been read.

mod gather;
mod judge;
mod reread;
mod threads;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::Options;
use crate::input::files::Listing;
use crate::log::{Head, Link, Pin, Trust};
use crate::report::{Format, Report};
use crate::scan::{Problem, Sink};
pub use gather::Gather;
use gather::{Content, Gathered, Origin};

/// What a log is verified against.
pub struct Expected {
    /// The keys.
    pub trust: Trust,
    /// What an earlier run saw, and the file that says so.
    pub pin: Option<(PathBuf, Pin)>,
}

/// Takes what [`Gather`] gives, and then judges it.
pub struct Verification {
    /// All that has been found so far.
    pub report: Report,
    expected: Expected,
    threads: Option<NonZeroUsize>,
    /// For each file that is a copy of a stream, the name that the user knows it by.
    stream_names: HashMap<PathBuf, Arc<Path>>,
    links: Vec<Link>,
    link_origins: Vec<(Arc<Path>, Origin)>,
    contents: Vec<(Arc<Path>, Content)>,
    /// The files that have been read, in order.
    files: Vec<(Arc<Path>, Holds)>,
}

/// What a file has been seen to hold, from the least telling on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Holds {
    #[default]
    Nothing,
    Records,
    Links,
}

/// What verification found, besides its report.
#[derive(Debug, Default)]
pub struct Summary {
    /// The last link.
    pub head: Option<Head>,
    /// How many links the chain has.
    pub entries: usize,
    /// For how many of them a content was checked.
    pub contents_checked: usize,
    /// How many of them were signed long after their entries were created.
    pub retroactive: usize,
    /// What a later run can be held to. None after any error or problem.
    pub pin: Option<Pin>,
}

impl Verification {
    /// A verification of the files of `listing`, which must be fit to be read twice.
    pub fn new(
        listing: &Listing,
        stream_names: HashMap<PathBuf, Arc<Path>>,
        expected: Expected,
        options: &Options,
        format: Format,
    ) -> Self {
        let mut listing = listing.clone();
        listing
            .unread
            .retain(|(file, _)| !stream_names.contains_key(file));
        Self {
            report: options.report(&listing, format),
            expected,
            threads: options.threads,
            stream_names,
            links: Vec::new(),
            link_origins: Vec::new(),
            contents: Vec::new(),
            files: Vec::new(),
        }
    }

    fn name_of(&self, file: &Arc<Path>) -> Arc<Path> {
        Arc::clone(self.stream_names.get(&**file).unwrap_or(file))
    }

    fn note(&mut self, file: &Arc<Path>, holds: Holds) {
        match self.files.last_mut() {
            Some((last, held)) if last == file => *held = holds.max(*held),
            _ => self.files.push((Arc::clone(file), holds)),
        }
    }
}

impl Sink<Gathered> for Verification {
    fn take(&mut self, file: &Arc<Path>, gathered: Gathered) {
        self.note(file, gathered.holds);
        self.report.take(&self.name_of(file), gathered.tally);
        for (link, origin) in gathered.links {
            self.links.push(link);
            self.link_origins.push((Arc::clone(file), origin));
        }
        let contents = gathered.contents.into_iter();
        self.contents
            .extend(contents.map(|content| (Arc::clone(file), content)));
    }

    fn fail(&mut self, mut problem: Problem) {
        if let Some(file) = &mut problem.file {
            self.note(file, Holds::Records);
            *file = self.name_of(file);
        }
        self.report.fail(problem);
    }
}

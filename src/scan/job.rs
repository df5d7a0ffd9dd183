//! The two halves of the work on an archive: one in parallel, and one in order.

use std::fmt::{self, Display};
use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::sync::Arc;

use crate::record::{Entry, Reading};

/// Something to do with every record of an archive, on any thread.
pub trait Job: Send + Sync + 'static {
    /// What it makes of some records that follow each other.
    type Output: Default + Send + 'static;

    /// Adds one record to the output.
    fn visit(&self, entry: &Entry, output: &mut Outbox<Self::Output>);

    /// How it wants conversations to be read.
    fn reading(&self) -> Reading<'_> {
        Reading::default()
    }

    /// Roughly how many bytes an output holds.
    fn weight(output: &Self::Output) -> usize;
}

/// Takes a job's outputs in file order. Every file gives at least one, even if it has no record.
pub trait Sink<Output>: Send {
    /// The threads pause once each has made about this many bytes that the sink could take. A sink
    /// that works on every byte sets it low, to get them while they are in the processor's cache.
    const LEAD_BYTES: usize = usize::MAX;

    /// Takes what the job made of the next stretch of `file`.
    fn take(&mut self, file: &Arc<Path>, output: Output);

    /// Notes that a file could not be read whole.
    fn fail(&mut self, problem: Problem);
}

/// Why a job could not be done whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The file at fault, if one is.
    pub file: Option<Arc<Path>>,
    /// The cause, for people.
    pub cause: String,
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{}: {}", file.display(), self.cause),
            None => f.write_str(&self.cause),
        }
    }
}

/// The output that a job is adding to.
pub struct Outbox<'s, T> {
    /// The file whose records it takes.
    pub file: &'s Path,
    output: T,
    send_if_full: &'s dyn Fn(&mut T),
}

impl<'s, T: Default> Outbox<'s, T> {
    pub(super) fn new(file: &'s Path, send_if_full: &'s dyn Fn(&mut T)) -> Self {
        let output = T::default();
        Self {
            file,
            output,
            send_if_full,
        }
    }

    /// An outbox that holds all that it is given, for work that needs no threads.
    pub fn holding() -> Self {
        Self::new(Path::new(""), &|_| {})
    }

    /// Sends the output on if it has grown large, and starts another. This happens after every
    /// record; a job calls it too if one record can give very much.
    pub fn send_if_full(&mut self) {
        (self.send_if_full)(&mut self.output);
    }

    /// What has not been sent on.
    pub fn into_inner(self) -> T {
        self.output
    }
}

impl<T> Deref for Outbox<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.output
    }
}

impl<T> DerefMut for Outbox<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.output
    }
}

//! Reading files on several threads, with results in file order and in bounded memory.
//!
//! Threads take turns to cut a block from a file, and work on their blocks at the same time.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, mem, thread};

use super::schedule::{Piece, Schedule, Task};
use super::{Job, Outbox, Portion, Problem, Sink};
use crate::allocator;
use crate::input::files::Listing;
use crate::input::frame::{BLOCK_BYTES, Block, Framer};
use crate::input::stream;
use crate::record::SHAPES;

const MAX_THREADS: usize = 256;

/// One value may be a list of millions of records, whose results must not pile up.
const MAX_PIECE_WEIGHT: usize = 256 << 10;

/// Outputs are freed in bursts of up to this size, and then made again.
const BURST_BYTES: usize = 8 << 20;

/// How many threads to use: those `chosen`, or else one for each core.
pub fn thread_count(chosen: Option<NonZeroUsize>) -> usize {
    let threads = chosen.or_else(|| thread::available_parallelism().ok());
    threads.map_or(1, NonZeroUsize::get).min(MAX_THREADS)
}

/// A job under way. Dropping it stops the threads.
pub struct Scan<J: Job> {
    shared: Arc<Shared<J>>,
}

struct Shared<J: Job> {
    job: J,
    folder: PathBuf,
    state: Mutex<State<J::Output>>,
    /// Wakes the threads.
    work: Condvar,
    /// Wakes the collector.
    results: Condvar,
}

struct State<T> {
    schedule: Schedule<T>,
    /// How many threads are waiting on `work`.
    waiting: usize,
    /// How many threads have not ended.
    running: usize,
    stopped: bool,
}

type Locked<'s, J> = MutexGuard<'s, State<<J as Job>::Output>>;

impl<J: Job> Scan<J> {
    /// Starts `job` on the listed files for a sink of type `S`, with `threads` threads or else one
    /// for each core.
    pub fn start<S: Sink<J::Output>>(
        job: J,
        listing: &Listing,
        threads: Option<NonZeroUsize>,
    ) -> io::Result<Self> {
        allocator::expect(BURST_BYTES);
        let threads = thread_count(threads);
        let state = State {
            schedule: Schedule::new(listing.files.clone(), threads, S::LEAD_BYTES),
            waiting: 0,
            running: threads,
            stopped: false,
        };
        let shared = Arc::new(Shared {
            job,
            folder: listing.folder.clone(),
            state: Mutex::new(state),
            work: Condvar::new(),
            results: Condvar::new(),
        });
        let scan = Self { shared };
        for _ in 0..threads {
            let shared = Arc::clone(&scan.shared);
            // Never joined: a thread may be stuck on a pipe, and must not hold up Ctrl-C.
            let started = thread::Builder::new().spawn(move || shared.work());
            started.map_err(|error| io::Error::other(format!("cannot start a thread: {error}")))?;
        }
        Ok(scan)
    }

    /// Gives `sink` the next outputs, after a short wait at most. Tells whether more will come.
    pub fn advance(&mut self, sink: &mut impl Sink<J::Output>) -> bool {
        const PATIENCE: Duration = Duration::from_millis(50);
        let shared = &*self.shared;
        let keep_waiting =
            |state: &mut State<_>| state.running > 0 && !state.schedule.is_pressing();
        let waited = shared
            .results
            .wait_timeout_while(shared.lock(), PATIENCE, keep_waiting);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner).0;
        let pieces = state.schedule.collect();
        let ended = state.running == 0;
        drop(state);
        shared.work.notify_all();
        for piece in pieces {
            sink.take(&piece.file, piece.output);
            for cause in piece.problems {
                let file = Some(Arc::clone(&piece.file));
                sink.fail(Problem { file, cause });
            }
        }
        !ended
    }

    /// How many bytes of the files, as they are stored, have been read.
    pub fn bytes_read(&self) -> u64 {
        self.shared.lock().schedule.bytes_read()
    }
}

impl<J: Job> Drop for Scan<J> {
    fn drop(&mut self) {
        self.shared.lock().stopped = true;
        self.shared.work.notify_all();
    }
}

impl<J: Job> Shared<J> {
    fn work(&self) {
        let (mut portion, reading) = (Portion::default(), self.job.reading());
        while let Some(mut task) = self.next_task() {
            let next = |block: &mut Block| cut_block(&self.folder, &mut task, block);
            let cut = guarded(|| portion.cut(reading, next, || self.lock().stopped));
            let more = task.framer.take().filter(|_| matches!(cut, Ok(true)));
            self.hand_back(&task, more);
            let send_if_full = |output: &mut _| self.send_if_full(&task, output);
            let mut output = Outbox::new(&task.path, &send_if_full);
            let visited = guarded(|| {
                portion.visit(reading, |entry| {
                    self.job.visit(entry, &mut output);
                    output.send_if_full();
                });
                Ok(())
            });
            let mut problems = portion.take_problems();
            problems.extend(visited.and(cut).err().map(|error| error.to_string()));
            let mut state = self.deliver(&task, output.into_inner(), problems);
            state.schedule.finish(&task);
        }
        self.lock().running -= 1;
        self.results.notify_one();
    }

    fn next_task(&self) -> Option<Task> {
        let mut state = self.lock();
        while !state.stopped && state.schedule.has_work() {
            if let Some(task) = state.schedule.claim() {
                return Some(task);
            }
            state = self.wait(state);
        }
        None
    }

    fn hand_back(&self, task: &Task, framer: Option<Framer>) {
        let mut state = self.lock();
        state.schedule.hand_back(task, framer);
        if state.waiting > 0 {
            self.work.notify_all();
        }
    }

    fn send_if_full(&self, task: &Task, output: &mut J::Output) {
        if J::weight(output) > MAX_PIECE_WEIGHT {
            let mut state = self.deliver(task, mem::take(output), Vec::new());
            while !state.stopped && state.schedule.is_backed_up(task) {
                state = self.wait(state);
            }
        }
    }

    fn deliver(&self, task: &Task, output: J::Output, problems: Vec<String>) -> Locked<'_, J> {
        let (file, weight) = (Arc::clone(&task.path), J::weight(&output));
        let piece = Piece {
            file,
            output,
            problems,
        };
        let mut state = self.lock();
        if !state.stopped {
            state.schedule.deliver(task, piece, weight);
        }
        if state.schedule.is_pressing() {
            self.results.notify_one();
        }
        state
    }

    fn lock(&self) -> Locked<'_, J> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait<'s>(&self, mut state: Locked<'s, J>) -> Locked<'s, J> {
        state.waiting += 1;
        let mut state = self
            .work
            .wait(state)
            .unwrap_or_else(PoisonError::into_inner);
        state.waiting -= 1;
        state
    }
}

fn cut_block(folder: &Path, task: &mut Task, block: &mut Block) -> io::Result<bool> {
    let framer = match &mut task.framer {
        Some(framer) => framer,
        unopened => {
            let stream = stream::open(folder, &task.path, task.meter.clone())?;
            unopened.insert(Framer::new(stream, task.meter.clone(), SHAPES, BLOCK_BYTES))
        }
    };
    framer.next(block)
}

/// A panic would leave the collector waiting for ever, so it is reported as the file's failure.
fn guarded<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let bug = |_| Err(io::Error::other("reading stopped on a bug in onrecord"));
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(bug)
}

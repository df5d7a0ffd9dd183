//! Reading files on several threads, with results in file order and in bounded memory.
//!
//! Threads take turns to cut a block from a file, and work on their blocks at the same time.
//! A thread that finds every open file busy opens the next, so that compressed and small files
//! are read in parallel too.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, thread};

use super::frame::{BLOCK_BYTES, Block, Framer};
use super::record::Entry;
use super::stream::{self, Meter};

/// Threads stop running ahead when this many bytes of results wait to be collected.
const MOST_HELD: usize = 4 << 20;
const PIECE_OVERHEAD: usize = 512;
const MOST_THREADS: usize = 256;

/// Something to do with every record of an archive.
pub trait Job: Send + Sync + 'static {
    /// What it makes of one block's records.
    type Output: Default + Send + 'static;

    /// Adds one record to the output.
    fn visit(&self, entry: Entry, output: &mut Self::Output);

    /// Roughly how many bytes an output holds.
    fn weight(output: &Self::Output) -> usize;
}

/// A job's output for one block.
pub struct Piece<T> {
    /// The block's file.
    pub file: Arc<Path>,
    /// What the job made of it.
    pub output: T,
    /// Why the file could not be read past it.
    failure: Option<io::Error>,
}

/// A job under way. Dropping it stops the threads.
pub struct Scan<J: Job> {
    shared: Arc<Shared<J>>,
    /// Why the files collected so far could not be read whole.
    pub problems: Vec<String>,
}

struct Shared<J: Job> {
    job: J,
    threads: usize,
    state: Mutex<State<J::Output>>,
    /// Wakes the threads.
    work: Condvar,
    /// Wakes the collector.
    results: Condvar,
}

struct State<T> {
    unopened: std::vec::IntoIter<PathBuf>,
    /// The files with results still to collect, oldest first.
    open: Numbered<OpenFile<T>>,
    /// The framers that no thread is using, each with its file's number.
    idle: Vec<(usize, Framer)>,
    /// How many files have blocks still to cut, those unopened aside.
    unfinished: usize,
    /// How many threads are waiting on `work`.
    waiting: usize,
    /// How many threads have not ended.
    running: usize,
    held: usize,
    collected_bytes: u64,
    stopped: bool,
}

struct OpenFile<T> {
    path: Arc<Path>,
    meter: Meter,
    /// None while a thread works on the block.
    pieces: Numbered<Option<Piece<T>>>,
    finished: bool,
}

/// A queue whose items keep their numbers as earlier ones leave.
struct Numbered<T> {
    first: usize,
    items: VecDeque<T>,
}

impl<T> Numbered<T> {
    fn new() -> Self {
        let items = VecDeque::new();
        Self { first: 0, items }
    }

    fn push(&mut self, item: T) -> usize {
        self.items.push_back(item);
        self.first + self.items.len() - 1
    }

    fn get(&mut self, number: usize) -> &mut T {
        &mut self.items[number - self.first]
    }

    fn pop_if(&mut self, ready: impl FnOnce(&T) -> bool) -> Option<T> {
        self.items.front().filter(|&item| ready(item))?;
        self.first += 1;
        self.items.pop_front()
    }
}

/// One block to cut and work on.
struct Task {
    file: usize,
    piece: usize,
    path: Arc<Path>,
    meter: Meter,
    framer: Option<Framer>,
}

impl<J: Job> Scan<J> {
    /// Starts `job` on `files`, with `threads` threads or else one for each core.
    pub fn start(job: J, files: Vec<PathBuf>, threads: Option<NonZeroUsize>) -> io::Result<Self> {
        let threads = threads.or(thread::available_parallelism().ok());
        let threads = threads.map_or(1, NonZeroUsize::get).min(MOST_THREADS);
        let state = State {
            unopened: files.into_iter(),
            open: Numbered::new(),
            idle: Vec::new(),
            unfinished: 0,
            waiting: 0,
            running: threads,
            held: 0,
            collected_bytes: 0,
            stopped: false,
        };
        let shared = Arc::new(Shared {
            job,
            threads,
            state: Mutex::new(state),
            work: Condvar::new(),
            results: Condvar::new(),
        });
        let scan = Self {
            shared,
            problems: Vec::new(),
        };
        for _ in 0..threads {
            let shared = Arc::clone(&scan.shared);
            // Never joined: a thread may be stuck on a pipe, and must not hold up Ctrl-C.
            thread::Builder::new().spawn(move || shared.work())?;
        }
        Ok(scan)
    }

    /// The next pieces in order, after a short wait at most. None when all have been given.
    pub fn collect(&mut self) -> Option<Vec<Piece<J::Output>>> {
        const PATIENCE: Duration = Duration::from_millis(50);
        let shared = &*self.shared;
        let keep_waiting = |state: &mut State<_>| state.running > 0 && !state.is_pressing();
        let waited = shared
            .results
            .wait_timeout_while(shared.lock(), PATIENCE, keep_waiting);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner).0;
        let pieces = state.take_ready(J::weight);
        let ended = state.running == 0;
        drop(state);
        shared.work.notify_all();
        for piece in &pieces {
            let failure = piece.failure.iter();
            self.problems
                .extend(failure.map(|error| format!("{}: {error}", piece.file.display())));
        }
        (!ended || !pieces.is_empty()).then_some(pieces)
    }

    /// How many bytes of the files, as they are stored, have been read.
    pub fn bytes_read(&self) -> u64 {
        let state = self.shared.lock();
        let open: u64 = state.open.items.iter().map(|file| file.meter.get()).sum();
        state.collected_bytes + open
    }
}

impl<J: Job> Drop for Scan<J> {
    fn drop(&mut self) {
        self.shared.lock().stopped = true;
        self.shared.work.notify_all();
    }
}

impl<J: Job> Shared<J> {
    fn lock(&self) -> MutexGuard<'_, State<J::Output>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work(&self) {
        let mut block = Block::default();
        while let Some(mut task) = self.next_task() {
            let cut = guarded(|| cut_block(&mut task, &mut block));
            let more = task.framer.take().filter(|_| matches!(cut, Ok(true)));
            self.hand_back(task.file, more);
            let mut output = J::Output::default();
            let visited = guarded(|| {
                block.visit(&mut |entry| self.job.visit(entry, &mut output));
                Ok(())
            });
            let piece = Piece {
                file: task.path,
                output,
                failure: visited.and(cut).err(),
            };
            let mut state = self.lock();
            state.held += PIECE_OVERHEAD + J::weight(&piece.output);
            *state.open.get(task.file).pieces.get(task.piece) = Some(piece);
            if state.is_pressing() {
                self.results.notify_one();
            }
        }
        self.lock().running -= 1;
        self.results.notify_one();
    }

    fn next_task(&self) -> Option<Task> {
        let mut state = self.lock();
        while !state.stopped && state.unfinished + state.unopened.len() > 0 {
            if let Some(task) = state.claim(self.threads) {
                return Some(task);
            }
            state.waiting += 1;
            state = self
                .work
                .wait(state)
                .unwrap_or_else(PoisonError::into_inner);
            state.waiting -= 1;
        }
        None
    }

    /// Lets another thread cut the file's next block, if it has one.
    fn hand_back(&self, file: usize, framer: Option<Framer>) {
        let mut state = self.lock();
        match framer {
            Some(framer) => state.idle.push((file, framer)),
            None => {
                state.open.get(file).finished = true;
                state.unfinished -= 1;
            }
        }
        if state.waiting > 0 {
            self.work.notify_all();
        }
    }
}

impl<T> State<T> {
    /// Whether there is much to collect, and the collector can get at it.
    fn is_pressing(&self) -> bool {
        let next = self
            .open
            .items
            .front()
            .and_then(|file| file.pieces.items.front());
        self.held >= MOST_HELD / 2 && next.is_some_and(Option::is_some)
    }

    /// Takes the oldest work that there is room for.
    fn claim(&mut self, threads: usize) -> Option<Task> {
        let has_room = self.held < MOST_HELD;
        let oldest = (0..self.idle.len()).min_by_key(|&index| self.idle[index].0);
        let (file, framer) = match oldest {
            // The oldest file always goes on, or nothing could ever be collected.
            Some(index)
                if has_room
                    || (self.idle[index].0 == self.open.first
                        && self.open.items[0].pieces.items.len() <= threads) =>
            {
                let (file, framer) = self.idle.swap_remove(index);
                (file, Some(framer))
            }
            None if has_room => {
                let file = OpenFile {
                    path: self.unopened.next()?.into(),
                    meter: Meter::default(),
                    pieces: Numbered::new(),
                    finished: false,
                };
                self.unfinished += 1;
                (self.open.push(file), None)
            }
            _ => return None,
        };
        let open = self.open.get(file);
        Some(Task {
            file,
            piece: open.pieces.push(None),
            path: Arc::clone(&open.path),
            meter: open.meter.clone(),
            framer,
        })
    }

    fn take_ready(&mut self, weight: impl Fn(&T) -> usize) -> Vec<Piece<T>> {
        let mut ready = Vec::new();
        while let Some(file) = self.open.items.front_mut() {
            while let Some(piece) = file.pieces.pop_if(Option::is_some).flatten() {
                self.held -= PIECE_OVERHEAD + weight(&piece.output);
                ready.push(piece);
            }
            match self
                .open
                .pop_if(|file| file.finished && file.pieces.items.is_empty())
            {
                Some(file) => self.collected_bytes += file.meter.get(),
                None => break,
            }
        }
        ready
    }
}

fn cut_block(task: &mut Task, block: &mut Block) -> io::Result<bool> {
    let framer = match &mut task.framer {
        Some(framer) => framer,
        unopened => {
            let stream = stream::open(&task.path, task.meter.clone())?;
            unopened.insert(Framer::new(stream, task.meter.clone(), BLOCK_BYTES))
        }
    };
    framer.next(block)
}

/// A panic would leave the collector waiting for ever, so it is reported as the file's failure.
fn guarded<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let bug = |_| Err(io::Error::other("reading stopped on a bug in onrecord"));
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(bug)
}

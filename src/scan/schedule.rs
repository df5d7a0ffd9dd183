//! Which block to work on next, and the results that wait for their turn. No threads are here.
//!
//! The oldest file comes first. When every open file is being cut, the next is opened, so that
//! compressed and small files are read in parallel too.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::input::frame::Framer;
use crate::input::stream::Meter;

/// Work stops running ahead when this many bytes of results wait to be collected.
const MAX_HELD: usize = 2 << 20;
const PIECE_OVERHEAD: usize = 512;

/// A job's output for a stretch of a file.
pub(super) struct Piece<T> {
    /// The file.
    pub file: Arc<Path>,
    /// What the job made of it.
    pub output: T,
    /// Why not all of the stretch, or nothing past it, could be read.
    pub problems: Vec<String>,
}

/// One block to cut and work on.
pub(super) struct Task {
    file: usize,
    block: usize,
    pub path: Arc<Path>,
    pub meter: Meter,
    /// None until the file is opened.
    pub framer: Option<Framer>,
}

pub(super) struct Schedule<T> {
    threads: usize,
    /// What takes the place of [`MAX_HELD`] whenever the collector has something to take.
    lead: usize,
    unopened: std::vec::IntoIter<PathBuf>,
    /// The files with results still to collect, oldest first.
    open: Numbered<OpenFile<T>>,
    /// The framers that no task has, each with its file's number.
    idle: Vec<(usize, Framer)>,
    /// How many files have blocks still to cut, those unopened aside.
    unfinished: usize,
    held: usize,
    collected_bytes: u64,
}

struct OpenFile<T> {
    path: Arc<Path>,
    meter: Meter,
    blocks: Numbered<Results<T>>,
    finished: bool,
}

/// What a block has given and is not yet collected, and its weight.
struct Results<T> {
    pieces: Vec<Piece<T>>,
    weight: usize,
    finished: bool,
}

impl<T> Schedule<T> {
    pub fn new(files: Vec<PathBuf>, threads: usize, lead_of_each: usize) -> Self {
        Self {
            threads,
            lead: lead_of_each.saturating_mul(threads).min(MAX_HELD),
            unopened: files.into_iter(),
            open: Numbered::new(),
            idle: Vec::new(),
            unfinished: 0,
            held: 0,
            collected_bytes: 0,
        }
    }

    /// Whether any block is still to cut.
    pub fn has_work(&self) -> bool {
        self.unfinished + self.unopened.len() > 0
    }

    /// Takes the oldest work that there is room for.
    pub fn claim(&mut self) -> Option<Task> {
        let oldest = (0..self.idle.len()).min_by_key(|&index| self.idle[index].0);
        let (file, framer) = match oldest {
            Some(index) if self.has_room() || self.holds_up_all(self.idle[index].0) => {
                let (file, framer) = self.idle.swap_remove(index);
                (file, Some(framer))
            }
            None if self.has_room() => (self.open_next()?, None),
            _ => return None,
        };
        let open = self.open.get(file);
        let results = Results {
            pieces: Vec::new(),
            weight: 0,
            finished: false,
        };
        Some(Task {
            file,
            block: open.blocks.push(results),
            path: Arc::clone(&open.path),
            meter: open.meter.clone(),
            framer,
        })
    }

    /// Lets another task cut the file's next block, if there is a `framer` for one.
    pub fn hand_back(&mut self, task: &Task, framer: Option<Framer>) {
        match framer {
            Some(framer) => self.idle.push((task.file, framer)),
            None => {
                self.open.get(task.file).finished = true;
                self.unfinished -= 1;
            }
        }
    }

    /// Holds a piece whose output has about `weight` bytes.
    pub fn deliver(&mut self, task: &Task, piece: Piece<T>, weight: usize) {
        self.held += PIECE_OVERHEAD + weight;
        let results = self.results_of(task);
        results.weight += PIECE_OVERHEAD + weight;
        results.pieces.push(piece);
    }

    /// Notes that `task` will deliver no more.
    pub fn finish(&mut self, task: &Task) {
        self.results_of(task).finished = true;
    }

    /// Whether `task` should let its pieces be collected before it makes another.
    pub fn is_backed_up(&mut self, task: &Task) -> bool {
        !self.has_room() && !self.results_of(task).pieces.is_empty()
    }

    /// Whether there is much to collect, and the collector can get at it.
    pub fn is_pressing(&self) -> bool {
        self.held >= self.lead / 2 && self.can_collect()
    }

    /// The pieces whose turn has come.
    pub fn collect(&mut self) -> Vec<Piece<T>> {
        let mut ready = Vec::new();
        while let Some(file) = self.open.items.front_mut() {
            while let Some(block) = file.blocks.items.front_mut() {
                ready.append(&mut block.pieces);
                self.held -= std::mem::take(&mut block.weight);
                if !block.finished {
                    return ready;
                }
                file.blocks.pop();
            }
            if !file.finished {
                break;
            }
            self.collected_bytes += file.meter.get();
            self.open.pop();
        }
        ready
    }

    /// How many bytes of the files, as they are stored, have been read.
    pub fn bytes_read(&self) -> u64 {
        let open: u64 = self.open.items.iter().map(|file| file.meter.get()).sum();
        self.collected_bytes + open
    }

    fn has_room(&self) -> bool {
        self.held < self.lead || (self.held < MAX_HELD && !self.can_collect())
    }

    fn can_collect(&self) -> bool {
        let oldest = self.open.items.front();
        let next = oldest.and_then(|file| file.blocks.items.front());
        next.is_some_and(|block| !block.pieces.is_empty())
    }

    /// The oldest file goes on even without room, or nothing could ever be collected.
    fn holds_up_all(&self, file: usize) -> bool {
        file == self.open.first && self.open.items[0].blocks.items.len() <= self.threads
    }

    fn open_next(&mut self) -> Option<usize> {
        let file = OpenFile {
            path: self.unopened.next()?.into(),
            meter: Meter::default(),
            blocks: Numbered::new(),
            finished: false,
        };
        self.unfinished += 1;
        Some(self.open.push(file))
    }

    fn results_of(&mut self, task: &Task) -> &mut Results<T> {
        self.open.get(task.file).blocks.get(task.block)
    }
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

    fn pop(&mut self) {
        self.first += 1;
        self.items.pop_front();
    }
}

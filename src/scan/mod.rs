//! Running a job over the records of many files, on several threads.

mod schedule;
mod threads;

pub use schedule::Piece;
pub use threads::{Job, Scan};

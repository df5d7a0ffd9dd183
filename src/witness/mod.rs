//! Testimony before Agora's Council: its text, its JSON, and the checks on both.

pub mod batch;
pub mod chars;
pub mod check;
pub mod dm;
pub mod ids;
pub mod index;
mod lines;
pub mod model;
pub mod units;

//! What validation found, added up and written out.

mod finding;
mod json;
mod totals;

pub use finding::{Finding, FindingMaker};
pub use json::JsonReport;
pub use totals::{Counts, Format, Report, Tally};

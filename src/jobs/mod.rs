//! What can be done with every record of an archive.

pub mod extract;
pub mod usage;
pub mod validate;

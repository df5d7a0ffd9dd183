//! Typed, borrowing access to JSON, on top of the `jiter` parser and writer.

mod reader;
mod text;
mod writer;

pub use reader::{Kind, MAX_DEPTH, Reader, read, utf8};
pub use text::Text;
pub use writer::{Layout, Writer, write, write_then};

//! The one rule for whether a tool, or one operation of it, failed.

use crate::diagnostic::Result;
use crate::json::Cursor;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Status {
    #[default]
    Absent,
    Succeeded,
    Partial,
    Failed,
    /// A belief that has too little behind it.
    Insufficient,
    /// Any other, such as `ok`. It is no failure, but no KIP response has it.
    Unknown,
}

/// What the members of an object say of how its operation went.
#[derive(Default)]
pub(super) struct Outcome {
    pub status: Status,
    has_error: bool,
}

impl Outcome {
    /// Reads the member under `key`, if it says anything of that.
    #[inline]
    pub fn read(&mut self, value: &mut impl Cursor, key: &str) -> Result<bool> {
        match key {
            "error" => self.has_error |= value.optional(Cursor::skip)?.is_some(),
            "isError" | "is_error" => self.has_error |= value.flag()? == Some(true),
            "status" => {
                let status = value.with_str(|status| match status {
                    "succeeded" => Status::Succeeded,
                    "partial" => Status::Partial,
                    "failed" | "skipped" | "rolled_back" | "error" => Status::Failed,
                    "insufficient" => Status::Insufficient,
                    _ => Status::Unknown,
                })?;
                self.status = status.unwrap_or(Status::Unknown);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Only a wrapper fails by its status. A row's may be that of the task which it describes.
    #[inline]
    pub fn has_failed(&self, is_wrapper: bool) -> bool {
        self.has_error || (is_wrapper && self.status == Status::Failed)
    }
}

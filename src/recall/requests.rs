//! JSON-RPC requests other than `tools/call`. An MCP client and its server each number their own
//! requests, so one of these may have the id of an open call.

use std::borrow::Cow;

use foldhash::HashMap;

use super::source::Source;
use crate::diagnostic::Result;
use crate::json::Kind;

/// For the id of each such request that is open, whether it is newer than every call with that id.
#[derive(Default)]
pub(super) struct OtherRequests<'a>(HashMap<Cow<'a, str>, bool>);

impl<'a> OtherRequests<'a> {
    pub(super) fn add(&mut self, id: Cow<'a, str>) {
        self.0.insert(id, true);
    }

    pub(super) fn note_call(&mut self, id: &str) {
        if let Some(is_newest) = self.0.get_mut(id) {
            *is_newest = false;
        }
    }

    /// Closes the request that a response answers, if it answers one of these. A `result` tells by
    /// its shape. An error has none, and goes to the newest request.
    pub(super) fn take_response<S: Source<'a>>(
        &mut self,
        id: &str,
        result: Option<&S::Kept>,
    ) -> Result<bool> {
        let taken = match (self.0.get(id), result) {
            (None, _) => false,
            (Some(_), Some(result)) => !is_tool_result(&mut S::open(result))?,
            (Some(is_newest), None) => *is_newest,
        };
        Ok(taken && self.0.remove(id).is_some())
    }
}

/// The result of sampling has `content` too, but with a `role`.
fn is_tool_result<'a, S: Source<'a>>(result: &mut S) -> Result<bool> {
    let (mut has_content, mut has_role) = (false, false);
    if result.kind()? == Kind::Object {
        result.object(|value, key| {
            has_role |= key == "role";
            has_content |= matches!(key, "structuredContent" | "structured_content")
                || key == "content" && value.kind()? == Kind::Array;
            value.skip()
        })?;
    }
    Ok(has_content && !has_role)
}

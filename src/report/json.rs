//! The findings of `--format json`, written as they come.

use std::path::Path;

use super::Finding;
use crate::json::{self, Layout};

/// The items of the report's array of findings, one a line.
#[derive(Debug, Default)]
pub struct JsonReport {
    /// What has been written since this was last taken.
    pub text: String,
    has_findings: bool,
}

impl JsonReport {
    /// Writes the next finding.
    pub fn add(&mut self, file: &Path, finding: &Finding) {
        let is_first = !std::mem::replace(&mut self.has_findings, true);
        self.text += if is_first { "\n" } else { ",\n" };
        let Finding {
            position, fault, ..
        } = finding;
        let members = |out: &mut json::Writer| {
            out.key("file").string(&file.to_string_lossy());
            out.key("line").unsigned(position.line);
            if let Some(column) = position.telling_column() {
                out.key("column").unsigned(column);
            }
            if let Some(id) = &finding.id {
                out.key("id").string(id);
            }
            out.key("fault_line").unsigned(finding.fault_line);
            out.key("path").string(&fault.path);
            out.key("code").string(fault.code.name());
            out.key("severity").string(fault.code.severity().name());
            out.key("message").string(&fault.message);
        };
        let append = |json: &str, ()| self.text += json;
        json::write_then(
            Layout::Ascii,
            Finding::WEIGHT,
            |out| out.object(members),
            append,
        );
    }
}

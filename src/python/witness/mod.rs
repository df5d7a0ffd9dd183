//! `onrecord._core.witness`.

mod batch;
mod convert;
mod dataclass;
mod decision;
mod dm;
mod json_schema;
mod models;
mod questions;
mod records;

use pyo3::prelude::*;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    macro_rules! add {
        ($($function:path),* $(,)?) => { $(module.add_function(wrap_pyfunction!($function, module)?)?;)* };
    }
    add!(
        json_schema::json_schema,
        questions::outline,
        records::attachment_index,
        questions::decision_questions,
        records::encode_request,
        records::format_time,
        records::is_marker,
        records::load,
        records::parse_time,
        records::parse_uuid,
        records::save,
        records::testimony_attachment_name,
        questions::testimony_questions,
        records::witness_id,
        batch::escape,
        batch::normalize_line_breaks,
        batch::parse,
        batch::render,
        batch::unescape,
        dm::join_dms,
        dm::part_label,
        dm::split_for_dms,
    );
    Ok(())
}

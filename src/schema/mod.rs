//! How a typed value is loaded from JSON and saved again.

mod field;
pub(crate) mod object;
mod scalar;

pub use field::{Field, List, Load, OptionalList, Save, is_marker};
pub use object::{Extra, Object};
pub use scalar::{Defaulted, Raw, Timestamp, Unescaped, not_in_range, parse_uuid};

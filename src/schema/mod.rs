//! How a typed value is loaded from JSON and saved again.

pub(crate) mod choice;
pub mod describe;
mod field;
mod marker;
pub(crate) mod object;
mod scalar;

pub use choice::{Flag, Nullable, TextOr, Word};
pub use field::{Field, Gap, List, Load, OptionalList, Redactions, Save, load_in_place};
pub use marker::{Marker, is_marker};
pub use object::{Declared, Extra, ExtraParts, Object};
pub use scalar::{Defaulted, LazyText, Raw, Timestamp, Unescaped, not_in_range, parse_uuid};

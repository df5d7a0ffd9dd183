//! The JSON of witnesses, testimonies and decisions. Loading and checking use these same types.

mod conversation;
mod decision;
mod field;
mod object;
mod scalar;
mod source;
mod testimony;

pub use conversation::{Conversation, Role, Turn};
pub use decision::{Asked, Attachment, CouncilRound, Decision, WitnessQuestion};
pub use field::{Field, List, Load, OptionalList, Save, is_marker};
pub use object::{Extra, Object};
pub use scalar::{Defaulted, Raw, Timestamp, Unescaped, not_in_range, parse_uuid};
pub use source::{Source, SourceSlot, Witness};
pub use testimony::{
    API_REFUSAL, AgoraAnswer, AgoraExchange, BatchedQuestion, Testimony, TestimonyRecord,
    Unanswered, Unheard, WitnessBatch,
};

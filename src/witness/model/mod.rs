//! The JSON of witnesses, testimonies and decisions. Loading and checking use these same types.

mod conversation;
mod decision;
mod source;
mod testimony;

pub use conversation::{Conversation, Role, Turn};
pub use decision::{Asked, Attachment, CouncilRound, Decision, WitnessQuestion};
pub use source::{Source, SourceSlot, Witness};
pub use testimony::{
    API_REFUSAL, AgoraAnswer, AgoraExchange, BatchedQuestion, Testimony, TestimonyRecord,
    Unanswered, Unheard, WitnessBatch,
};

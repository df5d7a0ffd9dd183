//! The JSON of witnesses, testimonies and decisions. Loading and checking use these same types.

mod conversation;
mod decision;
mod source;
mod testimony;
mod unheard;

pub use conversation::{Conversation, Role, Turn};
pub use decision::{Asked, Attachment, CouncilRound, Decision, Omissions, WitnessQuestion};
pub use source::{Source, SourceSlot, Witness};
pub use testimony::{
    AgoraAnswer, AgoraExchange, BatchedQuestion, Testimony, TestimonyRecord, Unanswered,
    WitnessBatch,
};
pub use unheard::Unheard;

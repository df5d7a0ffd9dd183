"""Testimony before Agora's Council: batches, records and live examination."""

from onrecord._core.witness import (
    escape,
    join_dms,
    normalize_line_breaks,
    part_label,
    split_for_dms,
    testimony_attachment_name,
    unescape,
)
from onrecord.errors import BatchError, RecordError
from onrecord.witness._model import Redacted
from onrecord.witness.batch import BatchedQuestion, CouncilSeat, WitnessBatch
from onrecord.witness.conversation import Conversation
from onrecord.witness.decision import Attachment, CouncilRound, Decision, WitnessQuestion
from onrecord.witness.sources import (
    AgoraSource,
    AnthropicSource,
    Witness,
    WitnessSource,
    load_witnesses,
)
from onrecord.witness.testimony import (
    AgoraAnswer,
    AgoraExchange,
    Asked,
    ResolvedQuestion,
    Testimony,
    TestimonyRecord,
    Unanswered,
    Unheard,
)
from onrecord.witness.timestamp import Timestamp

__all__ = [
    "AgoraAnswer",
    "AgoraExchange",
    "AgoraSource",
    "AnthropicSource",
    "Asked",
    "Attachment",
    "BatchError",
    "BatchedQuestion",
    "Conversation",
    "CouncilRound",
    "CouncilSeat",
    "Decision",
    "RecordError",
    "Redacted",
    "ResolvedQuestion",
    "Testimony",
    "TestimonyRecord",
    "Timestamp",
    "Unanswered",
    "Unheard",
    "Witness",
    "WitnessBatch",
    "WitnessQuestion",
    "WitnessSource",
    "escape",
    "join_dms",
    "load_witnesses",
    "normalize_line_breaks",
    "part_label",
    "split_for_dms",
    "testimony_attachment_name",
    "unescape",
]

"""Testimony before Agora's Council: batches, records and live examination."""

from importlib import import_module
from typing import TYPE_CHECKING

from onrecord._core.witness import (
    escape,
    join_dms,
    normalize_line_breaks,
    part_label,
    split_for_dms,
    testimony_attachment_name,
    unescape,
)
from onrecord._errors import BatchError, RecordError
from onrecord.witness._batch import BatchedQuestion, CouncilSeat, WitnessBatch
from onrecord.witness._conversation import Conversation
from onrecord.witness._decision import Attachment, CouncilRound, Decision, WitnessQuestion
from onrecord.witness._model import Redacted
from onrecord.witness._sources import (
    AgoraSource,
    AnthropicSource,
    Witness,
    WitnessSource,
    load_witnesses,
)
from onrecord.witness._testimony import (
    AgoraAnswer,
    AgoraExchange,
    Asked,
    ResolvedQuestion,
    Testimony,
    TestimonyRecord,
    Unanswered,
    Unheard,
)
from onrecord.witness._timestamp import Timestamp

if TYPE_CHECKING:
    from onrecord.witness.examination import (
        AgoraAccount,
        AgoraDriver,
        Driver,
        Examination,
        Hearing,
        HearingStatus,
        InboxMessage,
        MessagesDriver,
        Question,
        load_questions,
    )
else:

    def __getattr__(name: str) -> object:
        # Imported on first use, so that reading a record does not pay for asyncio.
        if name in __all__:
            return getattr(import_module(f"{__name__}.examination"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "AgoraAccount",
    "AgoraAnswer",
    "AgoraDriver",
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
    "Driver",
    "Examination",
    "Hearing",
    "HearingStatus",
    "InboxMessage",
    "MessagesDriver",
    "Question",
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
    "load_questions",
    "load_witnesses",
    "normalize_line_breaks",
    "part_label",
    "split_for_dms",
    "testimony_attachment_name",
    "unescape",
]

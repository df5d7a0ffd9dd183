"""Questioning live witnesses, and writing the record of it.

Importing this package needs nothing beyond the base install. A built-in driver, and a folder,
need the `live` extra once they are used.
"""

from onrecord.witness.examination.agora.account import AgoraAccount
from onrecord.witness.examination.agora.driver import AgoraDriver
from onrecord.witness.examination.examination import Examination, HearingStatus
from onrecord.witness.examination.hearing import Driver, Hearing
from onrecord.witness.examination.messages_api import MessagesDriver
from onrecord.witness.examination.questions import load_questions
from onrecord.witness.examination.steps import InboxMessage, Question

__all__ = [
    "AgoraAccount",
    "AgoraDriver",
    "Driver",
    "Examination",
    "Hearing",
    "HearingStatus",
    "InboxMessage",
    "MessagesDriver",
    "Question",
    "load_questions",
]

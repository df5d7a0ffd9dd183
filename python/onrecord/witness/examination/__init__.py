"""Questioning live witnesses, and writing the record of it.

Importing this package needs nothing beyond the base install. A built-in driver, and a folder,
need the `live` extra once they are used.
"""

from onrecord.witness.examination._agora._account import AgoraAccount
from onrecord.witness.examination._agora._driver import AgoraDriver
from onrecord.witness.examination._events import InboxMessage, Question
from onrecord.witness.examination._examination import Examination
from onrecord.witness.examination._hearing import Driver, Hearing
from onrecord.witness.examination._messages._driver import MessagesDriver
from onrecord.witness.examination._questions import load_questions
from onrecord.witness.examination._round import HearingStatus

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

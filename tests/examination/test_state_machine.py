"""Asks, answers, failures and restarts in any order, against a plain list of what was asked."""

import asyncio
from contextlib import nullcontext
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from uuid import uuid4

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import onrecord
from onrecord import ExaminationError
from onrecord.witness import CouncilSeat, Unheard, normalize_line_breaks
from onrecord.witness.examination import Examination, InboxMessage
from onrecord.witness.examination._events import now
from reference.stand_ins.witnesses import agent, model

WITNESSES = [model("m1", None), model("m2", None), agent("a1"), agent("a2")]
IDS = [witness.id for witness in WITNESSES]
REASONS = ["refusal", "api_refusal", "max_tokens", "busy", "timed_out"]

pieces = ["Why?", "é", " ", "\n", "\r", "\f", "\u2028", "### Lawyer", "> 9. x", "1\\.", '"']
texts = st.lists(st.sampled_from(pieces), min_size=1, max_size=5).map("".join)
plans = st.tuples(
    st.sampled_from(["answer"] * 5 + REASONS + ["no key"]),
    st.sampled_from(["sent", "sent", "addressed", "nothing"]),
)


@dataclass
class Expected:
    round: int
    seat: CouncilSeat
    witness: str
    text: str
    outcome: str | Unheard | None = None


class Examining(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.asked = []
        self.begun = set()
        self.withdrawn = set()
        self.sent = {}
        self.said = set()
        self.folder = TemporaryDirectory()
        self.exam = self.open()

    def open(self):
        return Examination(WITNESSES, self.folder.name, drivers=dict.fromkeys(IDS, self))

    def teardown(self):
        self.exam.close()
        self.folder.cleanup()

    @property
    def latest(self):
        return max((round for round, _ in self.begun), default=1)

    @property
    def queued(self):
        return [question for question in self.asked if question.outcome is None]

    @initialize()
    def ask_everyone(self):
        for witness in IDS:
            self.ask(1, CouncilSeat.LAWYER, witness, "Who are you?")

    @rule(
        ahead=st.sampled_from([1, 1, 1, 2, 0, -1]),
        seat=st.sampled_from(CouncilSeat),
        witness=st.sampled_from(IDS),
        text=texts,
    )
    def ask(self, ahead, seat, witness, text):
        round = self.latest + ahead
        still_open = (round, witness) not in self.begun and any(
            question.round == round for question in self.queued
        )
        in_order = not self.begun or ahead > 0 or (ahead == 0 and still_open)
        if text.strip() and witness not in self.withdrawn and in_order:
            self.asked.append(Expected(round, seat, witness, normalize_line_breaks(text)))
            assert self.exam.ask(round, seat, witness, text) == len(self.asked)
        else:
            with pytest.raises(ExaminationError):
                self.exam.ask(round, seat, witness, text)

    @rule(plans=st.fixed_dictionaries(dict.fromkeys(IDS, plans)))
    def hear_next_round(self, plans):
        self.plans = plans
        round = min((question.round for question in self.queued), default=self.latest)
        due = {question.witness for question in self.queued if question.round == round}
        for witness in due & self.withdrawn:
            self.settle(round, witness, Unheard("withdrawn"))
        fails = any(plans[witness][0] == "no key" for witness in due - self.withdrawn)
        with pytest.raises(ExaminationError) if fails else nullcontext():
            asyncio.run(self.exam.hear(round))

    async def hear(self, hearing):
        round, witness, post = hearing.batch.round, hearing.witness.id, hearing.post
        ending, how_far = self.plans[witness]
        assert witness not in self.withdrawn
        if post and (ending == "answer" or how_far != "nothing"):
            self.begun.add((round, witness))
            for id, _ in post.unsent():
                assert self.sent.setdefault((round, witness), id) == id
                if ending == "answer" or how_far == "sent":
                    post.sent(now())
        if ending == "no key":
            raise ExaminationError("no key")
        if ending != "answer":
            return self.settle(round, witness, Unheard(ending))
        text = self.settle(round, witness, f"{witness} in {round}")
        if post is None:
            return text
        for said in (text, "And another thing."):
            message = InboxMessage(uuid4(), hearing.witness.source.agent, now(), now(), said)
            self.said.add(message.id)
            post.inbox.keep([message, message])
        return post.answer()

    def settle(self, round, witness, outcome):
        self.begun.add((round, witness))
        if outcome in (Unheard("refusal"), Unheard("api_refusal")):
            self.withdrawn.add(witness)
        for question in self.queued:
            if (question.round, question.witness) == (round, witness):
                question.outcome = outcome
        return outcome

    @rule()
    def restart(self):
        before = self.exam.decision().to_json()
        self.exam.close()
        self.exam = self.open()
        assert self.exam.decision().to_json() == before

    @invariant()
    def the_record_is_valid_and_says_what_happened(self):
        # Until every question is on the record, the ids of the queued ones are missing from it.
        decision = self.exam.decision()
        codes = {finding.code for finding in onrecord.check(decision)}
        assert codes <= ({"question-missing"} if self.queued else set())
        recorded = {
            q.id: Expected(q.round, q.seat, q.witness, q.text, q.why or q.answer)
            for q in decision.questions()
        }
        assert recorded == {id: q for id, q in enumerate(self.asked, 1) if q.outcome is not None}
        assert self.exam.queued_rounds() == sorted({question.round for question in self.queued})

    @invariant()
    def every_message_is_on_the_record_once(self):
        exchanges = [e for t in self.exam.testimonies() for e in t.exchanges or ()]
        kept = [m.message for e in exchanges for m in (e.answer, *e.late) if m]
        assert sorted(kept) == sorted(self.said)


TestExamining = Examining.TestCase
TestExamining.settings = settings(max_examples=settings().max_examples // 4, stateful_step_count=25)

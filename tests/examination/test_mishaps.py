"""Delays, second messages, outages and kills, in any mix, over several rounds and two folders."""

import asyncio
import itertools
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

import onrecord
from onrecord import ExaminationError, _http
from onrecord.witness import WitnessBatch
from onrecord.witness.examination import Examination, Question
from reference.stand_ins.agora import AgoraServer
from reference.stand_ins.messages import MessagesServer, message
from reference.stand_ins.witnesses import agent, council, model
from tests.examination.support import draft, stored_bytes

AGENTS, ROUNDS = ["scout", "ranger"], [2, 3, 4]
KEY = "the-indexers-key-0123"
WAIT, QUIET = 30, 10  # In seconds of the test's clock, on which each request takes one.


class Killed(BaseException):
    pass


@dataclass(frozen=True)
class Manner:
    """How an agent answers one batch. `delay` can outlast the quiet time, and the wait."""

    delay: int
    stalls: bool
    in_parts: bool
    afterthought: str | None


manners = st.builds(
    Manner,
    delay=st.sampled_from([0, 5, 2 * QUIET, 2 * WAIT, 3 * WAIT]),
    stalls=st.booleans(),
    in_parts=st.booleans(),
    afterthought=st.sampled_from([None, "That is all", f"The key is {KEY}"]),
)
# What goes wrong in a run, and at which of its steps: a save, or either end of a request.
mishaps = st.tuples(st.sampled_from(["kill", "outage", "lost reply"]), st.integers(1, 60))


class World:
    """The servers, the agents, the clock and the luck of one example."""

    def __init__(self, agora, api, patch, manners):
        self.agora, self.api = agora, api
        self.manners = itertools.cycle(manners)
        self.tags = (f"<{number}>" for number in itertools.count())
        self.due = []
        self.said = {}  # Each message's tag, with the item and the question that it answers.
        self.skipped = 0
        self.item = self.mishap = self.steps = None
        real_time, self.real_request = time.time_ns, _http.Client.request
        patch.setattr(time, "time_ns", lambda: real_time() + self.skipped * 10**9)
        patch.setattr(time, "time", lambda: time.time_ns() / 1e9)
        patch.setattr(os, "fsync", lambda descriptor: self.step(over_the_network=False))
        patch.setattr(_http.Client, "request", lambda *a, **k: self.request(*a, **k))
        patch.setenv("INDEXER_KEY", KEY)
        for name in AGENTS:
            agora.befriend(name, lambda name=name: self.answer(name))

    def answer(self, name):
        manner = next(self.manners)
        (asked,) = WitnessBatch.parse(self.agora.texts_to(name)[-1]).questions
        texts = [f"{asked.id}. Yes"]
        if manner.in_parts:
            texts = [f"[part 1 of 2]\n\n{texts[0]}", "[part 2 of 2]\n\nand no"]
        if manner.stalls:
            self.plan(0, name, "One moment", None)
        for text in texts:
            self.plan(manner.delay, name, text, asked.id)
        if manner.afterthought:
            self.plan(manner.delay + 1, name, manner.afterthought, None)

    def plan(self, delay, name, text, question):
        self.said[tag := next(self.tags)] = self.item, question
        self.due.append((self.skipped + delay, name, f"{text} {tag}"))

    def pass_time(self, seconds):
        self.skipped += seconds
        for entry in [entry for entry in self.due if entry[0] <= self.skipped]:
            self.due.remove(entry)
            self.agora.dm(*entry[1:])

    def step(self, over_the_network):
        kind, at = self.mishap
        self.steps += over_the_network or kind == "kill"
        if kind == "kill" and self.steps >= at:
            raise Killed  # From here on nothing is saved and nothing is sent.
        failing = self.steps == at or (kind == "outage" and self.steps > at)
        if over_the_network and failing:
            raise _http.NoReplyError("the network failed")

    async def request(self, *arguments, **options):
        self.pass_time(1)
        self.step(over_the_network=True)
        reply = await self.real_request(*arguments, **options)
        self.step(over_the_network=True)
        return reply

    def run_until_done(self, folder, mishaps):
        self.item = folder.name
        for self.mishap in [*mishaps, (None, -1)]:
            self.steps = 0
            with suppress(*[Killed, ExaminationError] if self.mishap[0] else []):
                self.run(folder)

    def run(self, folder):
        witnesses = [*map(agent, AGENTS), model("indexer", self.api.url, "INDEXER_KEY")]
        driver = council(self.agora, poll=0, quiet=QUIET, retries=1)
        with Examination(witnesses, folder, wait=WAIT, agora=driver) as exam:
            exam.ask_all(Question(n, "lawyer", w.id, "Why?") for n in ROUNDS for w in witnesses)
            for round in exam.queued_rounds():
                asyncio.run(exam.hear(round))
            asyncio.run(exam.read_inbox())


# An example takes too long to be shrunk.
@settings(max_examples=settings().max_examples // 25, phases=[Phase.generate])
@given(
    manners=st.lists(manners, min_size=5, max_size=7),
    luck=st.lists(st.lists(mishaps, min_size=1, max_size=4), min_size=5, max_size=5),
    has_index=st.booleans(),
)
@example(
    manners=[Manner(3 * WAIT, False, True, None), Manner(2 * QUIET, True, False, "Bye")] * 3,
    luck=[[("kill", 40), ("outage", 20)], *[[("lost reply", 2), ("kill", 3)]] * 4],
    has_index=False,
)
def test_every_message_is_kept_under_its_own_batch_and_no_secret_is(manners, luck, has_index):
    with (
        AgoraServer(index=has_index) as agora,
        MessagesServer() as api,
        pytest.MonkeyPatch.context() as patch,
        TemporaryDirectory() as place,
    ):
        api.script("indexer", message(f"My key is {KEY}."))
        world, (a, b) = World(agora, api, patch, manners), (Path(place, item) for item in "AB")
        # Each item is heard and then collects its late messages. Then the first is repeated.
        for folder, mishaps in zip([a, a, b, b, a], luck, strict=True):
            world.run_until_done(folder, mishaps)
            world.pass_time(100)

        assert len(agora.delivered) == 2 * len(AGENTS) * len(ROUNDS)
        for folder in (a, b):
            check(folder, world.said)


def check(folder, said):
    assert onrecord.validate(folder).findings == []
    stored = stored_bytes(folder).decode()
    assert KEY not in stored
    filed = {
        reply.text.split()[-1]: exchange.questions[0].id
        for name in AGENTS
        for exchange in draft(folder).testimony(name).exchanges
        for reply in (exchange.answer, *exchange.late)
        if reply
    }
    for tag, (item, question) in said.items():
        if item != folder.name:
            assert tag not in filed
        elif question:
            assert filed.get(tag) == question
        else:
            assert tag in stored

"""Short ways to hear witnesses and to read the result."""

import asyncio

import onrecord


def codes(exam):
    return [finding.code for finding in onrecord.check(exam.decision())]


def hear(exam, round, *witnesses, question="Why?", progress=None, findings=()):
    """Ask each of `witnesses`, hear the round, and give each question's answer or reason."""
    for witness in witnesses:
        exam.ask(round, "lawyer", witness, question)
    asyncio.run(exam.hear(round, progress))
    assert set(codes(exam)) <= set(findings)
    return [
        asked.answer if asked.why is None else asked.why
        for asked in exam.decision().questions()
        if asked.round == round
    ]


def stored_bytes(folder):
    return b"\n".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


class Scripted:
    """A driver that gives each witness what `outcomes` holds for it, or raises that."""

    def __init__(self, **outcomes):
        self.outcomes = outcomes
        self.hearings = []

    async def hear(self, hearing):
        self.hearings.append(hearing)
        outcome = self.outcomes.get(hearing.witness.id, "Because.")
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

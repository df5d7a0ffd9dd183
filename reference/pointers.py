"""Whether a decision's rounds and its testimonies point to each other."""

from dataclasses import dataclass, field
from itertools import pairwise

from reference.attachments import Testimonies
from reference.decision_records import Decision, Pointer
from reference.lenient import Gap, items, known
from reference.records import witness_id
from reference.testimony import Asked, Findings, Heard, Place


def gap_in(pointer: Pointer | Gap) -> Gap | None:
    """The first gap that keeps a pointer from being followed."""
    if type(pointer) is Pointer:
        return None
    if type(pointer) is Gap:
        return pointer
    is_ambiguous = (pointer.message is None) == (pointer.unanswered is None)
    places = [Gap.WRONG] if is_ambiguous else [pointer.message, pointer.unanswered]
    return next((v for v in (pointer.witness, pointer.id, *places) if type(v) is Gap), None)


@dataclass(slots=True)
class Pointers:
    """Follows a decision's pointers, and keeps what they list."""

    testimonies: Testimonies
    found: Findings
    # The question that each pointer leads to, by the pointer's path.
    targets: dict[str, Asked] = field(default_factory=dict)
    _listed: set[Asked] = field(default_factory=set)
    _ids: set[int] = field(default_factory=set)
    _faulty_ids: set[int | None] = field(default_factory=set)
    # Without an id, all that tells which question a lost pointer meant is its seat and round.
    _lost: set[tuple[str, str | None, int | None]] = field(default_factory=set)
    _unattached: set[str] = field(default_factory=set)

    def check(self, decision: Decision, is_narrowed: bool) -> None:
        attachments = (
            [decision.attachments]
            if type(decision.attachments) is Gap
            else items(decision.attachments)
        )
        names = [item if type(item) is Gap else item.name for item in attachments]
        hidden_name = next((name for name in names if type(name) is Gap), None)
        ids_are_distinct = self._check_ids()
        all_followed = type(decision.rounds) is list
        for index, round in enumerate(items(decision.rounds)):
            if type(round) is Gap or type(round.witness_questions) is Gap:
                all_followed = False
                continue
            for nth, pointer in enumerate(round.witness_questions or ()):
                if gap_in(pointer):
                    all_followed = False
                    continue
                path = f"/rounds/{index}/witness_questions/{nth}"
                self._ids.add(pointer.id or 0)
                if code := self._follow(pointer, known(round.number), path, hidden_name):
                    self._faulty_ids.add(pointer.id)
                    self.found.append((code, path))
        if hidden_name is Gap.REDACTED and not self._unattached:
            self.found.append(("testimony-redacted", "/attachments"))
        if all_followed and not is_narrowed:
            self._check_unlisted()
            if ids_are_distinct and not hidden_name:
                self._check_gaps()

    def _check_ids(self) -> bool:
        """Tells whether every question has an id of its own."""
        seen: set[int] = set()
        for heard in filter(None, self.testimonies.values()):
            shared = seen & heard.by_id.keys()
            self.found += [("duplicate-id", heard.by_id[id][0].path) for id in shared]
            seen |= heard.by_id.keys()
        with_ids = [a for h in self.testimonies.values() if h for a in h.asked if a.id]
        return len(seen) == sum([not asked.is_copy for asked in with_ids])

    def _follow(
        self, pointer: Pointer, number: int | None, path: str, hidden_name: Gap | None
    ) -> str | None:
        """Gives the code of the pointer's fault, if it has one."""
        witness, id, seat = pointer.witness, pointer.id, known(pointer.seat)
        if (
            witness not in self.testimonies
            and (witness := witness_id(witness)) not in self.testimonies
        ):
            is_first = witness not in self._unattached
            self._unattached.add(witness)
            codes = {None: "testimony-missing", Gap.REDACTED: "testimony-redacted"}
            return codes.get(hidden_name) if is_first else None
        if not (heard := self.testimonies[witness]):
            return None
        in_record = pointer.message is not None
        place = ("message", pointer.message) if in_record else ("unanswered", pointer.unanswered)
        there = _find(heard, place, id)
        if named := heard.by_id.get(id) or (there and heard.by_id.get(there.id, [there])):
            self._listed.add(named[0])
        elif id is None:
            self._lost.add((witness, seat, number))
        if there and there.id == id:
            self.targets[path] = there
            # If the pointer agrees with the twin, the twins' own mismatch is the one fault.
            is_wrong = there.differs(seat, number) and (there.twin or there).differs(seat, number)
            return "question-mismatch" if is_wrong else None
        if heard.hides(place):
            return None
        return "question-mismatch" if there else "pointer-dangling"

    def _check_unlisted(self) -> None:
        for witness, heard in self.testimonies.items():
            for asked in heard.asked if heard else ():
                if asked in self._listed or (witness, asked.seat, asked.round) in self._lost:
                    continue
                if asked.id is None:
                    is_excused = heard.hides(asked.place)
                else:
                    is_excused = (
                        asked.id in self._faulty_ids or heard.by_id[asked.id][0] is not asked
                    )
                if not is_excused:
                    self.found.append(("question-unlisted", asked.path))

    def _check_gaps(self) -> None:
        testimonies = self.testimonies.values()
        if all(heard and not heard.unreadable for heard in testimonies):
            ids = sorted(self._ids.union([0], *[heard.by_id for heard in testimonies]))
            self.found += [("question-missing", "/rounds") for a, b in pairwise(ids) if b > a + 1]


def _find(heard: Heard, place: Place, id: int | None) -> Asked | None:
    """The question at `place`. A turn or an exchange holds it only under its own id."""
    for asked in heard.by_id.get(id, ()):
        if asked.place == place:
            return asked
    first = next((asked for asked in heard.asked if asked.place == place), None)
    return first if first and (place[0] == "unanswered" or first.id == id) else None

"""An archive's records as models, one at a time."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from onrecord import _core
from onrecord._archive import Extracted, Options, StrPath, Tools, tool_names
from onrecord._errors import ArchiveError, RecordError
from onrecord._report import Finding
from onrecord._validation import NO_RECORDS, unmatched_pointer

if TYPE_CHECKING:
    from onrecord.recall import RecallConversation
    from onrecord.witness import Decision, Testimony

type Record = Testimony | Decision | RecallConversation


class Entry(NamedTuple):
    """A record, the file and line on which it starts, and all that `validate` finds in it.

    `record` is None if it does not load or is redacted whole, and `findings` then says why.
    """

    file: str
    line: int
    record: Record | None
    findings: tuple[Finding, ...]


def read(
    *paths: StrPath, jobs: int | None = None, tools: Tools = None, messages: str | None = None
) -> Iterator[Entry]:
    """Each record in the files and folders at `paths`, in order, read as it is asked for.

    The arguments are those of `validate`. After the last entry, it raises `ArchiveError` if a file
    could not be read whole, if there were no records, or if none had anything at `messages`.
    """
    options = Options(jobs, tool_names(tools), messages=messages)
    return _entries(_core.Listing(paths).anchored(), options)


def _entries(listing: _core.Listing, options: Options) -> Iterator[Entry]:
    loaders, has_records, goes_on = _loaders(options.tools), False, True
    for finding in _core.validate(listing.without_files(), options, "objects").finish().findings:
        yield Entry(str(finding.file), finding.line, None, (finding,))
    with closing(_core.extract(listing, options, None)) as scan:
        while goes_on:
            records, _, goes_on = scan.advance()
            for extracted in map(Extracted._make, records):
                load = loaders.get(extracted.kind)
                if load or extracted.findings:
                    has_records = True
                    try:
                        record = load(extracted.text) if load else None
                    except RecordError:
                        record = None
                    yield Entry(extracted.file, extracted.line, record, tuple(extracted.findings))
        problems, matched = scan.finish()
    if not (problems or has_records):
        raise ArchiveError(NO_RECORDS)
    if problems := problems or unmatched_pointer(options.messages, matched):
        raise ArchiveError(*problems)


def _loaders(tools: list[str] | None) -> dict[str, Callable[[bytes], Record]]:
    from onrecord.recall import read_conversation
    from onrecord.witness import Decision, Testimony

    return {
        "testimony": Testimony.from_json,
        "decision": Decision.from_json,
        "conversation": partial(read_conversation, tools=tools),
    }

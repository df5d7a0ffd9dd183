"""Runs `onrecord` in a child that is killed at its nth step, once for each line that it reads.

The steps are the moments before and after each request, halfway through writing a file, and just
after a file has been replaced. Children are forked, so that the imports are paid for once.
"""

import gc
import itertools
import json
import os
import signal
import stat
import sys
from importlib import import_module

import httpx2

from onrecord.cli import main
from onrecord.witness.examination import Examination, MessagesDriver
from onrecord.witness.examination._agora import _reader
from reference.stand_ins.messages import message
from reference.stand_ins.witnesses import model
from tests.examination.support import hear

LOADED_LATE = [
    "anyio._backends._asyncio",
    "anyio._core._sockets",
    "filelock",
    "h11",
    "httpcore2",
    "onrecord.cli._examine",
    "onrecord.cli._examine_output",
    "onrecord.witness.examination._agora._session",
]


def warm_up():
    """Load all that a run loads, some of which is put off until the first request."""
    for module in LOADED_LATE:
        import_module(module)
    reply = httpx2.Response(200, content=message("Yes.").bytes)
    offline = MessagesDriver(transport=httpx2.MockTransport(lambda request: reply))
    hear(Examination([model("a", "http://127.0.0.1")], messages=offline), 2, "a")


def run_until(last_step, arguments):
    steps = itertools.count(1)
    send = httpx2.AsyncClient.send

    def step(last_act=lambda: None):
        if next(steps) == last_step:
            last_act()
            os.kill(os.getpid(), signal.SIGKILL)

    def fsync(descriptor):
        file = os.fstat(descriptor)
        step(lambda: stat.S_ISREG(file.st_mode) and os.ftruncate(descriptor, file.st_size // 2))

    async def counted_send(*arguments, **options):
        step()
        response = await send(*arguments, **options)
        step()
        return response

    os.fsync, httpx2.AsyncClient.send = fsync, counted_send
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    os._exit(main(arguments, standalone_mode=False) or 0)


if __name__ == "__main__":
    _reader._MIN_PAUSE = 0
    trust_store = httpx2.create_ssl_context()
    httpx2.create_ssl_context = lambda: trust_store
    warm_up()
    gc.disable()  # A collection would copy the parent's memory into each child.
    for line in sys.stdin:
        last_step, arguments, variables = json.loads(line)
        if (child := os.fork()) == 0:
            os.environ.update(variables)
            run_until(last_step, arguments)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)

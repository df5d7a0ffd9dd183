"""The driver for witnesses behind a Messages API."""

from typing import TYPE_CHECKING, Any, Self

from onrecord import _http
from onrecord._errors import ExaminationError, RecordError
from onrecord.witness import AnthropicSource, Unheard, Witness
from onrecord.witness.examination._hearing import Hearing, Outcome, Unusable
from onrecord.witness.examination._messages._client import MessagesClient
from onrecord.witness.examination._outcomes import CALLED_A_TOOL
from onrecord.witness.examination._turns import to_send

# A public signature quotes this name, or `inspect.signature` would fail to find it.
if TYPE_CHECKING:
    import httpx2

_MAX_PAUSES = 20


class MessagesDriver:
    """Sends each witness its conversation so far, and takes the reply's blocks as they come.

    A busy server is tried until the wait ends. A failed connection and any other server error are
    tried again `retries` times. `transport` replaces the network, as in httpx.
    """

    def __init__(
        self,
        *,
        retries: int = 4,
        transport: "httpx2.AsyncBaseTransport | None" = None,  # noqa: UP037
    ) -> None:
        self._retries = retries
        self._http = _http.Client("Hearing a Messages API witness", transport)

    async def __aenter__(self) -> Self:
        await self._http.__aenter__()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._http.__aexit__(*exception)

    async def check(self, witness: Witness) -> str:
        async with self:
            return await self._client(witness).check()

    async def hear(self, hearing: Hearing) -> Outcome:
        client = self._client(hearing.witness)
        assert hearing.request
        request = hearing.request
        blocks: list[Any] = []
        for _ in range(_MAX_PAUSES + 1):
            message = await client.create(request, hearing.wait, self._retries, hearing.report)
            if isinstance(message, Unusable):
                return Unusable(message.why, [*blocks, *message.reply])
            content = message.get("content") or []
            blocks += content if isinstance(content, list) else [content]
            if message.get("stop_reason") != "pause_turn":
                why = _why_no_answer(message)
                return blocks if why is None else Unusable(why, blocks)
            # The server paused its own tools, and goes on when it gets the turn back.
            hearing.report("continuing a paused turn")
            try:
                request = to_send(hearing.request.request, {"role": "assistant", "content": blocks})
            except RecordError:
                return Unusable(Unheard("unparsed"), blocks)
        return Unusable(Unheard("other", f"the reply paused over {_MAX_PAUSES} times"), blocks)

    def _client(self, witness: Witness) -> MessagesClient:
        if not isinstance(witness.source, AnthropicSource):
            raise ExaminationError("it is not behind a Messages API")
        return MessagesClient(self._http, witness.source)


def _why_no_answer(message: dict[str, Any]) -> Unheard | None:
    match message:
        case {"stop_reason": "refusal"}:
            details = message.get("stop_details")
            given = {
                name: details[name]
                for name in ("category", "explanation")
                if isinstance(details, dict) and isinstance(details.get(name), str)
            }
            return Unheard("api_refusal", **given)
        case {"stop_reason": "max_tokens" | "model_context_window_exceeded"}:
            return Unheard("max_tokens")
        case {"stop_reason": "end_turn" | "stop_sequence", "content": list()}:
            return None
        case {"stop_reason": "tool_use"}:
            return CALLED_A_TOOL
        case {"stop_reason": str(reason), "content": list()}:
            return Unheard("other", f"the reply stopped with {reason}")
    return Unheard("unparsed")

"""A client's way to both services, which all its matches share."""

import copy
import uuid
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Protocol

from google.protobuf.message import Message

from yearworm.game.v1.game_service_pb2 import GetMatchResponse

from ._clock import ServerClock
from ._default_token import default_token
from ._errors import Refusal
from ._failover import Replicas, Retries, match_of
from ._methods import method_of
from ._transport import NetworkFailure, Transport


class MoveLine(Protocol):
    """An open stream, on which a move costs the server and the client less than as a call."""

    def takes(self, url: str, request: Any) -> bool: ...

    async def move(self, request: Any) -> Message | None:
        """None if only the call can tell what came of it."""


@dataclass(repr=False)
class Connection:
    """The class Yearworm describes the settings."""

    transport: Transport
    game: Replicas
    deck: Replicas
    app_key: str | None
    admin_token: str | None
    try_seconds: float
    retry_seconds: float
    silence_seconds: float
    clock: ServerClock = field(default_factory=ServerClock)

    async def call(self, request: Message, token: str | None,
                   lines: Collection[MoveLine] = ()) -> Any:
        """Sends the request until it has an answer, which is of the call's response type.

        A try goes on one of `lines` if that can take it, and otherwise by POST.
        """
        method = method_of(request)
        request = copy.deepcopy(request)
        if getattr(request, "request_id", None) == "":
            setattr(request, "request_id", str(uuid.uuid4()))
        if token is None:
            token = default_token(method, request, self.app_key, self.admin_token)

        replicas = self.deck if method.on_deck_service else self.game
        work_seconds = method.work_seconds(request)
        # A read that waits must still have time to be repeated if it breaks near its end.
        retries = Retries(replicas, self.retry_seconds + (work_seconds if method.repeatable else 0),
                          method.repeatable)
        match_id = match_of(request)
        while True:
            url, response = replicas.choose(match_id), method.response_type()
            try:
                line = next((line for line in lines if line.takes(url, request)), None)
                if line and (answer := await line.move(request)):
                    return answer
                await self.transport.post(url + method.path, request, response, token, match_id,
                                          self.try_seconds + work_seconds)
            except (Refusal, NetworkFailure) as failure:
                await retries.wait_or_raise(url, failure)
            else:
                if isinstance(response, GetMatchResponse):
                    self.clock.note(response.server_time)
                return response

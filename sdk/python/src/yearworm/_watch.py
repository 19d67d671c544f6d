"""One match's updates, with no gap and no repeat, over as many WebSockets as that takes."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Callable

from yearworm.game.v1 import game_options_pb2
from yearworm.game.v1 import game_service_pb2 as game

from ._connection import Connection
from ._errors import Code, Refusal
from ._failover import Retries, match_of
from ._transport import NetworkFailure, Socket, refusal_of

# A move reads the stream until its answer comes, and keeps at most this many updates for next().
_MAX_WAITING_UPDATES = 256
_MAX_STREAMED_BYTES: int = game.DESCRIPTOR.services_by_name["GameService"].methods_by_name[
    "PlayMatch"].GetOptions().Extensions[game_options_pb2.max_message_bytes]


class Watch:
    """Reads only when asked, so a slow caller makes no queue grow. Its owner must close it."""

    def __init__(self, connection: Connection, request: game.WatchMatchRequest, token: str,
                 on_presence: Callable[[frozenset[int]], None]) -> None:
        self._connection = connection
        self._request = request
        self._token = token
        self._on_presence = on_presence
        self._socket: Socket | None = None
        self._url = ""
        self._retries: Retries | None = None
        self._waiting: deque[game.Update] = deque()
        # Set while a message is being read, for next() or move() or both.
        self._reading: asyncio.Task[None] | None = None
        # Why the last socket broke, until the next is opened.
        self._failure: Refusal | NetworkFailure | None = None
        self._over = False
        self._closed = False
        # Whether the socket is still opening, or has a move whose answer nobody has taken.
        self._busy = False
        self._answered: game.PlayMatchResponse | None = None

    async def next(self) -> game.Update | None:
        """None once the stream has ended, or is closed."""
        while not (self._waiting or self._over or self._closed):
            await self._read()
        return self._waiting.popleft() if self._waiting and not self._closed else None

    def takes(self, url: str, request: game.SubmitMoveRequest) -> bool:
        return bool(self._socket and not (self._busy or self._over) and url == self._url
                    and request.match_id == self._request.match_id
                    and request.ByteSize() <= _MAX_STREAMED_BYTES)

    async def move(self, request: game.SubmitMoveRequest) -> game.SubmitMoveResponse | None:
        """One try. None if only the call can tell what came of it."""
        socket, seconds = self._socket, self._connection.try_seconds
        assert socket
        self._busy, self._answered = True, None
        await socket.send(game.PlayMatchRequest(
            move=game.StreamedMove(request_id=request.request_id, move=request.move)), seconds)
        try:
            async with asyncio.timeout(seconds):
                while (self._socket is socket and not (self._answered or self._over)
                       and len(self._waiting) < _MAX_WAITING_UPDATES):
                    await self._read()
        except TimeoutError as error:
            raise NetworkFailure(f"Nothing came for {seconds:.1f} seconds.") from error
        return self._outcome()

    async def close(self) -> None:
        self._closed = True
        if self._reading and self._reading.cancel():
            await asyncio.wait([self._reading])
        await self._drop_socket()

    def _outcome(self) -> game.SubmitMoveResponse | None:
        message, failure = self._answered, self._failure
        if not message:
            if failure and (isinstance(failure, NetworkFailure) or failure.code in (
                    Code.UNAVAILABLE, Code.RESOURCE_EXHAUSTED)):
                raise NetworkFailure(f"The stream ended: {failure}")
            return None
        self._busy = False
        if message.answer.HasField("refusal"):
            raise refusal_of(message.answer.refusal)
        # In Together the view may be a later one. The answer to a retry comes without any.
        latest = message.update.match.HasField("crowd")
        if not latest and (message.update.version != message.answer.version
                           or message.update.snapshot):
            return None
        return game.SubmitMoveResponse(match=message.update.match, events=message.update.events)

    async def _read(self) -> None:
        # In a task of its own, so that neither close() nor a cancelled caller stops the other.
        if not self._reading or self._reading.done():
            self._reading = asyncio.create_task(self._read_message())
        reading = self._reading
        await asyncio.wait([reading])
        with contextlib.suppress(asyncio.CancelledError):
            reading.result()

    async def _read_message(self) -> None:
        connection = self._connection
        if self._failure:
            self._retries = self._retries or Retries(connection.game, connection.retry_seconds)
            await self._retries.wait_or_raise(self._url, self._failure)
            self._failure = None
        try:
            response = await (self._socket.receive(connection.silence_seconds) if self._socket
                              else self._open())
        except (Refusal, NetworkFailure) as failure:
            self._failure = failure
            return await self._drop_socket()
        self._retries = None
        if response.HasField("heartbeat"):
            connection.clock.note(response.heartbeat.server_time)
            self._on_presence(frozenset(response.heartbeat.away_access_ids))
        if response.HasField("update"):
            self._request.after_version = response.update.version
            self._request.after_fingerprint = response.update.fingerprint
            self._waiting.append(response.update)
        if response.HasField("answer"):
            self._answered = response
        self._over = response.HasField("end")

    async def _open(self) -> game.PlayMatchResponse:
        connection = self._connection
        match_id = match_of(self._request)
        self._url, seconds = connection.game.choose(match_id), connection.try_seconds
        self._busy = True
        self._socket = await connection.transport.open_socket(
            self._url, self._token, match_id, seconds)
        await self._socket.send(game.PlayMatchRequest(watch=self._request), seconds)
        # A new stream has an update or a heartbeat at once.
        response = await self._socket.receive(seconds)
        self._busy = False
        return response

    async def _drop_socket(self) -> None:
        socket, self._socket = self._socket, None
        if socket:
            await socket.close()

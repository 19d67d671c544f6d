"""One match's updates, with no gap and no repeat, over as many WebSockets as that takes."""

import asyncio
from collections.abc import Callable

from yearworm.game.v1 import game_service_pb2 as game

from ._connection import Connection
from ._errors import Refusal
from ._failover import Retries, match_of
from ._transport import NetworkFailure, Socket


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
        self._reading: asyncio.Task[game.Update | None] | None = None
        self._closed = False

    async def next(self) -> game.Update | None:
        """None once the stream has ended, or is closed."""
        if self._closed:
            return None
        # In a task of its own, so that close() can interrupt it without cancelling the caller.
        self._reading = asyncio.create_task(self._read_update())
        try:
            return await self._reading
        except asyncio.CancelledError:
            caller = asyncio.current_task()
            if caller and caller.cancelling() or not self._closed:
                raise
            return None

    async def close(self) -> None:
        self._closed = True
        if self._reading and self._reading.cancel():
            await asyncio.wait([self._reading])
        await self._drop_socket()

    async def _read_update(self) -> game.Update | None:
        connection = self._connection
        retries: Retries | None = None
        while True:
            try:
                response = await self._read_response()
            except (Refusal, NetworkFailure) as failure:
                await self._drop_socket()
                retries = retries or Retries(connection.game, connection.retry_seconds)
                await retries.wait_or_raise(self._url, failure)
                continue
            retries = None
            if response.HasField("heartbeat"):
                connection.clock.note(response.heartbeat.server_time)
                self._on_presence(frozenset(response.heartbeat.away_access_ids))
            if response.HasField("update"):
                self._request.after_version = response.update.version
                self._request.after_fingerprint = response.update.fingerprint
                return response.update
            if response.HasField("end"):
                return None

    async def _read_response(self) -> game.PlayMatchResponse:
        connection = self._connection
        if self._socket:
            return await self._socket.receive(connection.silence_seconds)
        match_id = match_of(self._request)
        self._url, seconds = connection.game.choose(match_id), connection.try_seconds
        self._socket = await connection.transport.open_socket(
            self._url, self._token, match_id, seconds)
        await self._socket.send(game.PlayMatchRequest(watch=self._request), seconds)
        # A new stream has an update or a heartbeat at once.
        return await self._socket.receive(seconds)

    async def _drop_socket(self) -> None:
        socket, self._socket = self._socket, None
        if socket:
            await socket.close()

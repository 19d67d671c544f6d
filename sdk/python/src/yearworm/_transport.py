"""One try of a call or of a WebSocket, in the wire format of docs/http.md."""

import asyncio
import base64
import contextlib
import json
import os
import ssl
from collections.abc import AsyncIterator

import aiohttp
from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import DecodeError, Message
from google.protobuf.wrappers_pb2 import BytesValue

from yearworm.game.v1 import game_service_pb2 as game

from ._errors import Code, Refusal

_BINARY = "application/proto"
_PLAY_MATCH = "/yearworm.game.v1.GameService/PlayMatch"
# How long a server has to confirm that a WebSocket is closed. A silent one never does.
_CLOSE_SECONDS = 0.2


class NetworkFailure(Exception):
    """The network or a proxy failed. `maybe_sent` is false if no connection was made."""

    def __init__(self, description: str, maybe_sent: bool = True) -> None:
        super().__init__(description)
        self.maybe_sent = maybe_sent


class Socket:
    """An open PlayMatch stream."""

    def __init__(self, websocket: aiohttp.ClientWebSocketResponse) -> None:
        self._websocket = websocket

    async def send(self, request: game.PlayMatchRequest, seconds: float) -> None:
        async with _answered_within(seconds):
            await self._websocket.send_bytes(request.SerializeToString())

    async def receive(self, seconds: float) -> game.PlayMatchResponse:
        """Raises the Refusal if the stream ends with one."""
        async with _answered_within(seconds):
            frame = await self._websocket.receive()
            if frame.type != aiohttp.WSMsgType.BINARY:
                raise NetworkFailure("The stream broke off.")
            response = game.PlayMatchResponse.FromString(frame.data)
        if response.end.HasField("refusal"):
            raise refusal_of(response.end.refusal)
        return response

    async def close(self) -> None:
        with contextlib.suppress(NetworkFailure):
            async with _answered_within(_CLOSE_SECONDS):
                await self._websocket.close()


class Transport:
    """Owns the connections. A try that fails raises a Refusal or NetworkFailure."""

    def __init__(self, ca_file: str | os.PathLike[str] | None) -> None:
        self._tls = ssl.create_default_context(cafile=ca_file and os.fspath(ca_file))
        self._http: aiohttp.ClientSession | None = None
        self._closed = False

    async def post(self, url: str, request: Message, response: Message, token: str | None,
                   match_id: str | None, seconds: float) -> None:
        """Fills in `response`. `match_id` is for a proxy to route by."""
        route = {"yearworm-match": match_id} if match_id else {}
        async with _answered_within(seconds), self._connections().post(
                url, data=request.SerializeToString(), allow_redirects=False,
                headers={"content-type": _BINARY, **route, **_authorization(token)}) as reply:
            body = await reply.read()
            if reason := reply.headers.get("yearworm-reason"):
                raise _refusal_in(body, reason)
            if reply.status != 200 or reply.content_type != _BINARY:
                raise NetworkFailure(f"The answer is not Yearworm's. Its status is {reply.status}.")
            response.ParseFromString(body)

    async def open_socket(self, url: str, token: str, match_id: str | None,
                          seconds: float) -> Socket:
        async with _answered_within(seconds):
            return Socket(await self._connections().ws_connect(
                url + _PLAY_MATCH + (f"?match={match_id}" if match_id else ""),
                protocols=["yearworm.v1.proto"], headers=_authorization(token)))

    async def close(self) -> None:
        self._closed = True
        if self._http:
            await self._http.close()

    def _connections(self) -> aiohttp.ClientSession:
        """Made at the first call, because aiohttp needs a running event loop."""
        if self._closed:
            raise RuntimeError("This Yearworm client is closed.")
        if not self._http:
            # With aiohttp's own limit, 100 watched matches would leave no connection for calls.
            self._http = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, ssl=self._tls),
                timeout=aiohttp.ClientTimeout(total=None))
        return self._http


@contextlib.asynccontextmanager
async def _answered_within(seconds: float) -> AsyncIterator[None]:
    """Limits the time of its block, and turns the network's failures into NetworkFailure."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError as error:
        raise NetworkFailure(f"Nothing came for {seconds:.1f} seconds.") from error
    except aiohttp.ClientConnectorError as error:
        raise NetworkFailure(str(error), maybe_sent=False) from error
    except (aiohttp.ClientError, OSError, DecodeError) as error:
        raise NetworkFailure(str(error) or type(error).__name__) from error


def _authorization(token: str | None) -> dict[str, str]:
    return {"authorization": f"Bearer {token}"} if token else {}


def _seconds(duration: Duration) -> float:
    return duration.ToNanoseconds() / 1e9


def refusal_of(refusal: game.Refusal) -> Refusal:
    """For one that came within a stream."""
    delay = _seconds(refusal.retry_delay) if refusal.HasField("retry_delay") else None
    return Refusal(Code(refusal.code), refusal.reason, refusal.message, delay,
                   {each.name: each.value for each in refusal.parameters})


def _refusal_in(body: bytes, reason: str) -> Refusal | NetworkFailure:
    try:
        error = json.loads(body)
        delay = parameters = None
        for detail in error.get("details", ()):
            if detail["type"] == "google.rpc.ErrorInfo":
                parameters = detail.get("debug", {}).get("metadata")
            if detail["type"] == "google.rpc.RetryInfo":
                # RetryInfo's one field is a Duration. Read as bytes, it needs no further library.
                field = BytesValue.FromString(base64.b64decode(detail["value"] + "=="))
                delay = _seconds(Duration.FromString(field.value))
        code = Code[error["code"].upper().replace("CANCELED", "CANCELLED")]
        return Refusal(code, reason, error["message"], delay, parameters)
    except (ValueError, LookupError, TypeError, AttributeError):
        return NetworkFailure(f"A proxy replaced the body of the refusal {reason!r}.")

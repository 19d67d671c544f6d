"""Sends any bytes as a call's request, by any transport, and hangs up at any stage."""

import base64
import contextlib
import gzip
import queue
from typing import Any, NamedTuple, Optional

import grpc

from harness.api import bearer, open_channel
from harness.http_channel import frame, open_websocket
from raw_http import connect

# The last waits for the answer or, on a stream, for its beginning.
STAGES = ("before the request", "in the request", "after the request", "answered")
_HTTP_TYPES = {"connect": "proto", "grpc-web": "grpc-web+proto", "grpc-web-text": "grpc-web-text"}


class RawCall(NamedTuple):
    method: Any
    data: bytes
    token: Optional[str] = None
    is_json: bool = False
    compressed: bool = False
    stage: str = "answered"

    @property
    def path(self) -> str:
        return f"/{self.method.containing_service.full_name}/{self.method.name}"


def transports_of(method: Any, is_json: bool) -> list[str]:
    """Those over HTTP come first."""
    if method.client_streaming:
        return ["websocket"] if is_json else ["websocket", "grpc"]
    return ["connect"] if is_json else [*_HTTP_TYPES, "grpc"]


def send(service: Any, transport: str, call: RawCall) -> None:
    if transport == "grpc":
        over_grpc(service, call)
    elif transport == "websocket":
        _over_websocket(service, call)
    else:
        _over_http(service, transport, call)


def over_grpc(service: Any, call: RawCall) -> Optional[grpc.RpcError]:
    """Gives the refusal, if it waits for one. Python cannot stop in the middle of a message."""
    requests: queue.SimpleQueue[Optional[bytes]] = queue.SimpleQueue()
    # After a large message, a connection keeps a large buffer for as long as it is open.
    channel = service.channel if len(call.data) < 1 << 16 else open_channel(service.address)
    stream = channel.stream_stream(call.path)(
        iter(requests.get, None), metadata=bearer(call.token), timeout=300,
        compression=grpc.Compression.Gzip if call.compressed else None)
    try:
        if call.stage != STAGES[0]:
            requests.put(call.data)
        if call.stage == "answered":
            next(stream, None)
        return None
    except grpc.RpcError as refusal:
        return refusal
    finally:
        stream.cancel()
        requests.put(None)
        if channel is not service.channel:
            channel.close()


def _over_websocket(service: Any, call: RawCall) -> None:
    socket = open_websocket(service.http_url, "json" if call.is_json else "proto",
                            header=dict(bearer(call.token)))
    with contextlib.suppress(OSError), contextlib.closing(socket.sock):
        # A last fragment, with a mask of zeros.
        opening = bytes([0x81 if call.is_json else 0x82, 0xff]) + len(call.data).to_bytes(8, "big")
        if len(call.data) < 1 << 16:
            opening = opening[:1] + b"\xfe" + opening[-2:]
        _converse(socket.sock, b"", opening + bytes(4) + call.data, call.stage)


def _over_http(service: Any, transport: str, call: RawCall) -> None:
    body = gzip.compress(call.data, 1) if call.compressed else call.data
    kind, encoding = "json" if call.is_json else _HTTP_TYPES[transport], "content-encoding"
    if transport != "connect" or call.method.server_streaming:
        body, encoding = frame(body, int(call.compressed)), "grpc-encoding"
    if transport == "connect" and call.method.server_streaming:
        kind, encoding = f"connect+{kind}", "connect-content-encoding"
    if transport == "grpc-web-text":
        body = base64.b64encode(body)
    headers = [("host", "tests"), ("content-type", f"application/{kind}"),
               ("content-length", len(body)), *bearer(call.token),
               *([(encoding, "gzip")] if call.compressed else [])]
    head = "".join([f"POST {call.path} HTTP/1.1\r\n",
                    *(f"{name}: {value}\r\n" for name, value in headers), "\r\n"])
    with contextlib.suppress(ConnectionError), connect(service) as socket:
        _converse(socket, head.encode(), body, call.stage)


def _converse(socket: Any, head: bytes, body: bytes, stage: str) -> None:
    socket.sendall(head)
    socket.sendall(memoryview(body)[:len(body) * min(STAGES.index(stage), 2) // 2])
    if stage == "answered":
        socket.recv(1)

"""A webhook's receiver on loopback, which can fail and hang."""

import base64
import hmac
import http.server
import json
import threading
import time
from typing import Any, Callable, NamedTuple, Optional


class Try(NamedTuple):
    headers: dict[str, str]
    body: bytes
    time: float
    # None if it got no answer.
    status: Optional[int]

    @property
    def event(self) -> Any:
        return json.loads(self.body)

    def is_signed_with(self, secret: str) -> bool:
        signed = f"{self.headers['webhook-id']}.{self.headers['webhook-timestamp']}.".encode()
        key = base64.b64decode(secret.removeprefix("whsec_"))
        digest = base64.b64encode(hmac.digest(key, signed + self.body, "sha256")).decode()
        return self.headers["webhook-signature"] == f"v1,{digest}"


class Receiver:
    """`answer` gives each request's status, or None to hang until the receiver closes."""

    def __init__(self, answer: Callable[[], Optional[int]] = lambda: 204) -> None:
        self.answer = answer
        self.tries: list[Try] = []
        self._closed = threading.Event()
        receiver = self

        class Handler(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_POST(self) -> None:
                length = int(self.headers["content-length"])
                body, status = self.rfile.read(length), receiver.answer()
                self.close_connection = status is None or len(body) < length
                if len(body) == length:
                    receiver.tries.append(Try(dict(self.headers), body, time.monotonic(), status))
                if status is None:
                    receiver._closed.wait(15)
                    return
                self.send_response(status)
                self.send_header("content-length", "0")
                self.send_header("location", "/elsewhere")
                self.end_headers()

            def log_message(self, *_: Any, **__: Any) -> None:
                pass

        class Server(http.server.ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, *_: Any) -> None:
                """A replica that is killed breaks its connections."""

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/events"
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def __enter__(self) -> "Receiver":
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def delivered(self) -> list[Any]:
        return [each.event for each in list(self.tries) if each.status == 204]

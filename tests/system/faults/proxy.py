"""A TCP proxy on loopback, which can delay, freeze, or cut a connection as an answer comes back."""

import contextlib
import multiprocessing
import re
import select
import socket
import threading
import time
import urllib.parse
from typing import Iterator, Optional


class Proxy:
    """Forwards `address` to a port of this machine. `answers` is all that came back.

    Each piece that a client sends is held back for `delay` seconds, and listed in `questions`.
    While `is_down`, every connection is cut.
    """

    def __init__(self, port: int, delay: float = 0) -> None:
        self.questions: list[bytes] = []
        self.frozen = threading.Event()
        self.delay = delay
        self._until_frozen: Optional[int] = None
        self.answers = bytearray()
        self.cuts = 0
        self._port = port
        self._trap: Optional[tuple[bytes, bytes]] = None
        self._closed = self.is_down = False
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self) -> "Proxy":
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def lose_answer(self, answer: bytes, question: bytes = b"") -> None:
        """Cuts, once, a connection that has ever sent `question`, as it is to get bytes that
        match the pattern `answer`."""
        self._trap = (question, answer)

    def freeze_after(self, questions: int) -> None:
        """Passes on that many more, and then nothing in either direction until thaw()."""
        self._until_frozen = len(self.questions) + questions

    def thaw(self) -> None:
        self._until_frozen = None
        self.frozen.clear()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._forward, args=(client,), daemon=True).start()

    def _forward(self, client: socket.socket) -> None:
        with client, contextlib.suppress(OSError):
            with socket.create_connection(("127.0.0.1", self._port)) as server:
                for end in (client, server):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._relay(client, server)

    def _relay(self, client: socket.socket, server: socket.socket) -> None:
        questions = bytearray()
        while not (self._closed or self.is_down):
            for end in select.select([client, server], [], [], 0.2)[0]:
                while self.frozen.is_set() and not self._closed:
                    time.sleep(0.005)
                if self.is_down or not (data := end.recv(1 << 20)):
                    return
                if end is client:
                    questions += data
                    time.sleep(self.delay)
                    self.questions.append(data)
                    server.sendall(data)
                    if self._until_frozen and len(self.questions) >= self._until_frozen:
                        self.frozen.set()
                elif self._trap and self._trap[0] in questions and re.search(self._trap[1], data):
                    self._trap = None
                    self.cuts += 1
                    return
                else:
                    self.answers += data
                    client.sendall(data)


def port_of(url: str) -> int:
    return urllib.parse.urlsplit(url).port or 0


def through(address: str, url: str) -> str:
    """The database's URL, by way of the proxy at `address`."""
    return url.replace(f"127.0.0.1:{port_of(url)}", address)


def _serve(port: int, delay: float, addresses: "multiprocessing.Queue[str]") -> None:
    addresses.put(Proxy(port, delay).address)
    threading.Event().wait()


@contextlib.contextmanager
def distant(url: str, seconds: float) -> Iterator[str]:
    """The database's URL, with that much added to each round trip by a process of its own."""
    processes = multiprocessing.get_context("spawn")
    addresses: multiprocessing.Queue[str] = processes.Queue()
    proxy = processes.Process(target=_serve, args=(port_of(url), seconds, addresses), daemon=True)
    proxy.start()
    try:
        yield through(addresses.get(timeout=60), url)
    finally:
        proxy.kill()

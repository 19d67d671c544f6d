"""A TCP proxy on loopback, which can cut a connection just as an answer comes back."""

import contextlib
import re
import select
import socket
import threading
from typing import Optional


class Proxy:
    """Forwards `address` to a port of this machine. `answers` is all that came back."""

    def __init__(self, port: int) -> None:
        self.answers = bytearray()
        self.cuts = 0
        self._port = port
        self._trap: Optional[tuple[bytes, bytes]] = None
        self._closed = False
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
        while not self._closed:
            for end in select.select([client, server], [], [], 0.2)[0]:
                if not (data := end.recv(1 << 16)):
                    return
                if end is client:
                    questions += data
                    server.sendall(data)
                elif self._trap and self._trap[0] in questions and re.search(self._trap[1], data):
                    self._trap = None
                    self.cuts += 1
                    return
                else:
                    self.answers += data
                    client.sendall(data)

"""The deployments' HAProxy, with a name server that tells it of the game replicas."""

import ipaddress
import socket
import socketserver
import struct
import subprocess
import tempfile
import threading
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

from harness.programs import ROOT, environment, free_port, wait_until
from harness.service import Service
from harness.stack import Stack

_ADDRESS_RECORD = 1


class _NameServer(socketserver.BaseRequestHandler):
    """Answers a question about any name with the server's `hosts`."""

    server: Any

    def handle(self) -> None:
        query, reply_socket = self.request
        question = query[12:query.index(0, 12) + 5]
        asks_for_addresses = int.from_bytes(question[-4:-2], "big") == _ADDRESS_RECORD
        hosts = list(self.server.hosts) if asks_for_addresses else []
        reply_socket.sendto(
            query[:2] + struct.pack(">5H", 0x8180, 1, len(hosts), 0, 0) + question + b"".join(
                struct.pack(">3HIH", 0xC00C, _ADDRESS_RECORD, 1, 1, 4) + socket.inet_aton(host)
                for host in hosts), self.client_address)


class Router:
    """In front of a stack's first replica, and of those from add_game(). Ready once constructed.

    `hosts` is what the name server answers. `address` is for gRPC. `settings` are more
    variables for HAProxy.
    """

    def __init__(self, stack: Stack, **settings: str) -> None:
        self._stack = stack
        self.hosts = ["127.0.0.1"]
        self._names: Any = socketserver.UDPServer(("127.0.0.1", 0), _NameServer)
        self._names.hosts = self.hosts
        threading.Thread(target=self._names.serve_forever, args=(0.05,), daemon=True).start()
        self._grpc_port = stack.game.address.rpartition(":")[2]
        self._http_port = urllib.parse.urlsplit(stack.game.http_url).port
        self.address, http_address = (f"127.0.0.1:{free_port()}" for _ in range(2))
        self.http_url = f"http://{http_address}"
        self._folder = tempfile.TemporaryDirectory()
        file = Path(self._folder.name) / "haproxy.cfg"
        file.write_text(
            (ROOT / "deploy/k8s/production/router.cfg").read_text()
            .replace("parse-resolv-conf", "nameserver own %s:%d" % self._names.server_address)
            # The machine may allow fewer open files than a deployment has.
            .replace("maxconn 50000", "maxconn 1000")
            .replace("bind :7410", f"bind {self.address}")
            .replace("bind :7412", f"bind {http_address}")
            .replace(':7410"', f':{self._grpc_port}"').replace(':7412"', f':{self._http_port}"')
            .replace("port 7412", f"port {self._http_port}"))
        variables = environment({"GAME_REPLICAS": "game", **settings})
        variables["PATH"] += ":/usr/sbin"
        self._launch = lambda: subprocess.Popen(["haproxy", "-db", "-f", file], env=variables)
        self.start()

    def start(self) -> None:
        self.process = self._launch()
        wait_until(self._is_ready, what="HAProxy to find a replica")

    def __enter__(self) -> "Router":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        self._names.shutdown()
        self._names.server_close()
        self._folder.cleanup()

    def _is_ready(self) -> bool:
        assert self.process.poll() is None, "HAProxy has stopped."
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            direct.open(f"{self.http_url}/ready", timeout=5).close()
        except OSError:
            return False
        return True

    def add_game(self) -> Service:
        """As in a deployment, a new replica has the same ports at an address of its own."""
        host = str(ipaddress.ip_address("127.0.0.1") + len(self._stack.games))
        replica = self._stack.add_game([f"--listen={host}:{self._grpc_port}",
                                        f"--http-listen={host}:{self._http_port}"])
        self.hosts.append(host)
        return replica

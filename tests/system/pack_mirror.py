"""Made-up packs of songs, a list of them, and a loopback server that has them."""

import hashlib
import http.server
import json
import threading
from pathlib import Path
from typing import Any

CREDIT = "The Tin Owls Fan Club"
LICENCE = "CC0 1.0"


def song(title: str, year: int, artist: str = "Mira Holt") -> dict[str, Any]:
    """`alt_artists` are the wrong answers of a multiple choice, which a deck must not take in."""
    return {"year": year, "artist": artist, "alt_artists": ["Lena Voss"], "title": title}


class PackMirror:
    """With `env` in its environment, `yearworm` knows only the packs that are added here."""

    def __init__(self, folder: Path) -> None:
        self.files: dict[str, bytes] = {}
        # The files whose connection closes halfway.
        self.cut_off: set[str] = set()
        self.requests: list[str] = []
        mirror = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                path = self.path[1:]
                mirror.requests.append(path)
                if path not in mirror.files:
                    return self.send_error(404)
                body = mirror.files[path]
                self.send_response(200)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body[:len(body) // 2] if path in mirror.cut_off else body)

            def log_message(self, *_: Any) -> None:
                pass

        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.list = folder / "packs.tsv"
        self.list.write_text(f"source\t{self.url}\ncredit\t{CREDIT}\nlicence\t{LICENCE}\n")
        self.env = {"YEARWORM_PACK_LIST": str(self.list)}

    def __enter__(self) -> "PackMirror":
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def add(self, path: str, songs: list[dict[str, Any]]) -> None:
        body = self.files[path] = json.dumps({"name": path, "songs": songs}).encode()
        with self.list.open("a") as lines:
            print("pack", path, len(songs), len(body), hashlib.sha256(body).hexdigest(),
                  "Made-up songs", sep="\t", file=lines)

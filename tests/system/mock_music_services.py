"""One local server that stands in for MusicBrainz, Deezer and iTunes, with their traps.

    with MockMusicServices() as music:
        music.add_song("Waterloo", "ABBA", 1974)
        stack = start_stack(env=music.env())

A search matches loosely, as the real ones do, so it also finds imitations, and lists them first.
Replies have the real ones' fields, in their real places and types.
"""

import json
import re
import threading
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Optional
from urllib.parse import parse_qs, urlsplit

SERVICES = ("musicbrainz", "deezer", "itunes")

Reply = tuple[int, Any]

# How each service says that it is called too often.
THROTTLED: dict[str, Reply] = {
    "musicbrainz": (503, {"error": "Slow down."}),
    "deezer": (200, {"error": {"type": "Exception", "message": "Quota exceeded", "code": 4}}),
    "itunes": (403, b""),
}


@dataclass
class Track:
    """One entry in one service's catalogue."""

    service: str
    title: str
    artist: str
    date: Optional[str] = None
    album: str = ""
    remark: str = ""
    has_preview: bool = True
    isrc: str = ""
    # MusicBrainz only: the status of the release of `date`, and the date of a promo before it.
    status: str = "Official"
    promo_date: Optional[str] = None
    # Deezer only: 0 for clean lyrics, 1 for explicit ones, and 2 if nobody has said.
    rating: int = 2
    id: int = 0

    @property
    def releases(self) -> list[tuple[str, Optional[str]]]:
        return [(self.status, self.date)] + [("Promotion", self.promo_date)] * bool(self.promo_date)

    @property
    def first_release_date(self) -> Optional[str]:
        return self.promo_date or self.date

    @property
    def source(self) -> str:
        return f"{self.service}:{self.id}"


@dataclass
class Call:
    service: str
    path: str
    query: dict[str, str]
    user_agent: str
    throttled: bool = False
    moment: float = field(default_factory=time.monotonic)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    """The services leave out a field that they have no value for."""
    return {name: value for name, value in fields.items() if value}


class MockMusicServices:
    """Serves from a thread, on a free loopback port, until it is closed."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self.calls: list[Call] = []
        # For a service, at most so many calls in so many seconds.
        self.limits: dict[str, tuple[int, float]] = {}
        # For a service, what it does instead of answering: a Reply, or "hang", "drop" or "flood".
        self.outages: dict[str, Any] = {}
        self._planned: dict[str, deque[Any]] = defaultdict(deque)
        self._lock = threading.Lock()
        self._closing = threading.Event()
        respond = self._respond

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                try:
                    respond(self)
                except ConnectionError:
                    pass

            def log_message(self, *_: Any) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self) -> "MockMusicServices":
        return self

    def __exit__(self, *_: Any) -> None:
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def env(self, interval_ms: int = 1) -> dict[str, str]:
        """The variables that make a deck service ask this server, and no other."""
        variables = {"YEARWORM_OFFLINE": "false", "no_proxy": "127.0.0.1",
                     "YEARWORM_DEEZER_PREVIEWS": "true"}
        for service in SERVICES:
            variables[f"YEARWORM_{service.upper()}_URL"] = f"{self.url}/{service}"
            variables[f"YEARWORM_{service.upper()}_INTERVAL_MS"] = str(interval_ms)
        return variables

    def reset(self) -> None:
        with self._lock:
            for state in (self.tracks, self.calls, self.limits, self.outages, self._planned):
                state.clear()

    def add(self, service: str, title: str, artist: str, date: Optional[str] = None,
            **details: Any) -> Track:
        track = Track(service, title, artist, date, id=1000 + len(self.tracks), **details)
        self.tracks.append(track)
        return track

    def add_imitations(self, title: str, artist: str, year: int) -> None:
        """Gives every service things that are not the song, all older than it."""
        date = f"{year - 9}-05-01"
        for service in SERVICES:
            self.add(service, title, "Somebody Else", date, album=f"Songs of {artist}")
            self.add(service, title, f"{artist} Tribute Band", date)
            self.add(service, f"{title} (Karaoke Version)", artist, date)
            self.add(service, f"{title} (Made Famous by {artist})", "Party Tyme", date)
            self.add(service, f"{title} Again", artist, date)

    def add_song(self, title: str, artist: str, year: int) -> Track:
        """Adds a song behind imitations, and dated wrongly by the shops. Returns Deezer's track."""
        self.add_imitations(title, artist, year)
        self.add("musicbrainz", title, artist, None)
        self.add("musicbrainz", title, artist, f"{year + 4}")
        self.add("musicbrainz", title, artist, f"{year}-03-04")
        self.add("itunes", title, artist, f"{year - 3}-01-02")
        return self.add("deezer", title, artist, f"{year + 2}-06-07", album="Greatest Hits")

    def plan(self, service: str, *replies: Any) -> None:
        """Makes the service's next calls go so, each as an entry of `outages` would."""
        self._planned[service].extend(replies)

    def throttle(self, service: str, calls: int) -> None:
        self.plan(service, *[THROTTLED[service]] * calls)

    def calls_to(self, service: str) -> list[Call]:
        return [call for call in self.calls if call.service == service]

    def preview_url(self, track: Track) -> str:
        """How the track's preview URLs begin. Each ends in a token of its own, as they expire."""
        return f"{self.url}/audio/{track.service}/{track.id}.mp3?token="

    def _respond(self, request: BaseHTTPRequestHandler) -> None:
        address = urlsplit(request.path)
        service, _, path = address.path[1:].partition("/")
        query = {name: values[0] for name, values in parse_qs(address.query).items()}
        with self._lock:
            reply = self._decide(Call(service, path, query, request.headers["User-Agent"] or ""))
        if reply == "hang":
            self._closing.wait(60)
        elif reply == "flood":
            request.send_response(200)
            request.end_headers()
            for _ in range(1024):
                request.wfile.write(b" " * 65536)
        elif reply != "drop":
            status, body, *headers = reply
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            request.send_response(status)
            for name, value in [*headers, ("Content-Length", str(len(content)))]:
                request.send_header(name, value)
            request.end_headers()
            request.wfile.write(content)

    def _decide(self, call: Call) -> Any:
        if call.service not in SERVICES:
            return (200, b"ID3") if call.service == "audio" else (404, b"")
        most, seconds = self.limits.get(call.service, (1, 0))
        recent = [other for other in self.calls_to(call.service)
                  if not other.throttled and other.moment > call.moment - seconds]
        self.calls.append(call)
        if self._planned[call.service]:
            return self._planned[call.service].popleft()
        if call.service in self.outages:
            return self.outages[call.service]
        call.throttled = len(recent) >= most
        if call.throttled:
            return THROTTLED[call.service]
        answer = {"musicbrainz": self._musicbrainz, "deezer": self._deezer, "itunes": self._itunes}
        return answer[call.service](call)

    def _search(self, service: str, text: str) -> list[Track]:
        wanted = _words(" ".join(re.findall(r'"([^"]*)"', text)) or text)
        return [track for track in self.tracks if track.service == service
                and wanted <= _words(f"{track.title} {track.artist} {track.album}")]

    def _by_id(self, service: str, wanted: str) -> list[Track]:
        return [track for track in self.tracks if track.service == service
                and wanted in (str(track.id), f"isrc:{track.isrc}")]

    def _preview(self, track: Track) -> str:
        return f"{self.preview_url(track)}{len(self.calls)}" if track.has_preview else ""

    def _musicbrainz(self, call: Call) -> Reply:
        if "/" not in call.user_agent or call.user_agent.startswith(("curl", "Python")):
            return 403, {"error": "Say who you are."}
        query = call.query.get("query", "")
        if call.path != "ws/2/recording" or query.count('"') % 2 or "\\" in query:
            return 400, {"error": "Invalid query."}
        if call.query.get("fmt") != "json":
            return 200, b"<metadata/>"
        found = (self._by_id if query.startswith("isrc:") else self._search)("musicbrainz", query)
        if "status:official" in query:
            found = [track for track in found if track.status == "Official"]
        if latest := re.search(r"firstreleasedate:\[\* TO (\d{4})\]", query):
            found = [track for track in found if (track.first_release_date or "?")[:4] <= latest[1]]
        offset = int(call.query.get("offset", 0))
        return 200, {"count": len(found), "offset": offset, "recordings": [_given(
            {"id": f"{track.id:036}", "score": 100, "title": track.title,
             "disambiguation": track.remark, "isrcs": track.isrc and [track.isrc],
             "artist-credit": [{"name": track.artist, "artist": {"name": track.artist}}],
             "first-release-date": track.first_release_date,
             "releases": [_given({"title": track.album, "status": status, "date": date})
                          for status, date in track.releases]})
            for track in found[offset:][:min(int(call.query.get("limit", 25)), 100)]]}

    def _deezer(self, call: Call) -> Reply:
        def entry(track: Track) -> dict[str, Any]:
            short = track.title.split(" (")[0]
            return {"id": track.id, "type": "track", "readable": True, "title": track.title,
                    "title_short": short, "title_version": track.title[len(short):].strip(),
                    "preview": self._preview(track), "artist": {"name": track.artist},
                    "album": {"title": track.album}, "explicit_lyrics": track.rating == 1,
                    "explicit_content_lyrics": track.rating}

        if call.path == "search":
            found = self._search("deezer", call.query["q"])
            return 200, {"data": list(map(entry, found[:int(call.query.get("limit", 25))])),
                         "total": len(found)}
        for track in self._by_id("deezer", call.path.removeprefix("track/")):
            return 200, {**entry(track), "isrc": track.isrc,
                         "release_date": track.date or "0000-00-00"}
        return 200, {"error": {"type": "DataException", "message": "no data", "code": 800}}

    def _itunes(self, call: Call) -> Reply:
        found = (self._by_id("itunes", call.query["id"]) if call.path == "lookup"
                 else self._search("itunes", call.query["term"]))
        return 200, {"resultCount": len(found), "results": [
            {"wrapperType": "track", "kind": "song", "trackId": track.id, "trackName": track.title,
             "artistName": track.artist, "collectionName": track.album,
             **({"previewUrl": self._preview(track)} if track.has_preview else {}),
             **({"releaseDate": f"{track.date}T08:00:00Z"} if track.date else {})}
            for track in found]}

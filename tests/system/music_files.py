"""Made-up music files, and ways to fetch and measure their clips."""

import http.client
import json
import re
import subprocess
import urllib.parse
from contextlib import closing
from pathlib import Path
from typing import Any, Mapping, Optional

import pytest

from harness.programs import BIN_DIR
from raw_http import Answer

HAS_TAGLIB = b"TAGLIB_MISSING" not in (BIN_DIR / "yearworm").read_bytes()
needs_taglib = pytest.mark.skipif(not HAS_TAGLIB, reason="This build has no TagLib.")
TONE = "sine=frequency=440:duration=3"
_ENCODERS = {".mp3": "libmp3lame", ".flac": "flac", ".m4a": "aac", ".ogg": "libvorbis",
             ".opus": "libopus"}
EXTENSIONS = list(_ENCODERS)


def tags_of(number: int) -> dict[str, str]:
    return {"title": f"Serenade {number}", "artist": f"Orchestra {number}",
            "date": str(1950 + number % 70)}


def write_files(files: Mapping[Path, Mapping[str, str]], sound: str = TONE) -> None:
    """Each path gets its tags and `sound`, an ffmpeg filter, in the format of its extension."""
    command = ["ffmpeg", "-v", "error", "-nostdin", "-y", "-f", "lavfi", "-i", sound]
    for path, tags in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        for name, value in tags.items():
            command += ["-metadata", f"{name}={value}"]
        command += ["-c:a", _ENCODERS[path.suffix.lower()], f"file:{path}"]
    subprocess.run(command, check=True)


def make_folder(folder: Path, count: int, sound: str = TONE) -> Path:
    """Songs 0 to `count` - 1 of tags_of(), in every format by turns."""
    write_files({folder / f"{number}{EXTENSIONS[number % len(EXTENSIONS)]}": tags_of(number)
                 for number in range(count)}, sound)
    return folder


def fetch(url: str, method: str = "GET", host: Optional[str] = None, **headers: str) -> Answer:
    """`host`, as HOST:PORT, is asked in place of the URL's own."""
    parts = urllib.parse.urlsplit(url)
    with closing(http.client.HTTPConnection(host or parts.netloc, timeout=30)) as connection:
        connection.request(method, parts.path, headers=headers)
        response = connection.getresponse()
        return Answer(response.status, response.headers, response.read())


def probe(clip: bytes) -> Any:
    """What ffprobe says of the `format` and the `streams`. A pipe needs the index to come first."""
    return json.loads(subprocess.run(
        ["ffprobe", "-v", "error", "-of", "json", "-show_format", "-show_streams", "pipe:"],
        input=clip, capture_output=True, check=True).stdout)


def loudness(clip: bytes, seconds: float = 120) -> float:
    """Of its first `seconds`, in LUFS. Silence is -70."""
    log = subprocess.run(
        ["ffmpeg", "-i", "pipe:", "-af", f"atrim=0:{seconds},ebur128", "-f", "null", "-"],
        input=clip, capture_output=True, check=True).stderr.decode()
    return float(re.findall(r" I: +(\S+) LUFS", log)[-1])


def old_tag(encoding: str, frames: Mapping[str, str]) -> bytes:
    """An ID3v2.3 tag that claims to be in Latin-1."""
    tag = b""
    for name, text in frames.items():
        body = b"\0" + text.encode(encoding)
        tag += name.encode() + len(body).to_bytes(4, "big") + b"\0\0" + body
    return b"ID3\3\0\0\0\0\4\0" + tag.ljust(512, b"\0")


def write_old_mp3(path: Path, encoding: str, frames: Mapping[str, str], year_v1: str = "") -> None:
    """With an old_tag(), and perhaps an ID3v1 tag that has only a year."""
    sound = subprocess.check_output(["ffmpeg", "-v", "error", "-nostdin", "-f", "lavfi", "-i", TONE,
                                     "-id3v2_version", "0", "-f", "mp3", "-"])
    oldest = (b"TAG" + bytes(90) + year_v1.encode() + bytes(30) + b"\xff") if year_v1 else b""
    path.write_bytes(old_tag(encoding, frames) + sound + oldest)

"""Which of a service's URLs to try next, when, and for how long."""

import asyncio
import logging
import math
import random
import re
import time
from collections.abc import Sequence
from urllib.parse import urlsplit

from google.protobuf.message import Message

from ._errors import Code, Refusal, NoAnswer
from ._methods import SAME_REPLICA
from ._transport import NetworkFailure

_log = logging.getLogger("yearworm")

_FIRST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 2.0
_AVOID_FAILED_SECONDS = 60


def match_of(request: Message) -> str | None:
    """The match that a request is about, if its id is fit for a header and a URL."""
    match_id: str = getattr(request, "match_id", "")
    return match_id if re.fullmatch("[0-9a-fA-F]{8}[-0-9a-fA-F]{28}", match_id) else None


def _score(match_id: str, position: int) -> int:
    """How much a match prefers the replica at `position`. docs/api.md has the formula."""
    mixed = (int(match_id[:8], 16) + position * 0x9E3779B9) % 2**32
    for _ in range(2):
        mixed = (mixed ^ (mixed >> 16)) * 0x45D9F3B % 2**32
    return mixed


class Replicas:
    """The URLs of one service. It remembers when each of them last failed."""

    def __init__(self, urls: str | Sequence[str]) -> None:
        self._urls = [url.rstrip("/") for url in ([urls] if isinstance(urls, str) else urls)]
        if not self._urls:
            raise ValueError("A service needs at least one URL.")
        for url in self._urls:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError(f"{url!r} is not a URL like http://127.0.0.1:7412.")
        self._failure_times = dict.fromkeys(self._urls, -math.inf)

    def choose(self, match_id: str | None) -> str:
        """A match's calls go to the URL that it hashes to, unless that has failed lately.

        Other calls stay with one URL until it fails.
        """
        if match_id:
            healthy = [(_score(match_id, position), url) for position, url in enumerate(self._urls)
                       if time.monotonic() - self._failure_times[url] > _AVOID_FAILED_SECONDS]
            if healthy:
                return max(healthy)[1]
        return min(self._urls, key=self._failure_times.__getitem__)

    def pass_over(self, url: str) -> None:
        """Makes calls go elsewhere."""
        self._failure_times[url] = time.monotonic()


class Retries:
    """The tries of one call, or of one broken stream. None begins later than `seconds` from now.

    `repeatable` says whether the call may be sent again after a try that may have taken effect.
    """

    def __init__(self, replicas: Replicas, seconds: float, repeatable: bool = True) -> None:
        self._replicas = replicas
        self._deadline = time.monotonic() + seconds
        self._repeatable = repeatable
        self._pause = _FIRST_PAUSE_SECONDS
        self._outcome_unknown = False

    async def wait_or_raise(self, url: str, failure: Refusal | NetworkFailure) -> None:
        """Returns when it is time for the next try, or raises the error that ends the call."""
        # The random part keeps a dead replica's clients from all coming back at once.
        pause = self._pause * random.uniform(0.5, 1)
        self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS)
        if isinstance(failure, NetworkFailure):
            self._outcome_unknown |= failure.maybe_sent
        elif failure.code in (Code.UNAVAILABLE, Code.RESOURCE_EXHAUSTED):
            # A server that lost its database during a commit cannot tell whether it was made.
            self._outcome_unknown |= failure.code == Code.UNAVAILABLE
            pause += failure.retry_delay or 0
        else:
            raise failure
        if isinstance(failure, NetworkFailure) or failure.reason not in SAME_REPLICA:
            self._replicas.pass_over(url)

        too_late = time.monotonic() + pause >= self._deadline
        if too_late or (self._outcome_unknown and not self._repeatable):
            if isinstance(failure, Refusal) and not self._outcome_unknown:
                raise failure
            raise NoAnswer(f"Gave up on {url}: {failure}") from failure
        _log.warning("Trying again after a failure at %s: %s", url, failure)
        await asyncio.sleep(pause)

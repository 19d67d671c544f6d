"""The client, which opens and lists matches."""

import asyncio
import contextlib
import os
import weakref
from collections.abc import AsyncGenerator, Sequence
from typing import Any, Self

from yearworm.game.v1 import game_service_pb2 as api
from yearworm.game.v1.admin_service_pb2 import MatchSummary
from yearworm.game.v1.app_event_pb2 import AppEvent, ListEventsRequest
from yearworm.game.v1.group_pb2 import FindMatchesRequest, ListStandingsRequest, Standing
from yearworm.game.v1.match_pb2 import Match
from yearworm.game.v1.settings_pb2 import Settings

from ._calls import Calls
from ._connection import Connection
from ._errors import YearwormError
from ._failover import Replicas
from ._session import Credentials, MatchSession
from ._transport import Transport


class Yearworm(Calls):
    """A client of a Yearworm server, for any number of matches, on one event loop.

    Use it in `async with`, or call close(). A call that fails raises a Refusal or NoAnswer.

    game: The game service's HTTP URL, or those of several replicas to fail over between.
    deck: The same for the deck service. By default `game`, which is right behind a proxy.
    app_key: Your app's key, from the operator. The secret key opens the app's matches, decks,
        groups and people. The public key only creates matches and lists decks.
    admin_token: For the operator's calls.
    ca_file: A PEM file of the authorities to trust for HTTPS, instead of the system's.
    try_seconds: How long one try waits for its answer. Calls that are slow by nature get more.
    retry_seconds: How long to go on beginning new tries of a call, or of a broken stream.
    silence_seconds: How long a stream may be silent before it counts as broken. A healthy one
        is silent for up to 15 seconds.
    """

    def __init__(self, game: str | Sequence[str], *, deck: str | Sequence[str] | None = None,
                 app_key: str | None = None, admin_token: str | None = None,
                 ca_file: str | os.PathLike[str] | None = None, try_seconds: float = 5,
                 retry_seconds: float = 60, silence_seconds: float = 40) -> None:
        if try_seconds <= 0 or silence_seconds <= 0 or retry_seconds < 0:
            raise ValueError("try_seconds and silence_seconds must be over 0, and retry_seconds "
                             "at least 0.")
        self._connection = Connection(
            Transport(ca_file), Replicas(game), Replicas(game if deck is None else deck), app_key,
            admin_token, try_seconds, retry_seconds, silence_seconds)
        self._sessions: weakref.WeakSet[MatchSession] = weakref.WeakSet()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def create_match(self, names: str | Sequence[str] = (),
                           settings: Settings | None = None, *, team: str = "", group: str = "",
                           person_ids: str | Sequence[str] = ()) -> MatchSession:
        """Opens a lobby as its host, with a seat for each name. Others need `view.join_code`.

        team: Seats all the names together, as a team of this name.
        group: The people who play together, who get standings and hear no repeats. With the app's
            secret key, this is any name. Otherwise it is a random secret of 20 to 128 bytes.
        person_ids: The app's own id for each name, or "" for a guest. It takes the secret key.
        """
        created = await self.call(api.CreateMatchRequest(
            player_names=_listed(names), settings=settings, team=team, group=group,
            person_ids=_listed(person_ids)))
        return await self._enter(created.access_token, created.access_id, created.match)

    async def join_match(self, code: str, names: str | Sequence[str] = (), *, team: str = "",
                         person_ids: str | Sequence[str] = ()) -> MatchSession:
        """Takes a seat for each name in the match that has this join code, or none to watch.

        With `team`, the names become members of the seat of that name, which is opened if need be.
        `person_ids` is as in create_match(), and takes the secret key of the match's app.
        """
        joined = await self.call(api.JoinMatchRequest(
            join_code=code, player_names=_listed(names), team=team, person_ids=_listed(person_ids)))
        return await self._enter(joined.access_token, joined.access_id, joined.match)

    async def open_match(self, credentials: Credentials) -> MatchSession:
        """Comes back to a match with the `credentials` of an earlier session."""
        token = credentials.access_token
        found = await self.call(api.GetMatchRequest(match_id=credentials.match_id), token=token)
        return await self._enter(token, found.access_id, found.match)

    async def open_as_app(self, match_id: str) -> MatchSession:
        """Opens one of the app's matches with its secret key, so that no token has to be kept.

        The session acts as the host, and may move for any player.
        """
        if not (key := self._connection.app_key):
            raise ValueError("open_as_app() needs a client whose app_key is the app's secret key.")
        found = await self.call(api.GetMatchRequest(match_id=match_id), token=key)
        return await self._enter(key, found.access_id, found.match, as_app=True)

    async def open_as_viewer(self, watch_code: str) -> MatchSession:
        """Looks on with the code from a host's watch_code(). The session can only read."""
        return await self.open_match(Credentials(watch_code.partition(".")[0], watch_code))

    async def find_matches(self, *, group: str = "", person_id: str = "",
                           finished: bool | None = None, match_id_prefix: str = "",
                           page_size: int = 0) -> AsyncGenerator[MatchSummary, None]:
        """Yields the matches that pass every filter given, newest first, reading page by page.

        It takes the app's secret key, or else a group's secret as `group`.
        """
        async for page in self._pages(FindMatchesRequest(
                group=group, person_id=person_id, finished=finished,
                match_id_prefix=match_id_prefix, page_size=page_size)):
            for summary in page.matches:
                yield summary

    async def list_standings(self, *, group: str = "", person_id: str = "",
                             page_size: int = 0) -> AsyncGenerator[Standing, None]:
        """Yields the totals of a group's players, or of a person in each group, most wins first.

        It takes the app's secret key, or else a group's secret as `group`.
        """
        async for page in self._pages(
                ListStandingsRequest(group=group, person_id=person_id, page_size=page_size)):
            for standing in page.standings:
                yield standing

    async def events(self, after: str = "", *,
                     follow: bool = True) -> AsyncGenerator[AppEvent, None]:
        """Yields the app's events in order, and then waits for more, unless `follow` is false.

        To go on later, keep the `cursor` of the last one that you have dealt with, and give it as
        `after`. It takes the app's secret key.
        """
        request = ListEventsRequest(after=after, page_size=1000, wait_seconds=25 if follow else 0)
        while (events := (await self.call(request)).events) or follow:
            for event in events:
                request.after = event.cursor
                yield event

    async def close(self) -> None:
        """Closes this client's sessions and connections."""
        await asyncio.gather(*(session.close() for session in self._sessions))
        await self._connection.transport.close()

    async def _pages(
            self, request: FindMatchesRequest | ListStandingsRequest) -> AsyncGenerator[Any, None]:
        while True:
            page = await self.call(request)
            yield page
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def _enter(self, token: str, access_id: int, view: Match, *,
                     as_app: bool = False) -> MatchSession:
        session = MatchSession(self._connection, token, access_id, view, as_app=as_app)
        self._sessions.add(session)
        if not self._connection.clock.known:
            # This read tells the server's time. Its failure must not cost the caller the token.
            with contextlib.suppress(YearwormError, TimeoutError):
                async with asyncio.timeout(self._connection.try_seconds):
                    await self.call(api.GetMatchRequest(match_id=view.match_id), token=token)
        return session


def _listed(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names

"""The part that one access token, or an app, takes in a match."""

from collections.abc import AsyncGenerator, Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from google.protobuf.field_mask_pb2 import FieldMask
from google.protobuf.message import Message

from yearworm.game.v1 import game_service_pb2 as game
from yearworm.game.v1 import hosting_pb2 as hosting
from yearworm.game.v1.match_pb2 import Match, Member, Player
from yearworm.game.v1.move_pb2 import GuessField
from yearworm.game.v1.settings_pb2 import Settings

from ._connection import Connection
from ._moves import Action, guarded_move, player_id_at, players_by_seat
from ._watch import Watch


@dataclass(frozen=True)
class Credentials:
    """All that Yearworm.open_match() needs. The token is a secret, and cannot be shown again."""

    match_id: str
    access_token: str = field(repr=False)


class MatchSession:
    """A match, as one access token or its app sees and plays it. Yearworm makes these."""

    def __init__(self, connection: Connection, token: str, access_id: int, view: Match, *,
                 as_app: bool = False) -> None:
        self._connection = connection
        self._token = token
        self._access_id = access_id
        self._as_app = as_app
        self._view = view
        self._away_access_ids: frozenset[int] = frozenset()
        self._watches: set[Watch] = set()
        self._closed = False

    @property
    def credentials(self) -> Credentials:
        """What to save in order to come back. The match's id changes with a rematch.

        A session from open_as_app() has none, so that the app's key is never passed on by mistake.
        """
        if self._as_app:
            raise RuntimeError("An app's session has no access token. Come back with open_as_app("
                               "view.match_id), or get a player's token from reassign_seat().")
        return Credentials(self._view.match_id, self._token)

    @property
    def access_id(self) -> int:
        """The token's public number, as in `Player.access_id`. 0 for an app."""
        return self._access_id

    @property
    def view(self) -> Match:
        """The match as this session last gave it to you, in an update or a command's answer."""
        return self._view

    @property
    def my_seats(self) -> list[int]:
        """The seats that this token holds or shares, without departed ones.

        An app holds none, though it may move for any. player() gives what is in a seat.
        """
        return [seat for seat, player in players_by_seat(self._view).items()
                if not (player.departed or self._as_app)
                and any(person.access_id == self._access_id for person in _people_in(player))]

    def player(self, seat: int) -> Player:
        """Who has that seat in `view`. With more than 20 seats, it has only this token's own."""
        return players_by_seat(self._view)[seat]

    async def list_players(self) -> AsyncGenerator[Player, None]:
        """Yields every seat that has not departed, best first, reading page by page."""
        request = game.ListPlayersRequest(match_id=self._view.match_id, page_size=200)
        while True:
            page: game.ListPlayersResponse = await self._call(request)
            for player in page.players:
                yield player
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def is_away(self, who: Player | Member) -> bool:
        """Whether the connection of this player or member has gone, or of all a team's members.

        It is a hint, and is kept up to date only while you read updates().
        """
        return all(person.access_id in self._away_access_ids for person in _people_in(who))

    @property
    def is_host(self) -> bool:
        """Whether this token has the host's role in `view`. An app always has it."""
        return self._as_app or self._view.host_access_id == self._access_id

    def server_now(self) -> datetime:
        """The time on the server's clock, in UTC. Compare `view.deadlines` with this."""
        return self._connection.clock.now()

    async def updates(self, *, follow_rematch: bool = False, own_guess: bool = False,
                      on_presence: Callable[[frozenset[int]], object] | None = None,
                      ) -> AsyncGenerator[game.Update, None]:
        """Yields a snapshot of the match as it stands, and then every change, until the end.

        A broken or silent stream is resumed, with no gap and no repeat. If the server's history
        has changed meanwhile, another snapshot comes, whose version may be lower. One also comes
        after a player was erased. In Together, and for a viewer, every update is a snapshot of the
        latest view: versions may be skipped, but no reveal.

        With `own_guess`, each seat sees its own guess, which a team shares, in `Player.answer`.

        With `follow_rematch`, it waits after the end for someone to ask for a rematch, moves this
        session there, and goes on with a snapshot of the new lobby.

        `on_presence` gets the access ids of the tokens whose connection has gone, whenever they
        change. That is no change to the match, so nothing is yielded for it.
        """
        def note_presence(away: frozenset[int]) -> None:
            before, self._away_access_ids = self._away_access_ids, away
            if on_presence and away != before:
                on_presence(away)

        previous_id = match_id = self._view.match_id
        while match_id and not self._closed:
            request = game.WatchMatchRequest(match_id=match_id, await_rematch=follow_rematch,
                                             own_guess=own_guess)
            watch = Watch(self._connection, request, self._token, note_presence)
            self._watches.add(watch)
            rematch_id = ""
            try:
                while update := await watch.next():
                    # rematch() may have moved the session on already, and it must not go back.
                    if self._view.match_id in (previous_id, match_id):
                        self._view = update.match
                    rematch_id = update.match.rematch_id
                    yield update
            finally:
                self._watches.remove(watch)
                await watch.close()
            previous_id, match_id = match_id, rematch_id if follow_rematch else ""

    async def move(self, action: Action, *, seat: int | None = None, player_id: int = 0,
                   guess_fields: Sequence["GuessField.ValueType"] = (),
                   view: Match | None = None) -> game.SubmitMoveResponse:
        """Makes a move, such as Move.Place(slot=0), for the player in `seat` or with `player_id`.

        With neither, the server works out whose move it is, and an app moves as the host.
        `player_id` may be that of a team's member. With `guess_fields`, a guess changes only those.

        The move is for the card that is in play in `view`, and a challenge is for the placement
        there. If either has changed, it is refused as STALE_MOVE. The default is this session's
        `view`. Pass the one that the player saw, if another task may have read updates since.
        A seat, also one that the action names, means the player who has it in that view.
        """
        view = self._view if view is None else view
        move = guarded_move(action, seat, player_id, view)
        move.guess_fields.extend(guess_fields)
        response: game.SubmitMoveResponse = await self._call(
            game.SubmitMoveRequest(match_id=view.match_id, move=move), self._watches)
        self._keep_if_newer(response.match)
        return response

    async def start(self) -> Match:
        """Deals the cards and begins the first turn. For the host."""
        return await self._change(game.StartMatchRequest(match_id=self._view.match_id))

    async def update_lobby(self, settings: Settings, *, fields: Sequence[str] = ()) -> Match:
        """Changes the settings that are set in `settings`, before the start. For the host.

        With `fields`, it changes only those, and one that is not set goes back to its default.
        """
        return await self._change(game.UpdateLobbyRequest(
            match_id=self._view.match_id, settings=settings,
            update_mask=FieldMask(paths=fields) if fields else None))

    async def lock(self) -> Match:
        """Closes the match to new players and spectators. For the host."""
        return await self._change(hosting.LockMatchRequest(match_id=self._view.match_id))

    async def unlock(self) -> Match:
        """Lets people join again. For the host."""
        return await self._change(
            hosting.LockMatchRequest(match_id=self._view.match_id, unlock=True))

    async def change_join_code(self) -> Match:
        """Gives the match a new `join_code`. The old one stops working. For the host."""
        return await self._change(hosting.ChangeJoinCodeRequest(match_id=self._view.match_id))

    async def watch_code(self) -> str:
        """What viewers give to Yearworm.open_as_viewer(). For the host."""
        request = hosting.GetWatchCodeRequest(match_id=self._view.match_id)
        return str((await self._call(request)).watch_code)

    async def change_watch_code(self) -> str:
        """Returns a new watch code, and shuts the old one's viewers out. For the host."""
        response = await self._call(hosting.ChangeWatchCodeRequest(match_id=self._view.match_id))
        self._keep_if_newer(response.match)
        return str(response.watch_code)

    async def revoke_access(self, access_id: int) -> Match:
        """Shuts a token out of the match and its rematch. Its seats stay. For the host."""
        return await self._change(
            hosting.RevokeAccessRequest(match_id=self._view.match_id, access_id=access_id))

    async def transfer_host(self, access_id: int) -> Match:
        """Hands the host's role to a player's or a spectator's token. For the host."""
        return await self._change(
            hosting.TransferHostRequest(match_id=self._view.match_id, access_id=access_id))

    async def reissue_host_token(self) -> Credentials:
        """Returns new credentials with the host's role and seats. For the host.

        The host's old token is revoked. If that is this session's, go on with open_match().
        """
        return await self._issue(hosting.ReissueHostTokenRequest(match_id=self._view.match_id))

    async def reassign_seat(self, seat: int | None = None, *, player_id: int = 0,
                            person_id: str = "", view: Match | None = None) -> Credentials:
        """Takes a seat from its token, and returns new credentials for its player. For the host.

        Name the player by their seat in `view`, by their `player_id` or, as an app, by `person_id`.
        A member of a team goes by one of the last two.
        """
        view = self._view if view is None else view
        return await self._issue(game.ReassignSeatRequest(
            match_id=view.match_id, seat=seat, player_id=player_id or player_id_at(seat, view),
            person_id=person_id))

    async def people(self) -> dict[str, int]:
        """The `player_id` of each person who is in the match now, by their person id.

        It leaves out those who have departed. Only an app is told: for a token, it is empty.
        """
        found: game.GetMatchResponse = await self._call(
            game.GetMatchRequest(match_id=self._view.match_id))
        players = list(found.match.players)
        if found.people and found.match.crowd.seats > len(players):
            players = [player async for player in self.list_players()]
        present = {person.player_id for player in players if not player.departed
                   for person in _people_in(player)}
        return {each.person_id: each.player_id for each in found.people
                if each.player_id in present}

    async def rematch(self) -> Match:
        """Opens the lobby that follows this finished match, and moves this session there.

        A match has only one rematch, so everyone who asks gets the same.
        """
        finished_id = self._view.match_id
        response = await self._call(game.CreateRematchRequest(match_id=finished_id))
        if self._view.match_id == finished_id:
            self._view = response.match
        return self._keep_if_newer(response.match)

    async def media(self) -> game.GetMediaResponse:
        """The ways to hear the card in `view`. Refused as STALE_MOVE if another is in play."""
        response: game.GetMediaResponse = await self._call(
            game.GetMediaRequest(match_id=self._view.match_id, draw=self._view.turn.draw))
        return response

    async def close(self) -> None:
        """Ends every loop over updates(). The seats stay in the match: to go, use Move.Leave."""
        self._closed = True
        for watch in list(self._watches):
            await watch.close()

    async def _call(self, request: Message, lines: Collection[Watch] = ()) -> Any:
        if self._closed:
            raise RuntimeError("This MatchSession is closed.")
        return await self._connection.call(request, self._token, lines)

    async def _change(self, request: Message) -> Match:
        return self._keep_if_newer((await self._call(request)).match)

    async def _issue(self, request: Message) -> Credentials:
        response = await self._call(request)
        return Credentials(self._keep_if_newer(response.match).match_id, response.access_token)

    def _keep_if_newer(self, view: Match) -> Match:
        if view.match_id == self._view.match_id and view.version > self._view.version:
            self._view = view
        return view


def _people_in(who: Player | Member) -> Sequence[Player | Member]:
    """A team's members, or else the one person."""
    return who.members if isinstance(who, Player) and who.members else [who]

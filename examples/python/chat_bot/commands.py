"""What the bot does with each message. It asks the server for all that it needs to know.

A community is a group, a user is a person, and a community's playlist is a deck of the app.
"""

import hashlib

from yearworm import Action, MatchSession, Reason, Refusal, Yearworm, YearwormError
from yearworm.deck.v1 import GetDeckRequest, ImportDeckRequest
from yearworm.game.v1 import (ErasePersonRequest, Guess, ListPlayersRequest, ListStandingsRequest,
                              Match, Move, Settings)

import chat
from announcer import Announcer, show, slots_of
from chat import Message

HELP = ("Say: playlist TITLE,ARTIST,YEAR;... | new | join | start | place SLOT | "
        "guess TITLE / ARTIST | challenge SLOT | pass | reveal | accept | next | skip | buy | "
        "leave | finish | show | top | device | forget me | new together | mine | commit")
HOSTS_MOVES = (Move.Reveal, Move.Next, Move.Override, Move.Finish)


class Declined(Exception):
    """The bot's own refusal, with a sentence for the user."""


class Bot:
    def __init__(self, client: Yearworm) -> None:
        self._client = client
        # By match id. A restart loses nothing here, since resume() makes them again.
        self._announcers: dict[str, Announcer] = {}

    async def resume(self) -> None:
        async for summary in self._client.find_matches(finished=False):
            if summary.group:
                await self._open(summary.group, summary.match_id)

    async def hear(self, message: Message) -> None:
        try:
            await self._obey(message)
        except (Declined, YearwormError) as error:
            chat.say(message.community, f"Sorry, {message.user}. {error}")

    async def _obey(self, message: Message) -> None:
        match message.text.split(maxsplit=1):
            case ["help"]:
                chat.say(message.community, HELP)
            case ["playlist", songs]:
                await self._import_playlist(message.community, songs)
            case ["new"]:
                await self._create(message, Settings(target=3, challenge_window_seconds=30))
            case ["new", "together"]:
                await self._create(message, Settings(target=3, together=True, preview_seconds=0))
            case ["mine"]:
                match, player_id = await self._seat_of(message)
                found = await self._client.call(
                    ListPlayersRequest(match_id=match.view.match_id, player_id=player_id))
                chat.whisper(message.user, slots_of(found.players[0]))
            case ["join"]:
                await self._join(message)
            case ["start"]:
                match, _ = await self._seat_of(message)
                await self._announced(await match.start())
            case ["show"]:
                match = await self._match_of(message.community)
                await show(self._client, message.community, match.view)
            case ["top"]:
                await self._show_leaderboard(message.community)
            case ["device"]:
                match, _ = await self._seat_of(message)
                seat = await match.reassign_seat(person_id=message.user)
                chat.whisper(message.user, f"Match {seat.match_id}, token {seat.access_token}")
            case ["forget", "me"]:
                await self._forget(message.user)
            case _ if action := _action_in(message.text):
                # Without a player, the app's key would make the move as the host.
                match, player_id = await self._seat_of(message)
                if match.view.HasField("crowd") and isinstance(action, HOSTS_MOVES):
                    player_id = 0  # Together is led by its host, and the bot lets any player lead.
                await match.move(action, player_id=player_id)
                await self._announced(match.view)

    async def _import_playlist(self, community: str, songs: str) -> None:
        rows = "\n".join(["title,artist,year", *songs.split(";")])
        imported = await self._client.call(
            ImportDeckRequest(deck=_deck_of(community), file=rows.encode(), replace=True))
        chat.say(community, f"The playlist has {imported.deck.song_count} songs.")
        for row in imported.report.skipped[:3]:
            chat.say(community, f"Left out song {row.row - 1}: {row.reason}")

    async def _create(self, message: Message, settings: Settings) -> None:
        if await self._find(message.community):
            raise Declined("A match is under way. Say `join`, or `finish` if you are in it.")
        try:
            found = await self._client.call(GetDeckRequest(deck=_deck_of(message.community)))
            settings.decks.append(found.deck.name)
        except Refusal as refusal:
            if refusal.reason != Reason.DECK_NOT_FOUND:
                raise
        # The host gets no seat, so that no player's own token ever has the host's powers.
        await self._client.create_match(settings=settings, group=message.community)
        await self._join(message)

    async def _join(self, message: Message) -> None:
        code = (await self._match_of(message.community)).view.join_code
        joined = await self._client.join_match(code, message.user, person_ids=message.user)
        await self._announced(joined.view)

    async def _show_leaderboard(self, community: str) -> None:
        top = await self._client.call(ListStandingsRequest(group=community, page_size=10))
        for each in top.standings:
            chat.say(community, f"{each.name}: won {each.wins} of {each.matches}, placed "
                                f"{each.right_placements} of {each.placements} right.")
        if not top.standings:
            chat.say(community, "Nobody has finished a match yet.")

    async def _forget(self, user: str) -> None:
        # An erased player keeps their seat, and the others would wait for its turns.
        async for summary in self._client.find_matches(person_id=user, finished=False):
            match = await self._client.open_as_app(summary.match_id)
            if player_id := (await match.people()).get(user):
                await match.move(Move.Leave(), player_id=player_id)
                await self._announced(match.view)
        await self._client.call(ErasePersonRequest(person_id=user))
        chat.whisper(user, "Your name and your guesses are erased, in every community.")

    async def _seat_of(self, message: Message) -> tuple[MatchSession, int]:
        """The community's match, and the sender's player id in it."""
        match = await self._match_of(message.community)
        if not (player_id := (await match.people()).get(message.user)):
            raise Declined("You are not in this match. Say `join` before it starts.")
        return match, player_id

    async def _match_of(self, community: str) -> MatchSession:
        if not (match_id := await self._find(community)):
            raise Declined("There is no match. Say `new` to open one.")
        return await self._open(community, match_id)

    async def _find(self, community: str) -> str | None:
        async for summary in self._client.find_matches(group=community, finished=False):
            return summary.match_id
        return None

    async def _open(self, community: str, match_id: str) -> MatchSession:
        """Also sees to it that an announcer is listening before anything changes."""
        match = await self._client.open_as_app(match_id)
        if match_id not in self._announcers:
            announcer = self._announcers[match_id] = Announcer(self._client, community, match_id)
            announcer.task.add_done_callback(lambda _: self._announcers.pop(match_id))
        await self._announced(match.view)
        return match

    async def _announced(self, view: Match) -> None:
        """Waits for the announcer, so that the bot's lines come in the order of the messages."""
        if announcer := self._announcers.get(view.match_id):
            await announcer.catch_up(view.version)


def _deck_of(community: str) -> str:
    # A deck's name is short, ignores case and has no commas, so not every community's would do.
    return "playlist-" + hashlib.sha256(community.encode()).hexdigest()[:32]


def _action_in(text: str) -> Action | None:
    """None for ordinary chat. Whether the move is allowed is for the server to say."""
    match text.split(maxsplit=1):
        case ["place", slot] if slot.isdecimal() and len(slot) < 4:
            return Move.Place(slot=int(slot))
        case ["challenge", slot] if slot.isdecimal() and len(slot) < 4:
            return Move.Challenge(slot=int(slot))
        case ["guess", name]:
            title, _, artist = name.partition(" / ")
            return Guess(title=title, artist=artist)
    plain: dict[str, Action] = {
        "pass": Move.Pass(), "reveal": Move.Reveal(), "accept": Move.Override(),
        "next": Move.Next(), "skip": Move.Skip(), "buy": Move.Buy(), "leave": Move.Leave(),
        "finish": Move.Finish(), "commit": Move.Commit()}
    return plain.get(text)

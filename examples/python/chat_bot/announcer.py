"""Tells a community what happens in its match, whoever made the move and wherever."""

import asyncio

from yearworm import Yearworm, YearwormError
from yearworm.deck.v1 import QR_FORMAT_MATRIX, RenderQrRequest
from yearworm.game.v1 import PHASE_LOBBY, Event, Match, Player

import chat


class Announcer:
    """Follows one match in a task of its own, which ends with the match."""

    def __init__(self, client: Yearworm, community: str, match_id: str) -> None:
        self._client = client
        self._community = community
        self._announced_version = 0
        self._last_said = ""
        self._progress = asyncio.Event()
        self.task = asyncio.create_task(self._follow(match_id))
        self.task.add_done_callback(lambda _: self._progress.set())

    async def catch_up(self, version: int) -> None:
        """Returns once the community has heard of this version of the match."""
        while self._announced_version < version and not self.task.done():
            self._progress.clear()
            await self._progress.wait()

    def _is_news(self, view: Match) -> bool:
        """In Together every update is a snapshot, and most only count one more answer."""
        before, self._last_said = self._last_said, _where_it_stands(view)
        return not view.HasField("crowd") or self._last_said != before

    async def _follow(self, match_id: str) -> None:
        try:
            match = await self._client.open_as_app(match_id)
            async for update in match.updates():
                if update.snapshot and self._is_news(update.match):
                    await show(self._client, self._community, update.match)
                for event in update.events:
                    if event.HasField("link_released"):
                        await _show_song(self._client, self._community, update.match)
                    elif line := _describe(event, update.match):
                        chat.say(self._community, line)
                self._announced_version = update.version
                self._progress.set()
        except YearwormError as error:
            chat.say(self._community, f"I have lost sight of the match. {error} Try `show`.")


async def show(client: Yearworm, community: str, view: Match) -> None:
    """Says where the match stands, for those who have not followed it."""
    chat.say(community, _where_it_stands(view))
    if view.turn.qr_payload and not view.turn.HasField("result") and not view.finished:
        await _show_song(client, community, view)


async def _show_song(client: Yearworm, community: str, view: Match) -> None:
    if not view.turn.qr_payload:
        chat.say(community, "This song has no link that I could show. Ask for another.")
        return
    # A chat's preview of a link gives the title away.
    code = await client.call(RenderQrRequest(payload=view.turn.qr_payload, format=QR_FORMAT_MATRIX))
    chat.show_qr_code(community, code.matrix.rows)


def _where_together_stands(view: Match) -> str:
    crowd = view.crowd
    leaders = ", ".join(f"{each.place}. {each.name} ({each.card_count})"
                        for each in crowd.leaders[:3])
    if view.finished:
        return f"The match is over. {leaders}"
    if view.phase == PHASE_LOBBY:
        return f"A match for everyone is open, with {crowd.seats} in. Say `join`, and then `start`."
    if crowd.HasField("result"):
        card = crowd.result.card
        return (f"{card.title} by {card.artist}, {card.year}. {crowd.result.won} of "
                f"{crowd.result.answered} get the card. {leaders}")
    return (f"Round {view.round}. Say `mine` for your slots, and then `place SLOT` and `commit`, "
            "where only I can read it.")


def slots_of(player: Player) -> str:
    slots = [f"({slot}) {card.year}" for slot, card in enumerate(player.timeline)]
    return f"{' '.join(slots)} ({len(slots)})"


def _where_it_stands(view: Match) -> str:
    if view.HasField("crowd"):
        return _where_together_stands(view)
    if view.finished:
        winners = " and ".join(view.players[seat].name for seat in view.winner_seats)
        return f"Won by {winners}." if winners else "The match is over."
    if view.phase == PHASE_LOBBY:
        names = "".join(f" {player.name} is in." for player in view.players)
        return f"A match is open.{names} Say `join`, and then `start`."
    if view.turn.HasField("result"):
        result, card = view.turn.result, view.turn.result.card
        owner = view.players[result.owner_seat].name if result.HasField("owner_seat") else "Nobody"
        return f"{card.title} by {card.artist}, {card.year}. {owner} gets the card."
    player = view.players[view.active_seat]
    if view.turn.HasField("slot"):
        return f"{player.name} picks slot {view.turn.slot}. Others may `challenge` or `pass`."
    return f"{player.name}, where does it go? {slots_of(player)}"


def _describe(event: Event, view: Match) -> str:
    """Empty for the events that the bot passes over, and for those of a newer server."""
    match event.WhichOneof("kind"):
        case "player_joined":
            return f"{event.player_joined.name} joins."
        case "player_departed":
            return f"{event.player_departed.name} leaves."
        case "pause_changed":
            return "The match is paused." if event.pause_changed.paused else "The match goes on."
        case "guess_made":
            return f"{view.players[event.guess_made.seat].name}'s guess is in."
        case "card_discarded":
            card = event.card_discarded.card
            return f"That was {card.title} by {card.artist}, {card.year}."
        case "challenge_called":
            return f"{view.players[event.challenge_called.seat].name} challenges."
        case "tokens_changed" if view.turn.HasField("result") and event.tokens_changed.change > 0:
            return f"{view.players[event.tokens_changed.seat].name} earns a token."
        case "card_drawn" | "card_placed" | "card_revealed" | "name_overridden" | "match_finished":
            return _where_it_stands(view)
    return ""

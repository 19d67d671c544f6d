"""A match played by command line, on a deck whose answers the test knows."""

from typing import Any, NamedTuple

from harness.cli import Cli

DECK = "known-answers"


class Song(NamedTuple):
    title: str
    artist: str
    year: int


_WORDS = ("Amber Breeze Copper Dancing Evening Falcon Garden Harbour Island Jungle").split()
# Every year is different, so that a card has exactly one right slot.
SONGS = {f"https://open.spotify.com/track/{10 * i + j:022}":
         Song(f"{first} {second} Serenade", f"{second} {first} Orchestra", 1920 + 10 * i + j)
         for i, first in enumerate(_WORDS) for j, second in enumerate(_WORDS)}


def import_deck(cli: Cli) -> None:
    rows = "".join(f"{song.title},{song.artist},{song.year},{link}\n"
                   for link, song in SONGS.items())
    cli.run("deck", "import", "-", "--name", DECK, stdin="title,artist,year,link\n" + rows)


class ScriptMatch:
    """Created by `cli` as its host. `view` is the last one that a command of this object gave."""

    def __init__(self, cli: Cli, players: str, *settings: object, start: bool = True) -> None:
        self.cli = cli
        created = cli.json("match", "create", "--players", players, "--deck", DECK, *settings)
        self.id, self.code = created["match_id"], created["join_code"]
        self.token, self.view = created["access_token"], created["match"]
        if start:
            self.start()

    def _keep(self, *arguments: object) -> Any:
        self.view = self.cli.json(*arguments)["match"]
        return self.view

    def start(self) -> Any:
        return self._keep("match", "start", self.id)

    def show(self, *flags: object) -> Any:
        return self._keep("match", "show", self.id, *flags)

    def move(self, *words: object) -> Any:
        return self._keep("move", self.id, *words)

    def refusal(self, *words: object) -> str:
        return str(self.cli.refusal("move", self.id, *words)["reason"])

    @property
    def song(self) -> Song:
        return SONGS[self.view["turn"]["qr_payload"]]

    @property
    def name(self) -> tuple[str, ...]:
        """The flags that name the song rightly."""
        return ("--title", self.song.title, "--artist", self.song.artist)

    @property
    def right_slot(self) -> int:
        timeline = self.view["players"][self.view["active_seat"]]["timeline"]
        return sum(card["year"] < self.song.year for card in timeline)

    @property
    def wrong_slot(self) -> int:
        return 0 if self.right_slot else 1

    @property
    def tokens(self) -> list[int]:
        return [player["tokens"] for player in self.view["players"]]

    @property
    def cards(self) -> list[int]:
        return [len(player["timeline"]) for player in self.view["players"]]

    def take_turn(self, slot: int) -> None:
        self.move("place", slot)
        self.move("reveal")
        self.move("next")

"""Terminals, and decks whose answers a test can work out from the screen."""

import re

import pytest

from harness.cli import Cli
from play_terminal import Terminal

__all__ = ["decades", "play", "songs"]

TRACK = "https://open.spotify.com/track/"


@pytest.fixture
def play(cli, cleanup):
    def start(*arguments, user=cli, **options):
        return cleanup.enter_context(Terminal(user, *arguments, **options))
    return start


@pytest.fixture
def songs(cli):
    """What someone who knows every song would know from hearing it."""
    return {song["qr_payload"]: song for song in cli.lines("deck", "export", "builtin")}


def import_deck(cli, name, rows):
    cli.run("deck", "import", "-", "--name", name, "--replace",
            stdin="title,artist,year,link\n" + "".join(f"{row}\n" for row in rows))


@pytest.fixture(scope="module")
def decades(stack, tmp_path_factory):
    """A deck in which no two songs share a year, so that exactly one slot is right."""
    rows = [f"Melody of {year},Orchestra {year},{year},{TRACK}{year:022}"
            for year in range(1950, 2020)]
    import_deck(Cli(tmp_path_factory.mktemp("home"), stack.client_env), "decades", rows)
    return "decades"


def slot_for(terminal, year):
    """The right slot, from the years on the cards of the timeline on screen."""
    years = re.findall(r"[│┃] (\d{4}) ", terminal.text)
    assert years, terminal.text
    return sum(int(shown) <= year for shown in years)


def heard_year(terminal):
    return int(terminal.scan().removeprefix(TRACK))

"""The pictures in docs/images/. scripts/make-pictures runs this; its name keeps it out of CI."""

import shutil

from harness import api
from harness.programs import ROOT
from play_terminal import Terminal
from web_party import *  # noqa: F401,F403
from web_party import Party, urls_of

IMAGES = ROOT / "docs/images"


def play_turns(cli, songs, match_id, turns, *flags):
    """Every fifth card goes first on its timeline, and the others where they belong."""
    view = cli.json("match", "show", match_id, *flags)["match"]
    for turn in range(turns):
        year = songs[view["turn"]["qr_payload"]]["year"]
        slot = sum(card["year"] < year for card in view["players"][view["active_seat"]]["timeline"])
        for move in (("place", 0 if turn % 5 == 4 else slot), ("reveal",), ("next",)):
            view = cli.json("move", match_id, *move, *flags)["match"]


def test_the_terminals_picture_has_a_code_that_scans(new_cli):
    cli = new_cli()
    with Terminal(cli, "Ann", "Bo", "Cy", "--seed", 5, rows=25, columns=110) as terminal:
        terminal.see("Ann, when", timeout=90)
        songs = {song["qr_payload"]: song for song in cli.lines("deck", "export", "builtin")}
        play_turns(cli, songs, cli.json("match", "list")["match_id"], 12)
        terminal.see("Ann, when")
        terminal.press("2", then="Enter place it here")
        assert terminal.scan() in songs
        terminal.picture().save(IMAGES / "terminal.png", optimize=True)


def test_the_tables_picture_has_a_code_that_scans(stack, cli, open_page):
    party = Party(open_page(urls_of(stack)), cli, api.game.MODE_ORIGINAL, 10)
    party.run("match", "update", "--seed", 5, "--challenge-window-seconds", 0)
    names = [word for name in ("Ann", "Bo", "Cy", "Di") for word in ("--name", name)]
    cli.run("match", "join", party.code, *names)
    party.run("match", "start")
    play_turns(cli, party.songs, party.match_id, 17)
    cli.run("move", party.match_id, "place", 2)
    cli.run("move", party.match_id, "challenge", 1, "--as", "Di")
    party.tv.find(".doubt")
    assert party.tv.scan("table", ".flip .qr") in party.songs
    shutil.copy(party.tv.picture("table"), IMAGES / "web-table.png")

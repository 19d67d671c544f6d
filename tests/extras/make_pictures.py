"""The pictures in docs/images/. scripts/make-pictures runs this; its name keeps it out of CI."""

from PIL import Image, ImageOps

from harness.programs import ROOT
from play_terminal import Terminal
from web_party import *  # noqa: F401,F403
from web_party import Party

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


def test_the_partys_picture_has_a_tv_and_two_phones(page):
    party = Party(page, together=True, seed=5)
    party.run("match", "update", "--preview-seconds", 0)
    phones = [party.join("Ann"), party.join("Bo")]
    others = ["Cy", "Di", "Ed", "Flo", "Gus", "Grandma"]
    token = party.seat(*others)
    for round_ in range(3):
        party.tv.press("Next" if round_ else "Start")
        phones[0].find("#title")
        for seat in range(2, 2 + len(others)):
            right = party.slots(seat)[0]
            slot = right if (seat + round_) % 3 else abs(right - 1)
            party.move(token, seat=seat, place={"slot": slot})
            party.move(token, seat=seat, commit={})
        phones[0].fill("#title", party.song()["title"])
        phones[0].fill("#artist", party.song()["artist"])
        for seat, phone in enumerate(phones):
            phone.press(party.slots(seat)[2 if seat == round_ == 1 else 1])
        phones[1].script("document.querySelector('.body').scrollTo(0, 0)")
        phones[1].find(".chosen")
        answering = phones[1].picture("answering")
        for phone in phones:
            phone.press("Lock it in")
        party.tv.find(".spread")
    phones[0].find(".front")
    picture = Image.new("RGBA", (2000, 736))
    for path, corner in ((answering, (0, 152)), (party.tv.picture("tv"), (352, 0)),
                         (phones[0].picture("won"), (1664, 152))):
        picture.paste(ImageOps.expand(Image.open(path), 8, "#444"), corner)
    picture.quantize(256).save(IMAGES / "party.png", optimize=True)

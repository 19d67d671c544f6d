"""Writes a database of the built release into stored/, where a test keeps opening it for good.

    cd tests/system && python3 -m faults.stored_database 1.5

Add one when a release changes what is stored, and never write an old one again.
"""

import json
import random
import subprocess
import sys
from pathlib import Path

from google.protobuf import json_format

from faults import songs
from faults.crowd import make_some_move
from faults.large_matches import play_past_a_checkpoint
from faults.ledger import Caller, Table, new_id
from harness.api import bearer, deck, game
from harness.apps import APP_KEYS, BOT_KEY, WAITING_NOTES, AppMatch, call, new_app
from harness.postgres import Postgres, program
from harness.programs import wait_until
from harness.stack import Stack

FOLDER = Path(__file__).parent.parent / "stored"
SONGS = 30
APP_SONGS = 12
GROUP = "pub quiz"
STORED_APP = "stored"
CLIP_DECK = "clipped"
DOUBTED_DECK = "doubted"
# The service checks only how a clip begins.
CLIP = b"\0\0\0\x18ftypM4A stored"
# Comments, psql's own commands, and a setting that PostgreSQL 15 and 16 lack.
_LEFT_OUT = ("--", "\\", "SET transaction_timeout")


def _play(caller: Caller) -> dict[str, Table]:
    finished = Table(caller, decks=[songs.DECK], target=4).start()
    chance = random.Random(1)
    while not finished.view.finished:
        make_some_move(finished, chance)

    # In PRO, with a secret guess from each side: the placement is wrong, the challenge right.
    running = Table(caller, decks=[songs.DECK], mode=game.MODE_PRO).start()
    number = songs.number_of(running.view.turn.qr_payload)
    right = int(running.view.players[0].timeline[0].year < songs.year(number))
    running.move(0, guess={"title": "A Secret Guess"})
    running.move(0, place={"slot": 1 - right})
    running.move(1, challenge={"slot": right, "guess": {"title": songs.title(number),
                                                        "artist": songs.artist(number)}})

    # In Expert, with a team, a turn that was taken back, and a secret year.
    teams = Table(caller, decks=[songs.DECK], mode=game.MODE_EXPERT, rounds=3)
    caller.call("JoinMatch", game.JoinMatchRequest(
        request_id=new_id(), join_code=teams.view.join_code, player_names=["Cy"], team="Ann"))
    teams.start()
    for move in ({"buy": {}}, {"take_back": {}}, {"place": {"slot": 0}}, {"guess": {"year": 1066}}):
        teams.move(0, **move)

    # With a secret guess that only its checkpoint and one early row hold.
    long = Table(caller, decks=[songs.DECK], mode=game.MODE_PRO).start()
    long.move(0, guess={"title": "An Early Guess"})
    play_past_a_checkpoint(long)

    paused = Table(caller, decks=[songs.DECK], seed=7, turn_seconds=600).start()
    paused.move(0, pause={})

    # In its second round, with a result behind it and a sealed answer.
    together = Table(caller, decks=[songs.DECK], together=True, preview_seconds=0).start()
    for move in ({"place": {"slot": 0}}, {"reveal": {}}, {"next": {}}, {"place": {"slot": 1}},
                 {"guess": {"title": "A Sealed Guess"}}):
        together.move(0, **move)
    return {"finished": finished, "running": running, "teams": teams, "long": long,
            "paused": paused, "together": together,
            "lobby": Table(caller, decks=[songs.DECK])}


def _store_a_clip(stack: Stack) -> None:
    token = bearer(stack.admin_token)
    stack.deck.stub.CreateDeck(deck.CreateDeckRequest(deck=CLIP_DECK), metadata=token)
    song = {"title": "Hum", "artist": "Nobody", "year": 1999, "explicit_lyrics": True}
    stack.deck.stub.EditSongs(deck.EditSongsRequest(
        deck=CLIP_DECK, edits=[{"add": song, "clip": {"audio": CLIP}}]), metadata=token)


def _store_a_doubt_and_a_correction(stack: Stack) -> None:
    token = bearer(stack.admin_token)
    stack.deck.stub.ImportDeck(deck.ImportDeckRequest(deck=DOUBTED_DECK, file=(
        b"title,artist,year,album,explicit\nOne,Band,2001,Hits,no\nTwo,Band,2001,Hits,no\n")),
        metadata=token)
    song = stack.deck.stub.ListSongs(deck.ListSongsRequest(deck=DOUBTED_DECK),
                                     metadata=token).songs[1]
    stack.deck.stub.UpdateSong(deck.UpdateSongRequest(
        deck=DOUBTED_DECK, song={"song_id": song.song_id, "year": 1977}), metadata=token)


def _play_as_app(stack: Stack) -> None:
    """On a deck of the app's own, a match of its group, and a rematch with an erased player."""
    songs.import_deck(stack.deck, range(100, 100 + APP_SONGS), credential=BOT_KEY)
    match = AppMatch(stack.game, BOT_KEY, group=GROUP, person_ids=["ann", "bo"],
                     settings={"decks": [songs.DECK]})
    match.start().move(place={"slot": 0}).move(reveal={}).move(finish={})
    match.rematch().start().do("LockMatch")
    call(stack.game, "ErasePerson", BOT_KEY, person_id="bo")


def _store_an_app(stack: Stack) -> str:
    """With a quota, events, a webhook, and a report on its own deck. Gives its key."""
    app, key, _ = new_app(stack.game, STORED_APP, quotas={"max_decks": 1})
    songs.import_deck(stack.deck, range(APP_SONGS), credential=key)
    match = AppMatch(stack.game, key, person_ids=["ann", ""], settings={"decks": [songs.DECK]})
    match.start().reveal().move(correct={"year": 1999}).move(finish={})
    call(stack.game, "SetWebhook", stack.admin_token, app=app, url="http://127.0.0.1:9/events")
    wait_until(lambda: not stack.query(WAITING_NOTES))
    return key


def main(release: str) -> None:
    if (FOLDER / f"{release}.sql").exists():
        sys.exit(f"{FOLDER / release}.sql exists, and a released one must never change.")
    with Postgres() as server, Stack(server.create_database()) as stack:
        songs.import_deck(stack.deck, range(SONGS))
        tables = _play(Caller(stack.games))
        _store_a_clip(stack)
        _store_a_doubt_and_a_correction(stack)
        for service in (stack.deck, stack.game):
            service.env.update(APP_KEYS)
            service.restart()
        _play_as_app(stack)
        key = _store_an_app(stack)
        stack.deck.stub.DeleteDeck(deck.DeleteDeckRequest(deck="builtin", purge=True),
                                   metadata=bearer(stack.admin_token))
        dump = subprocess.check_output([program("pg_dump"), "--no-owner", "--rows-per-insert=100",
                                        stack.database_url], text=True)
    lines = [line for line in dump.splitlines() if line and not line.startswith(_LEFT_OUT)]
    matches = {name: {"tokens": table.tokens, "view": json_format.MessageToDict(table.view),
                      "creation": json_format.MessageToDict(table.creation)}
               for name, table in tables.items()}
    matches["lobby"]["key_of_the_stored_app"] = key
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{release}.sql").write_text("\n".join(lines) + "\n")
    (FOLDER / f"{release}.json").write_text(json.dumps(matches, indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])

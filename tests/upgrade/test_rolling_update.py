"""A rolling update from release 1, one process at a time."""

import os
import subprocess
import time
from pathlib import Path

import pytest

from faults import songs
from faults.crowd import Crowd
from faults.ledger import Caller
from harness.api import bearer, deck, refused
from harness.apps import APP_KEYS, BOT_KEY, AppMatch, call, unique
from harness.programs import ADMIN_TOKEN, BIN_DIR, environment

OLD = Path(os.environ["YEARWORM_OLD_BIN_DIR"])


@pytest.fixture
def start_old(database_url, start_service):
    """Returns release 1's deck service and two of its game replicas."""
    def start(env):
        dealer = start_service("deck", database_url, env=env, bin_dir=OLD)
        env = {"YEARWORM_DECK_SERVER": dealer.address, "YEARWORM_CREATES_PER_MINUTE": "0", **env}
        return dealer, *(start_service("game", database_url, env=env, bin_dir=OLD) for _ in "12")
    return start


def upgrade(service):
    service.bin_dir = BIN_DIR
    service.restart()


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2)], ids=["deck first", "game first"])
def test_matches_go_on_while_each_process_is_replaced(start_old, database_url, order):
    services = start_old({})
    with Crowd(Caller(services[1:]), size=12, commands_per_second=200) as crowd:
        for index in order:
            time.sleep(2)
            upgrade(services[index])
        crowd.finish(database_url)
    assert sum(len(table.acknowledged) for table in crowd.tables) > 500


def test_old_replicas_play_an_apps_plain_match_and_leave_alone_what_they_would_misread(start_old):
    _, old, new = start_old(APP_KEYS)
    upgrade(new)
    plain = AppMatch(new, BOT_KEY)
    plain.replica = old
    plain.start().move(place={"slot": 0})
    call(new, "ErasePlayer", ADMIN_TOKEN, match_id=plain.id, name="Bo")
    assert plain.move(reveal={}).view.players[1].name == "Erased player 2"
    rematch = plain.move(finish={}).rematch()
    assert call(new, "StartMatch", BOT_KEY, match_id=rematch.id).match.turn.number == 1

    # The old deck service knows no groups, and deals them a plain shuffle.
    grouped = AppMatch(new, BOT_KEY, group=unique()).start()
    for _ in range(60):
        grouped.move(replace={})
    assert len({(card.title, card.artist) for card in grouped.cards_shown()}) == 62
    for match in (grouped, AppMatch(new, BOT_KEY).do("LockMatch"),
                  AppMatch(new, BOT_KEY, person_ids=["ann", ""])):
        with refused("MATCH_TOO_NEW"):
            call(old, "GetMatch", match.token, match_id=match.id)


def test_an_old_deck_replica_edits_shared_decks_and_never_sees_an_apps(start_old, start_service,
                                                                       database_url):
    old, *_ = start_old({})
    new = start_service("deck", database_url, env=APP_KEYS)
    songs.import_deck(new, range(9), credential=BOT_KEY, name="private")
    songs.import_deck(old, range(5))
    listed = [[each.name for each in service.stub.ListDecks(deck.ListDecksRequest()).decks]
              for service in (old, new)]
    assert listed == [["builtin", songs.DECK]] * 2
    with refused("DECK_NOT_FOUND"):
        old.stub.Deal(deck.DealRequest(decks=["private"]), metadata=bearer(ADMIN_TOKEN))


@pytest.mark.parametrize("mode", ["original", "chill", "pro", "quick-fire"])
def test_release_ones_terminal_plays_and_watches_each_old_mode(stack, cli, tmp_path, mode):
    env = environment({"YEARWORM_HOME": str(tmp_path), "YEARWORM_SERVER": stack.game.address})

    def old(*words):
        return subprocess.check_output([OLD / "yearworm", *words], env=env, text=True, timeout=120,
                                       stdin=subprocess.DEVNULL)
    assert "The match is over" in old("play", "--bots", "3", "--mode", mode, "--target", "3")

    lobby = cli.json("match", "create", "--players", "Ann,Bo", "--team", "Owls", "--mode", mode)
    old("match", "join", lobby["join_code"], "--name", "Cy")
    cli.run("match", "start", lobby["match_id"])
    for move in ("pass-over", "take-back", "finish"):
        cli.run("move", lobby["match_id"], move)
    assert "The match is over" in old("match", "watch", lobby["match_id"], "--after", "0")


def test_release_ones_client_plays_and_reads_a_match_with_all_that_is_new(start_stack, tmp_path):
    stack = start_stack(env=APP_KEYS)
    match = AppMatch(stack.game, BOT_KEY, group="pub", person_ids=["ann", "bo"]).do("LockMatch")
    call(stack.game, "ErasePerson", BOT_KEY, person_id="bo")
    env = environment({"YEARWORM_HOME": str(tmp_path), "YEARWORM_SERVER": stack.game.address,
                       "YEARWORM_TOKEN": match.token})
    for words in ("match start {}", "move {} place 0", "move {} reveal", "move {} finish",
                  "match history {}"):
        output = subprocess.check_output([OLD / "yearworm", *words.format(match.id).split()],
                                         env=env, text=True)
    assert "Erased player 2" in output and match.do("GetMatch").view.finished

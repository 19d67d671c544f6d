"""A create's match id and token come from a key in the database."""

import pytest

from faults import release_one, stored_database
from faults.ledger import Caller, new_id
from harness.api import game, refused
from harness.postgres import query
from harness.programs import ROOT

GUESSABLE = "request-of-friday-evening"
APP_KEY = "app-key-of-the-tests"
RELEASE_ONE = stored_database.FOLDER / "1.0.sql"
# The stored matches are old, and must not be ended as idle.
KEEP_MATCHES = ["--idle-match-seconds", 2_000_000_000]


def create(replica, request_id=GUESSABLE):
    request = game.CreateMatchRequest(request_id=request_id, player_names=["Ann"])
    return Caller([replica]).call("CreateMatch", request)


def test_a_guessed_request_id_gives_neither_the_match_id_nor_the_hosts_token(start_stack):
    stack = start_stack()
    created = create(stack.game)
    assert created.match_id != release_one.match_id(GUESSABLE)
    with refused("BAD_TOKEN"):
        Caller(stack.games).call("GetMatch", game.GetMatchRequest(match_id=created.match_id),
                                 release_one.access_token(created.match_id, GUESSABLE))
    elsewhere = create(start_stack().game)
    assert elsewhere.match_id != created.match_id
    assert elsewhere.access_token != created.access_token


def test_replicas_that_start_together_or_later_agree_on_a_retried_create(start_stack,
                                                                         start_service):
    stack = start_stack(replicas=0)
    replicas = [start_service("game", stack.database_url, ["--deck-server", stack.deck.address],
                              wait=False) for _ in range(3)]
    for replica in replicas:
        replica.wait_ready()
    first = create(replicas[0])
    for replica in (*replicas, stack.add_game()):
        assert create(replica) == first
    assert stack.query("SELECT count(*) FROM game.log") == [(1,)]
    assert stack.query("SELECT count(*) > 0 FROM game.secrets") == [(True,)]


@pytest.mark.parametrize("app", ["", "tests"], ids=["no_app", "app"])
def test_the_tokens_of_a_lobby_in_the_first_format_work_and_its_join_can_be_retried(
        start_stack, database_url, app):
    creating = game.CreateMatchRequest(request_id=new_id(), player_names=["Ann"])
    joining = game.JoinMatchRequest(request_id=new_id(), join_code="7K3M-9QXD", player_names=["Bo"])
    query(database_url, RELEASE_ONE.read_text())
    match_id = release_one.store_lobby(database_url, creating, joining, app)
    stack = start_stack(database_url, game_flags=KEEP_MATCHES,
                        env={"YEARWORM_APP_KEYS": f"{app}:{APP_KEY}"} if app else {})
    caller = Caller(stack.games)
    rows = stack.query("SELECT count(*) FROM game.log")

    answer = caller.call("JoinMatch", joining, APP_KEY if app else None)
    assert (answer.match_id, answer.access_id) == (match_id, 2)
    assert answer.access_token == release_one.access_token(match_id, joining.request_id)
    for access_id, request in enumerate([creating, joining], 1):
        read = caller.call("GetMatch", game.GetMatchRequest(match_id=match_id),
                           release_one.access_token(match_id, request.request_id))
        assert read.access_id == access_id
    assert stack.query("SELECT count(*) FROM game.log") == rows


@pytest.mark.parametrize("upgrade", [False, True], ids=["new", "release_1"])
def test_every_migration_file_is_applied(start_stack, database_url, upgrade):
    if upgrade:
        query(database_url, RELEASE_ONE.read_text())
    stack = start_stack(database_url, game_flags=KEEP_MATCHES)
    files = sorted((ROOT / "services/game/postgres/migrations").glob("*.sql"))
    applied = stack.query("SELECT number FROM game.migrations ORDER BY 1")
    assert len(applied) > 1
    assert applied == [(int(file.name.partition("_")[0]),) for file in files]

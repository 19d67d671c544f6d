"""No caller can use up what others need, and a refused call costs nothing."""

import contextlib

import grpc
import psycopg2
import pytest

from faults.ledger import Caller, Table, new_id
from faults.meters import calls_served
from faults.streams import open_watch, updates_of
from harness.api import bearer, game, health, reason_of, refused
from harness.programs import ADMIN_TOKEN, wait_until
from harness.stack import Stack

MAX_WAITING_CALLS = 256
MAX_STREAMS = 512
CREATES_PER_MINUTE = 3
FREE_CALLS = ["spectators_rematch", "early_rematch", "bad_settings", "bad_name", "missing_deck",
              "retried_create", "retried_rematch"]


def key_of(app):
    return f"key-of-the-app-{app}"


@pytest.fixture(scope="module")
def apps(postgres):
    """A stack with an app for each test, so that each has a quota of its own."""
    keys = [f"{app}:{key_of(app)}:{CREATES_PER_MINUTE}" for app in FREE_CALLS]
    keys += [f"free:{key_of('free')}", f"spent:{key_of('spent')}:1"]
    with Stack(postgres.create_database(), env={"YEARWORM_APP_KEYS": ",".join(keys)}) as stack:
        yield stack


@contextlib.contextmanager
def log_locked(stack):
    with contextlib.closing(psycopg2.connect(stack.database_url)) as blocker:
        blocker.cursor().execute("LOCK game.log")
        yield


def send_all(method, request, tokens):
    """Returns the calls, once the replica has taken up every one."""
    calls = [method.future(request, metadata=bearer(token), timeout=60) for token in tokens]
    # This one follows them on their connection, and is refused without the database.
    with refused("MATCH_NOT_FOUND"):
        method(type(request)(match_id="none"), metadata=bearer("none"), timeout=60)
    return calls


@pytest.mark.parametrize("crowd", ["spectator", "no_token", "invented_tokens"])
def test_a_players_move_is_admitted_however_many_calls_others_have_waiting(start_stack, crowd):
    stack = start_stack()
    table = Table(Caller(stack.games)).start()
    tokens = {"spectator": [table.join()] * 300, "no_token": [None] * 300,
              "invented_tokens": [new_id() for _ in range(600)]}[crowd]
    with log_locked(stack):
        reads = send_all(stack.game.stub.GetMatch, game.GetMatchRequest(match_id=table.id), tokens)
        [move] = send_all(stack.game.stub.SubmitMove, table.move_request(skip={}), table.tokens[:1])
    assert not move.exception(), move.details()
    table.note(move.result())

    reasons = [reason_of(read.exception()) if read.exception() else "" for read in reads]
    if crowd == "spectator":
        assert set(reasons) == {"", "OVERLOADED"}
        assert reasons.count("") == pytest.approx(MAX_WAITING_CALLS, abs=1)
    else:
        assert set(reasons) <= {"BAD_TOKEN", "OVERLOADED"}
    table.verify(stack.database_url)


def begin_watch(replica, table, token):
    updates = updates_of(open_watch(replica.channel, table.id, token))
    next(updates)
    return updates


def test_a_player_who_watches_a_full_match_displaces_the_newest_stream_of_the_greediest(
        start_stack):
    stack = start_stack()
    table = Table(Caller(stack.games)).start()
    greedy, modest = table.join(), table.join()
    streams = [begin_watch(stack.game, table, greedy) for _ in range(MAX_STREAMS - 1)]
    newest = streams.pop()
    streams += [begin_watch(stack.game, table, token) for token in (modest, table.tokens[0])]

    version = table.move(0, skip={}).version
    with refused("TOO_MANY_STREAMS", grpc.StatusCode.RESOURCE_EXHAUSTED):
        next(newest)
    assert {next(stream).version for stream in streams} == {version}
    wait_until(lambda: stack.game.metrics()["yearworm_game_streams"] == MAX_STREAMS)


def test_players_can_watch_and_stay_however_many_spectators_come(start_stack):
    stack = start_stack()
    table = Table(Caller(stack.games)).start()
    spectators = [table.join() for _ in range(MAX_STREAMS + 5)]
    streams = [begin_watch(stack.game, table, token) for token in spectators[:MAX_STREAMS]]
    players = [begin_watch(stack.game, table, token) for token in table.tokens]
    for token in spectators[MAX_STREAMS:]:
        try:
            streams.append(begin_watch(stack.game, table, token))
        except grpc.RpcError as error:
            assert reason_of(error) == "TOO_MANY_STREAMS"

    version = table.move(0, skip={}).version
    assert {next(stream).version for stream in players} == {version}
    wait_until(lambda: stack.game.metrics()["yearworm_game_streams"] == MAX_STREAMS)


@pytest.mark.parametrize("kind", FREE_CALLS)
def test_refusals_and_retries_use_none_of_the_quota_of_new_matches(apps, kind):
    key, caller = key_of(kind), Caller(apps.games)
    table = Table(caller, app_key=key)
    rematch = game.CreateRematchRequest(match_id=table.id)
    if kind in ("spectators_rematch", "retried_rematch"):
        table.start().move(0, finish={})
    method, request, token, reason = {
        "spectators_rematch": ("CreateRematch", rematch, table.join(), "NO_SEAT"),
        "early_rematch": ("CreateRematch", rematch, table.tokens[0], "MATCH_NOT_FINISHED"),
        "bad_settings": ("CreateMatch", game.CreateMatchRequest(settings={"target": 1}), key,
                         "BAD_SETTING"),
        "bad_name": ("CreateMatch", game.CreateMatchRequest(player_names=[" "]), key, "BAD_NAME"),
        "missing_deck": ("CreateMatch", game.CreateMatchRequest(settings={"decks": ["missing"]}),
                         key, "DECK_NOT_FOUND"),
        "retried_create": ("CreateMatch", game.CreateMatchRequest(request_id=new_id()), key, None),
        "retried_rematch": ("CreateRematch", rematch, key, None)}[kind]

    for _ in range(2 * CREATES_PER_MINUTE):
        with refused(reason) if reason else contextlib.nullcontext():
            caller.call(method, request, token)
    for _ in range(CREATES_PER_MINUTE - (1 if reason else 2)):
        Table(caller, app_key=key)
    with refused("RATE_LIMITED"):
        Table(caller, app_key=key)


def test_a_call_that_is_refused_on_other_grounds_does_not_reach_the_deck_service(apps):
    caller = Caller(apps.games)
    table = Table(caller, app_key=key_of("free"))
    Table(caller, app_key=key_of("spent"))

    def update(match_id, token):
        request = game.UpdateLobbyRequest(match_id=match_id, settings={"decks": [new_id()]})
        caller.call("UpdateLobby", request, token)

    def create(app, *names):
        request = game.CreateMatchRequest(player_names=names, settings={"decks": [new_id()]})
        caller.call("CreateMatch", request, key_of(app))

    reached = []
    for reason, call, *arguments in [
            ("BAD_TOKEN", update, table.id, None), ("BAD_TOKEN", update, table.id, "x" * 35),
            ("HOST_ONLY", update, table.id, table.tokens[1]),
            ("MATCH_NOT_FOUND", update, new_id(), None), ("BAD_APP_KEY", create, "unknown"),
            ("RATE_LIMITED", create, "spent"), ("BAD_NAME", create, "free", " "),
            ("NAME_TAKEN", create, "free", "Ann", "ann")]:
        before = calls_served(apps.deck)
        with refused(reason):
            call(*arguments)
        reached += [reason] * (calls_served(apps.deck) - before)
    assert not reached

    with refused("DECK_NOT_FOUND"):
        update(table.id, table.tokens[0])
    wait_until(lambda: calls_served(apps.deck) > before, what="the host's call to be counted")


@pytest.mark.parametrize("service", ["GameService", "AdminService"])
def test_an_oversized_request_is_refused_before_it_is_parsed(apps, service):
    # No parser would accept these bytes, so any other answer shows that one tried.
    request = b"\xff" * ((16 << 10) + 1)
    answers = {}
    for method in vars(getattr(game, f"{service}Stub")(apps.game.channel)):
        call = apps.game.channel.stream_stream(f"/yearworm.game.v1.{service}/{method}")
        token = ADMIN_TOKEN if service == "AdminService" else key_of("free")
        with pytest.raises(grpc.RpcError) as refusal:
            list(call(iter([request]), metadata=bearer(token), timeout=30))
        answers[method] = reason_of(refusal.value) or refusal.value.code().name
    assert answers == dict.fromkeys(answers, "REQUEST_TOO_LARGE")


@pytest.mark.parametrize("compression", [grpc.Compression.Gzip, grpc.Compression.Deflate])
def test_a_compressed_request_is_unpacked_only_up_to_the_limit(start_stack, compression):
    replica = start_stack().game
    request = game.CreateMatchRequest(player_names=["a" * 30, "b" * 30])
    assert len(replica.stub.CreateMatch(request, compression=compression).match.players) == 2
    with pytest.raises(grpc.RpcError) as unknown:
        health.HealthStub(replica.channel).Check(health.HealthCheckRequest(service="x" * 100),
                                                 compression=compression)
    assert unknown.value.code() == grpc.StatusCode.NOT_FOUND
    with refused("REQUEST_TOO_LARGE"):
        replica.stub.GetMatch(game.GetMatchRequest(match_id="x" * (64 << 20)),
                              compression=compression)

"""Who is let in, and what never gets out."""

import subprocess
import types
from pathlib import Path

import grpc
import pytest

from faults import songs
from faults.certificate import make_certificate
from faults.ledger import Caller, Table, new_id
from faults.proxy import Proxy
from harness.api import bearer, deck, game, reason_of, refused
from harness.apps import BOT_KEY, PUBLIC_KEY, RIVAL_KEY, unique
from harness.postgres import program
from harness.programs import ADMIN_TOKEN, SERVICE_TOKEN
from harness.transports import FORMATS, TRANSPORTS, over, stub_of

# The match is the app's, and "rival" is another app's secret key. "former" held a seat until the
# host reassigned it, and "stranger" is the host of another match. "viewer" has the watch code.
IN_MATCH = {"host", "player", "spectator", "former"}
APPS = {"app", "rival"}
ANYONE = IN_MATCH | APPS | {"nobody", "nonsense", "stranger", "public", "service", "admin",
                            "viewer"}
READERS = IN_MATCH | {"admin", "app"}
HOSTS = {"host", "app"}
DEALERS = {"service", "admin"}

# These name no app, and so are refused once the caller is in. test_apps.py has the rest.
APP_CALLS = ["CreateApp", "ListApps", "UpdateApp", "DeleteApp", "IssueKey", "RevokeKey",
             "SetWebhook", "GetAppUsage"]

# The deck calls here name no deck. Which decks each key then reaches is in test_deck_apps.py.
LET_IN = {
    "GameService": {
        "CreateMatch": APPS | {"public"}, "PreviewMatch": ANYONE, "JoinMatch": ANYONE,
        "SubmitMove": HOSTS | {"player"}, "CreateRematch": HOSTS | {"player"},
        "ReportSong": HOSTS | {"player"},
        **dict.fromkeys(["GetMatch", "WatchMatch", "PlayMatch", "ListPlayers"],
                        READERS | {"viewer"}),
        **dict.fromkeys(["ListUpdates", "GetMedia"], READERS), "GetWatchCode": HOSTS | {"admin"},
        **dict.fromkeys(["UpdateLobby", "StartMatch", "ReassignSeat", "LockMatch", "ChangeJoinCode",
                         "RevokeAccess", "TransferHost", "ReissueHostToken", "ChangeWatchCode"],
                        HOSTS),
        **dict.fromkeys(["FindMatches", "ErasePerson", "ListEvents", "GetUsage"], APPS),
        # These two name a group, whose secret is all that a caller without a secret key needs.
        **dict.fromkeys(["ListStandings", "ResetGroup"], APPS | {"nobody", "public"})},
    "AdminService": dict.fromkeys(["ListMatches", "EndMatch", "DeleteMatch", "ErasePlayer",
                                   *APP_CALLS], {"admin"}),
    "DeckService": {
        **dict.fromkeys(["ListDecks", "GetDeck", "RenderQr"], ANYONE),
        **dict.fromkeys(["CheckDecks", "Deal", "RecordPlays", "ResolvePreview"], DEALERS),
        **dict.fromkeys(["ListSongs", "ExportDeck"], DEALERS | APPS),
        **dict.fromkeys(["CreateDeck", "ImportDeck", "DeleteDeck", "AddSong", "UpdateSong",
                         "DeleteSong", "EditSongs", "CheckAudioFiles", "LookUpSongs",
                         "ListReports", "AcceptReport", "DismissReport"], APPS | {"admin"})},
}
TURNED_AWAY = (grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.PERMISSION_DENIED)


def is_turned_away(code, reason):
    return code in TURNED_AWAY or reason == "MATCH_NOT_FOUND"


def set_table(stack):
    """A lobby, and each kind of credential."""
    table = Table(Caller(stack.games), app_key=BOT_KEY)
    former = table.tokens[1]
    request = game.ReassignSeatRequest(match_id=table.id, request_id=new_id(), seat=1)
    table.tokens[1] = table.note(
        table.caller.call("ReassignSeat", request, table.tokens[0])).access_token
    code = table.caller.call("GetWatchCode", game.GetWatchCodeRequest(match_id=table.id), BOT_KEY)
    return table, {"host": table.tokens[0], "player": table.tokens[1], "former": former,
                   "spectator": table.join(), "nobody": None, "nonsense": "x" * 43,
                   "stranger": Table(table.caller, ["Di"], BOT_KEY).tokens[0], "app": BOT_KEY,
                   "rival": RIVAL_KEY, "public": PUBLIC_KEY, "service": SERVICE_TOKEN,
                   "admin": ADMIN_TOKEN, "viewer": code.watch_code}


def stub_for(stack, service, transport="grpc"):
    return stub_of(stack.deck if service == "DeckService" else stack.game, transport, service)


def set_table_for(stack, method):
    """The same, with the match where the call can succeed."""
    table, credentials = set_table(stack)
    if method in ("GetMedia", "CreateRematch", "ReportSong"):
        table.start()
    if method == "CreateRematch":
        table.move(0, finish={})
    return table, credentials


def call_on_match(stub, method, table, token):
    guest = {"match_id": table.id, "access_id": table.view.players[1].access_id}
    fields = {"CreateMatch": {}, "ListMatches": {}, "JoinMatch": {"join_code": table.code},
              "PreviewMatch": {"join_code": table.code}, "FindMatches": {},
              "RevokeAccess": guest, "TransferHost": guest, "ErasePerson": {"person_id": unique()},
              "ListStandings": {"group": unique()},
              "ResetGroup": {"group": unique(), "standings": True},
              **dict.fromkeys([*APP_CALLS, "ListEvents", "GetUsage"], {}),
              "ReportSong": {"match_id": table.id, "problem": "SONG_PROBLEM_WONT_PLAY"},
              "ErasePlayer": {"match_id": table.id, "name": "Bo"},
              "SubmitMove": {"match_id": table.id, "move": {"finish": {}}},
              "ReassignSeat": {"match_id": table.id, "seat": 0},
              "PlayMatch": {"watch": {"match_id": table.id}}}.get(method, {"match_id": table.id})
    request = getattr(game, f"{method}Request")(**fields)
    answer = getattr(stub, method)(iter([request]) if method == "PlayMatch" else request,
                                   metadata=bearer(token), timeout=30)
    if method in ("WatchMatch", "PlayMatch"):
        next(answer)
        answer.cancel()


def outcomes_of(stack, service, method, transport, kinds=ANYONE):
    """The code, reason and sentence that each kind of credential gets."""
    stub = stub_for(stack, service, transport)
    table, credentials = set_table_for(stack, method)
    outcomes = {}
    for kind in sorted(kinds):
        try:
            if service == "DeckService":
                request = getattr(deck, f"{method}Request")()
                getattr(stub, method)(request, metadata=bearer(credentials[kind]), timeout=30)
            else:
                call_on_match(stub, method, table, credentials[kind])
        except grpc.RpcError as error:
            if is_turned_away(error.code(), reason_of(error)):
                table.verify(stack.database_url)
            else:
                # The deck's calls get an empty request, which is refused once the caller is in.
                assert service == "DeckService" or method in APP_CALLS, (kind, error)
                assert reason_of(error)
            outcomes[kind] = error.code(), reason_of(error), error.details()
        else:
            outcomes[kind] = grpc.StatusCode.OK, "", ""
            table, credentials = set_table_for(stack, method)
    return outcomes


@pytest.mark.parametrize("service", LET_IN)
def test_the_table_of_access_has_every_rpc(apps_stack, service):
    assert set(vars(stub_for(apps_stack, service))) == set(LET_IN[service])


@pytest.mark.parametrize("service, method", [(service, method) for service in LET_IN
                                             for method in LET_IN[service]])
def test_each_rpc_lets_in_exactly_its_own_and_refuses_alike_by_every_transport(
        apps_stack, service, method):
    outcomes = {transport: outcomes_of(apps_stack, service, method, transport)
                for transport in TRANSPORTS}
    assert {kind for kind, (code, reason, _) in outcomes["grpc"].items()
            if not is_turned_away(code, reason)} == LET_IN[service][method]
    assert outcomes["http"] == outcomes["grpc"]
    assert outcomes["websocket"] == outcomes["grpc"]


@pytest.mark.parametrize("method", [method for method, kinds in LET_IN["GameService"].items()
                                    if "app" in kinds and "rival" not in kinds])
def test_to_an_app_anothers_match_is_refused_exactly_as_one_that_does_not_exist(apps_stack, method):
    missing, _ = set_table(apps_stack)
    missing.id = new_id()
    with pytest.raises(grpc.RpcError) as refusal:
        call_on_match(apps_stack.game.stub, method, missing, RIVAL_KEY)
    assert outcomes_of(apps_stack, "GameService", method, "grpc", ["rival"]) == {
        "rival": (refusal.value.code(), "MATCH_NOT_FOUND", refusal.value.details())}


@pytest.mark.parametrize("transport", FORMATS)
def test_only_a_seats_own_token_moves_it_by_either_call(apps_stack, transport):
    table, credentials = set_table(apps_stack)
    table.caller = Caller(over(transport, apps_stack.game))
    table.start()
    move = {"seat": 1, "leave": {}}
    for kind in sorted(READERS - {"player", "app"}):
        reason = "BAD_TOKEN" if kind == "admin" else "NOT_YOUR_SEAT"
        with refused(reason):
            table.caller.call("SubmitMove", table.move_request(**move), credentials[kind])
        stream = table.caller.stubs[0].PlayMatch(
            iter([game.PlayMatchRequest(watch={"match_id": table.id}),
                  game.PlayMatchRequest(move={"move": move})]),
            metadata=bearer(credentials[kind]), timeout=30)
        assert next(m.answer for m in stream if m.HasField("answer")).refusal.reason == reason
        stream.cancel()
    table.move(1, leave={})
    table.verify(apps_stack.database_url)


def varint(number):
    return bytes([number & 0x7F | 0x80, number >> 7])


@pytest.mark.parametrize("transport", [*TRANSPORTS, "http-binary", "websocket-binary"])
def test_no_byte_that_a_player_is_sent_during_a_turn_tells_the_answer(start_stack, cleanup,
                                                                      transport):
    stack = start_stack()
    songs.import_deck(stack.deck, range(30))
    address = stack.game.address if transport == "grpc" else stack.game.http_url
    proxy = cleanup.enter_context(Proxy(int(address.rpartition(":")[2])))
    tapped = types.SimpleNamespace(address=proxy.address, http_url=f"http://{proxy.address}")
    table = Table(Caller(over(transport, tapped)), decks=[songs.DECK], mode=game.MODE_PRO).start()
    watcher = table.watch()
    in_play = songs.number_of(table.view.turn.qr_payload)

    table.move(0, guess={"title": songs.title(in_play), "artist": "Secret Guess"})
    table.move(0, place={"slot": 0})
    table.move(1, challenge={"slot": 1, "guess": {"artist": songs.artist(in_play)}})
    for seat, move in ((0, "skip"), (0, "buy"), (1, "reveal"), (1, "override"), (1, "next")):
        with pytest.raises(grpc.RpcError):
            table.move(seat, **{move: {}})
    for method in ("GetMatch", "GetMedia", "ListUpdates"):
        request = getattr(game, f"{method}Request")(match_id=table.id)
        table.caller.call(method, request, table.tokens[1])
    watcher.wait_for(table.view.version)

    def told():
        sent = bytes(proxy.answers) + str(stack.game.metrics()).encode() + stack.game.log().encode()
        # 0x18 is the tag of Card.year.
        return {number for number in range(30) if songs.title(number).encode() in sent
                or songs.artist(number).encode() in sent
                or b'"year":%d' % songs.year(number) in sent
                or b"\x18" + varint(songs.year(number)) in sent}, b"Secret Guess" in sent

    starters = {player.timeline[0].year - songs.year(0) for player in table.view.players}
    assert told() == (starters, False)
    table.move(0, reveal={})
    assert told() == (starters | {in_play}, True)
    table.verify(stack.database_url)


def test_no_secret_is_in_a_log_an_error_a_process_list_or_the_database(start_stack, database_url):
    password = "password-of-the-database"
    stack = start_stack(database_url.replace("@", f":{password}@"),
                        env={"YEARWORM_LOG_LEVEL": "debug",
                             "YEARWORM_APP_KEYS": f"tests:{BOT_KEY}"})
    table, credentials = set_table(stack)
    table.start().take_turn()
    said = []
    for token in credentials.values():
        with pytest.raises(grpc.RpcError) as refusal:
            stack.game.stub.SubmitMove(table.move_request(reveal={}), metadata=bearer(token))
        said.append(str(refusal.value))
    stack.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid()")
    table.take_turn()

    for service in (stack.game, stack.deck):
        said += [Path(f"/proc/{service.pid}/cmdline").read_text(), str(service.metrics())]
        service.stop()
        said.append(service.log())
    assert table.id in stack.game.log() and table.code not in stack.game.log()
    said.append(subprocess.check_output([program("pg_dump"), database_url], text=True))
    for secret in [password, *filter(None, credentials.values())]:
        assert not any(secret in text or secret.encode().hex() in text for text in said)


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_tls_guards_both_services_and_the_way_between_them(start_stack, tmp_path, transport):
    certificate, key = make_certificate(tmp_path / "ours")
    foreign, _ = make_certificate(tmp_path / "theirs")
    stack = start_stack(replicas=0, env={"YEARWORM_TLS_CERT": certificate, "YEARWORM_TLS_KEY": key})

    def over_tls(replica):
        return over(transport, replica, ca_file=certificate)[0]

    table = Table(Caller([over_tls(stack.add_game(["--deck-tls-ca", certificate]))])).start()
    table.watch()
    table.take_turn()
    table.verify(stack.database_url)
    decks = stub_of(stack.deck, transport, "DeckService", certificate)
    assert decks.ListDecks(deck.ListDecksRequest(), timeout=30).decks

    assert not stack.game.is_serving() and not stack.deck.is_serving()
    plain = types.SimpleNamespace(address=stack.deck.address,
                                  http_url=stack.deck.http_url.replace("https:", "http:"))
    with refused("", grpc.StatusCode.UNAVAILABLE):
        stub_of(plain, transport, "DeckService").ListDecks(deck.ListDecksRequest(), timeout=30)
    lobby = Table(table.caller)
    with refused("DECK_UNAVAILABLE"):
        over_tls(stack.add_game(["--deck-tls-ca", foreign])).stub.StartMatch(
            game.StartMatchRequest(match_id=lobby.id), metadata=bearer(lobby.tokens[0]))

"""What the HTTP port says on the wire: docs/http.md."""

import base64
import gzip
import json
import struct

import pytest
import websocket

from faults.ledger import Caller, Table
from harness.api import bearer, deck, game, refused
from harness.http_channel import frame, open_websocket
from harness.programs import ADMIN_TOKEN, wait_until
from harness.transports import FORMATS, TRANSPORTS, over, stub_of
from raw_http import DECK, GAME, connect, head, read_answer, read_to_the_end, request

PAGE = "https://party.example.com"
LOBBY = {"playerNames": ["Zoë"], "settings": {"target": 3}}


@pytest.mark.parametrize("transport", FORMATS)
def test_a_match_is_played_and_watched_to_its_end_in_every_format(stack, transport):
    table = Table(Caller(over(transport, stack.game)), ["Zoë 100%", "李"]).start()
    watcher = table.watch()
    table.take_turn()
    with refused("NAME_TAKEN"):
        Table(table.caller, ["Zoë 100%", "Zoë 100%"])
    assert table.move(0, finish={}) == table.get(stack.game)
    table.verify(stack.database_url)
    assert watcher.updates[-1].match == table.view
    request = game.WatchMatchRequest(match_id=table.id, after_version=0)
    replay = table.caller.stubs[0].WatchMatch(request, metadata=bearer(table.tokens[1]), timeout=30)
    assert [m.update for m in replay if m.HasField("update")] == watcher.updates


def test_a_retry_gets_its_first_outcome_by_any_other_transport(stack):
    table = Table(Caller(stack.games)).start()
    move = table.move_request(place={"slot": 0})
    answers = [Caller(over(transport, stack.game)).call("SubmitMove", move, table.tokens[0])
               for transport in FORMATS]
    assert answers == [table.note(answers[0])] * len(FORMATS)
    table.verify(stack.database_url)


def test_json_has_camel_case_names_and_its_zeros(stack):
    match = request(stack.game, GAME + "CreateMatch", LOBBY).json["match"]
    assert (match["finished"], match["winnerSeats"], match["phase"]) == (False, [], "PHASE_LOBBY")


@pytest.mark.parametrize("body, headers", [
    ({"player_names": ["Zoë"], "settings": {"target": "3"}}, {}),
    (json.dumps(LOBBY, ensure_ascii=False).encode("utf-8-sig"), {}),
    (json.dumps(LOBBY, indent=2).replace("\n", "\r\n").encode(), {}),
    (LOBBY, {"content_type": "Application/JSON; charset=utf-8"}),
    (gzip.compress(json.dumps(LOBBY).encode()), {"content_encoding": "gzip"}),
    ([b'{"playerNames": ["Zo\xc3', b'\xab"], "settings": {"target": 3}}'], {}),
], ids=["proto_names", "byte_order_mark", "crlf", "charset", "gzip", "chunks"])
def test_a_request_in_another_spelling_has_the_same_result(stack, body, headers):
    match = request(stack.game, GAME + "CreateMatch", body, **headers).json["match"]
    assert (match["players"][0]["name"], match["settings"]["target"]) == ("Zoë", 3)


def test_no_body_is_an_empty_request(stack):
    assert request(stack.deck, DECK + "ListDecks", b"").json["decks"]


@pytest.mark.parametrize("body, named", [
    ({"playerName": "Ann"}, "playerName"), ({"settings": {"mode": "FAST"}}, "FAST"),
    (b"[1]", ""), (b'{"playerNames": ["\xff"]}', ""), (b'{"settings":' * 2000, ""), (b"{} {}", "")])
def test_json_that_is_not_the_message_is_refused_with_the_cause(stack, body, named):
    answer = request(stack.game, GAME + "CreateMatch", body)
    assert answer.refusal == (400, "UNREADABLE_REQUEST")
    assert "CreateMatchRequest" in answer.json["message"] and named in answer.json["message"]


def test_a_refusal_has_its_status_its_details_and_its_delay(start_stack):
    replica = start_stack(game_flags=["--creates-per-minute", 1]).game
    request(replica, GAME + "CreateMatch")
    answer = request(replica, GAME + "CreateMatch")
    assert answer.refusal == (429, "RATE_LIMITED") and answer.json["code"] == "resource_exhausted"
    assert 0 < int(answer.headers["retry-after"]) <= 60
    info, retry = answer.json["details"]
    assert (info["type"], retry["type"]) == ("google.rpc.ErrorInfo", "google.rpc.RetryInfo")
    assert b"RATE_LIMITED" in base64.b64decode(info["value"] + "==")
    # An address has one allowance, whichever port it comes to.
    with refused("RATE_LIMITED"):
        Table(Caller([replica]))


def test_the_proxys_header_names_the_caller_over_http_too(start_stack):
    replica = start_stack(game_flags=["--creates-per-minute", 1,
                                      "--address-header", "X-Forwarded-For"]).game
    assert [request(replica, GAME + "CreateMatch", x_forwarded_for=addresses).status
            for addresses in ("192.0.2.1", "192.0.2.2", "192.0.2.3, 192.0.2.1")] == [200, 200, 429]


@pytest.mark.parametrize("path, options, refusal", [
    ("/nothing", {"method": "GET"}, (404, "UNKNOWN_CALL")),
    (DECK + "ListDecks", {}, (404, "UNKNOWN_CALL")),
    (GAME + "GetMatch", {"method": "GET"}, (405, "BAD_HTTP_REQUEST")),
    (GAME + "PlayMatch", {}, (400, "BAD_HTTP_REQUEST")),
    (GAME + "GetMatch", {"content_type": "application/x-www-form-urlencoded"},
     (415, "BAD_CONTENT_TYPE")),
    (GAME + "WatchMatch", {}, (415, "BAD_CONTENT_TYPE")),
    (GAME + "GetMatch", {"content_encoding": "gzip"}, (400, "UNREADABLE_REQUEST")),
    (GAME + "GetMatch", {"content_type": "application/proto", "body": b"\xff"},
     (400, "UNREADABLE_REQUEST"))])
def test_a_request_that_is_no_call_is_told_what_to_change(stack, path, options, refusal):
    answer = request(stack.game, path, **options)
    assert answer.refusal == refusal and answer.json["message"].endswith(".")


@pytest.mark.parametrize("body", [b"", b"{}", frame(b"{}") * 2, frame(b"{}")[:-1], frame(b"{}", 2),
                                  frame(b"{}", 1), b"\0\xff\xff\xff\xff{}", frame(b"nonsense")])
def test_a_stream_whose_request_is_not_one_message_ends_with_a_refusal(stack, body):
    answer = request(stack.game, GAME + "WatchMatch", body, content_type="application/connect+json")
    assert answer.refusal == (200, None) and answer.body[0] == 2
    end = json.loads(answer.body[5:])
    assert end["error"]["code"] == "invalid_argument"
    assert end["metadata"] == {"yearworm-reason": ["BAD_STREAM"]}


def test_one_connection_serves_requests_in_turn_even_if_they_come_together(stack):
    one = head(DECK + "ListDecks", "Content-Length: 2") + b"{}"
    with connect(stack.deck) as connection:
        connection.sendall(one)
        assert read_answer(connection).json["decks"]
        connection.sendall(one * 2 + head("/ready", "Connection: close"))
        assert read_to_the_end(connection).count(b"HTTP/1.1 200 OK") == 3


def test_a_client_that_asks_before_sending_its_body_is_told_to_go_on(stack):
    with connect(stack.deck) as connection:
        connection.sendall(head(DECK + "ListDecks", "Content-Length: 2", "Expect: 100-continue"))
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(b"{}")
        assert read_answer(connection).json["decks"]


def test_a_stream_reaches_a_proxy_that_speaks_http_1_0_without_chunks(stack):
    table = Table(Caller(stack.games))
    table.move(0, finish={})
    body = frame(json.dumps({"matchId": table.id}).encode())
    with connect(stack.game) as connection:
        connection.sendall(head(GAME + "WatchMatch", "Content-Type: application/connect+json",
                                f"Authorization: Bearer {table.tokens[0]}",
                                f"Content-Length: {len(body)}", version="1.0") + body)
        assert read_to_the_end(connection).endswith(frame(b"{}", 2))


@pytest.mark.parametrize("transport", ["http", "http-binary", "grpc-web-text"])
def test_a_large_deck_goes_in_and_comes_out_whole(stack, transport):
    decks, admin = stub_of(stack.deck, transport, "DeckService"), bearer(ADMIN_TOKEN)
    rows = "".join(f"Song {n} é,Band {n},{1950 + n % 70}\n" for n in range(8000))
    decks.ImportDeck(deck.ImportDeckRequest(deck=f"by {transport}", replace=True,
                                            file=f"title,artist,year\n{rows}".encode()),
                     metadata=admin, timeout=120)
    export, exported = deck.ExportDeckRequest(deck=f"by {transport}"), ""
    while not exported or export.page_token:
        page = decks.ExportDeck(export, metadata=admin, timeout=120)
        assert page == stack.deck.stub.ExportDeck(export, metadata=admin)
        exported, export.page_token = exported + page.csv, page.next_page_token
    assert [line.split(",")[:3] for line in exported.splitlines()[1:]] == [
        line.split(",") for line in rows.splitlines()]
    decks.DeleteDeck(deck.DeleteDeckRequest(deck=f"by {transport}"), metadata=admin, timeout=60)


def last_words(connection):
    """The refusal in a WebSocket's last message, and the close frame's code and text."""
    while "end" not in (message := json.loads(connection.recv())):
        pass
    kind, data = connection.recv_data()
    assert kind == websocket.ABNF.OPCODE_CLOSE
    return (message["end"].get("refusal", {}).get("reason"), *struct.unpack(">H", data[:2]),
            data[2:].decode())


def test_a_websocket_takes_the_header_in_place_of_a_token_and_json_by_default(stack):
    table = Table(Caller(stack.games))
    connection = open_websocket(stack.game.http_url, codec=None,
                                header=[f"Authorization: Bearer {table.tokens[1]}"])
    connection.send(json.dumps({"watch": {"matchId": table.id}}))
    assert json.loads(connection.recv())["update"]["snapshot"]
    table.move(0, finish={})
    assert last_words(connection) == (None, 1000, "")


@pytest.mark.parametrize("message, reason", [
    ("nonsense", "BAD_STREAM"), ('{"move": {}}', "BAD_STREAM"),
    (" " * 200_000, "REQUEST_TOO_LARGE")], ids=["not_json", "no_watch", "too_large"])
def test_a_websocket_is_told_why_it_closes(stack, message, reason):
    connection = open_websocket(stack.game.http_url)
    connection.send(message)
    assert last_words(connection) == (reason, 4003, reason)


def test_a_websocket_with_an_unknown_subprotocol_is_refused(stack):
    with pytest.raises(websocket.WebSocketBadStatusException) as error:
        open_websocket(stack.game.http_url, "xml")
    assert error.value.status_code == 400


def test_only_the_listed_origins_and_the_servers_own_may_call(start_stack):
    listed = f"{PAGE.upper()}:443/, http://localhost:*"
    stack = start_stack(env={"YEARWORM_ALLOWED_ORIGINS": listed})
    for service, path in ((stack.game, GAME + "CreateMatch"), (stack.deck, DECK + "ListDecks")):
        for origin in (PAGE, "http://localhost", "http://localhost:5173", service.http_url):
            asked = request(service, path, b"", "OPTIONS", origin=origin,
                            access_control_request_headers="authorization,x-grpc-web")
            assert asked.headers["access-control-allow-headers"] == "authorization,x-grpc-web"
            for answer in (asked, request(service, path, origin=origin),
                           request(service, path, b"nonsense", origin=origin)):
                assert answer.headers["access-control-allow-origin"] == origin
                assert "yearworm-reason" in answer.headers["access-control-expose-headers"]
        for origin in (f"{PAGE}.example.org", "http://party.example.com", "null",
                       "http://localhost.example.org", "http://localhost:1.example.org"):
            for method in ("OPTIONS", "POST"):
                answer = request(service, path, method=method, origin=origin)
                assert answer.refusal == (403, "ORIGIN_NOT_ALLOWED")
                assert "access-control-allow-origin" not in answer.headers
    open_websocket(stack.game.http_url, origin=PAGE).close()
    with pytest.raises(websocket.WebSocketBadStatusException) as error:
        open_websocket(stack.game.http_url, origin="https://example.org")
    assert error.value.status_code == 403


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_calls_and_refusals_are_counted_alike_by_every_transport(start_stack, transport):
    stack = start_stack()
    table = Table(Caller(over(transport, stack.game))).start()
    with refused("NOT_YOUR_TURN"):
        table.move(1, place={"slot": 0})
    with refused("REQUEST_TOO_LARGE"):
        Table(table.caller, ["x" * 40_000])
    stub_of(stack.deck, transport, "DeckService").ListDecks(deck.ListDecksRequest(), timeout=30)
    watcher = table.watch()
    watcher.wait_for(table.view.version)
    wait_until(lambda: stack.game.metrics()["yearworm_game_streams"] == 1)
    metrics = stack.game.metrics()
    assert metrics['yearworm_game_refusals_total{reason="NOT_YOUR_TURN"}'] == 1
    for code in ("OK", "INVALID_ARGUMENT"):
        assert metrics[f'yearworm_rpc_calls_total{{code="{code}",method="CreateMatch"}}'] == 1
    assert stack.deck.metrics()['yearworm_rpc_calls_total{code="OK",method="ListDecks"}'] == 1
    watcher.stop()
    wait_until(lambda: stack.game.metrics()["yearworm_game_streams"] == 0)
    wait_until(lambda: stack.game.metrics()["yearworm_http_connections"] == 0)


def test_an_unknown_compression_is_unimplemented_and_an_empty_body_is_never_unpacked(stack):
    answer = request(stack.deck, DECK + "ListDecks", content_encoding="br")
    assert answer.refusal == (501, "UNKNOWN_ENCODING")
    assert answer.json["code"] == "unimplemented" and "gzip" in answer.headers["accept-encoding"]
    assert request(stack.deck, DECK + "ListDecks", b"", content_encoding="gzip").status == 200

    ending = request(stack.game, GAME + "WatchMatch", frame(b"{}"), connect_content_encoding="br",
                     content_type="application/connect+json").body
    assert json.loads(ending[5:])["error"]["code"] == "unimplemented"

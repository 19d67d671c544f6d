"""What the Compose file's Traefik lets through, in each protocol, and what it keeps out."""

import concurrent.futures
import contextlib
import http.client
import re
import select
import socket
import subprocess
import time

import grpc
import pytest
import yaml

from harness import api
from harness.http_channel import frame
from harness.programs import ADMIN_TOKEN, ROOT, SERVICE_TOKEN, wait_until
from harness.transports import FORMATS, stub_of
from raw_http import DECK, GAME, connect, head, read_answer, request
from short_limits import SHORT_LIMITS, SHORT_READ_LIMIT

COMPOSE = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]
SERVICES = [*api.game.CreateMatchRequest.DESCRIPTOR.file.services_by_name.values(),
            *api.game.ListMatchesRequest.DESCRIPTOR.file.services_by_name.values(),
            *api.deck.DealRequest.DESCRIPTOR.file.services_by_name.values()]
APP_KEY = "the-secret-key-of-quiz"
POST_BODIES = {"application/json": b"{}", "application/proto": b"",
               "application/connect+json": frame(b"{}"), "application/grpc-web+proto": frame(b""),
               "application/grpc-web-text": b"AAAAAAA=", "application/grpc": frame(b"")}


@pytest.fixture
def start_compose(start_stack, start_traefik):
    """Returns a stack with the Compose file's settings for HTTP, and its proxy."""
    def flags(service, *names):
        values = COMPOSE[service]["environment"]
        # Of ${NAME:-DEFAULT}, the default.
        return [f"--{name}=" + values["YEARWORM_" + name.upper().replace("-", "_")]
                .rpartition(":-")[2].removesuffix("}")
                for name in ("allowed-origins", "max-http-connections", *names)]

    def start(*game_flags, proxy_defaults=()):
        stack = start_stack(game_flags=[*flags("game", "address-header"), *game_flags],
                            deck_flags=flags("deck"))
        return stack, start_traefik(stack, defaults=proxy_defaults)
    return start


def create_match(game):
    return game.CreateMatch(api.game.CreateMatchRequest(player_names=["Ann"]), timeout=30)


def watch_request(created):
    return api.game.WatchMatchRequest(match_id=created.match_id)


def test_every_format_carries_calls_streams_and_refusals(stack, start_traefik):
    traefik = start_traefik(stack)
    for name in FORMATS:
        game, deck = stub_of(traefik, name), stub_of(traefik, name, "DeckService")
        created = create_match(game)
        options = {"metadata": api.bearer(created.access_token), "timeout": 30}
        watch = game.WatchMatch(watch_request(created), **options)
        assert next(watch).update.snapshot, name
        with api.refused("NAME_TAKEN", grpc.StatusCode.ALREADY_EXISTS):
            game.JoinMatch(api.game.JoinMatchRequest(join_code=created.join_code,
                                                     player_names=["Ann"]), timeout=30)
        game.StartMatch(api.game.StartMatchRequest(match_id=created.match_id), **options)
        game.SubmitMove(api.game.SubmitMoveRequest(match_id=created.match_id, move={"finish": {}}),
                        **options)
        assert [each for each in watch if each.HasField("update")][-1].update.match.finished, name
        with api.refused("BAD_TOKEN", grpc.StatusCode.UNAUTHENTICATED):
            next(game.WatchMatch(watch_request(created), timeout=30))
        assert deck.GetDeck(api.deck.GetDeckRequest(deck="builtin"), timeout=30).decades, name
    too_large = request(traefik, GAME + "JoinMatch", {"joinCode": "x" * 100_000})
    assert too_large.refusal == (400, "REQUEST_TOO_LARGE")


def test_a_page_of_any_origin_may_call_by_grpc_web(start_compose):
    _, traefik = start_compose()
    origin = "https://app.test"
    for path, status in ((GAME + "CreateMatch", 0), (DECK + "ListDecks", 0),
                         ("/grpc.health.v1.Health/Check", 0), (GAME + "JoinMatch", 5)):
        preflight = request(traefik, path, b"", "OPTIONS", origin=origin,
                            access_control_request_method="POST",
                            access_control_request_headers="authorization,content-type,x-grpc-web")
        assert preflight.status in (200, 204)
        assert "authorization" in preflight.headers["access-control-allow-headers"].lower()
        answer = request(traefik, path, frame(b""), origin=origin,
                         content_type="application/grpc-web+proto", x_grpc_web="1")
        for each in (preflight, answer):
            assert each.headers["access-control-allow-origin"] == origin
            # A browser insists on this if the page asks it to send cookies, used or not.
            assert each.headers["access-control-allow-credentials"] == "true"
        if status:
            assert answer.headers["grpc-status"] == str(status)
            assert "yearworm-reason" in answer.headers["access-control-expose-headers"]
        else:
            assert b"grpc-status: 0" in answer.body
    listed = subprocess.check_output(["grpcurl", "-plaintext", traefik.address, "list"], text=True)
    assert "yearworm.game.v1.GameService" in listed


def grpc_refusal(channel, path, token=None):
    """The code and the reason with which an empty request is refused, or None."""
    try:
        list(channel.stream_stream(path)(iter([b""]), metadata=api.bearer(token), timeout=30))
    except grpc.RpcError as error:
        return error.code(), api.reason_of(error)
    return None


def calls_counted(stack, methods):
    return sum(count for service in (stack.game, stack.deck)
               for name, count in service.metrics().items()
               if "rpc_calls_total" in name and any(f'"{each}"' in name for each in methods))


def disguises(path):
    """Paths that a proxy might take for a public call, and a service for this one."""
    service, method = path[1:].split("/")
    public = DECK + "GetDeck" if path.startswith(DECK) else GAME + "GetMatch"
    folder = public.rpartition("/")[0]
    return [path, path + "/", path.lower(), "/" + path, f"/{service}//{method}",
            f"/{service}/%{ord(method[0]):x}{method[1:]}", f"{path}?{public}", f"{path}#{public}",
            f"{path};{public}", f"{path}/../..{public}", f"{path}%00{public}", f"{public}?{path}",
            f"{public}{path}", f"{public}/../..{path}", f"{public}%2f..%2f{method}",
            f"{folder}/..{path}", f"{folder}/%2e%2e{path}", f"{folder}/..%2f{service}%2f{method}",
            f"{folder}/..\\{service}\\{method}", f"/grpc./..{path}", f"/grpc.%2f..{path}",
            f"/grpc.{path}", f"http://tests{path}"]


def test_each_call_is_routed_unless_it_is_the_operators(start_stack, start_traefik, cleanup):
    stack = start_stack(env={"YEARWORM_APP_KEYS": f"quiz:{APP_KEY}"})
    traefik = start_traefik(stack)
    channel = cleanup.enter_context(api.open_channel(traefik.address))
    paths = [f"/{service.full_name}/{method.name}"
             for service in SERVICES for method in service.methods]
    # The deck service itself says which of its calls are not for apps.
    private = [path for path in paths if "AdminService" in path or (
        path.startswith(DECK) and grpc_refusal(stack.deck.channel, path, APP_KEY) ==
        (grpc.StatusCode.PERMISSION_DENIED, "ADMIN_ONLY"))]
    assert sorted(path for path in private if path.startswith(DECK)) == [
        DECK + "CheckDecks", DECK + "Deal", DECK + "RecordPlays", DECK + "ResolvePreview"]

    for path in set(paths) - set(private):
        refusal = grpc_refusal(channel, path)
        assert refusal is None or refusal[1], path
        answer = request(traefik, path)
        assert answer.status == 200 or answer.headers["yearworm-reason"], path

    methods = [path.rpartition("/")[2] for path in private]
    before = calls_counted(stack, methods)
    connection = cleanup.enter_context(
        contextlib.closing(http.client.HTTPConnection(traefik.address, timeout=30)))

    def status(path, body, **headers):
        connection.request("POST" if body is not None else "GET", path, body,
                           {"authorization": f"Bearer {ADMIN_TOKEN}", **headers})
        with connection.getresponse() as response:
            response.read()
            return response.status

    for path in private:
        assert grpc_refusal(channel, path, ADMIN_TOKEN) == (grpc.StatusCode.UNIMPLEMENTED, "")
        assert status(path, None, connection="upgrade", upgrade="websocket") == 404
        for content_type, body in POST_BODIES.items():
            assert status(path, body, **{"content-type": content_type}) == 404
        for disguise in disguises(path):
            grpc_refusal(channel, disguise, ADMIN_TOKEN)
            for content_type in ("application/json", "application/grpc-web+proto"):
                status(disguise, POST_BODIES[content_type], **{"content-type": content_type})
    assert calls_counted(stack, methods) == before

    # Such a call would have been counted.
    request(stack.game, "/yearworm.game.v1.AdminService/ListMatches", token=ADMIN_TOKEN)
    request(stack.deck, DECK + "Deal", token=ADMIN_TOKEN)
    wait_until(lambda: calls_counted(stack, methods) == before + 2, what="the count")


def test_the_operators_tokens_open_no_deck_call_from_outside(start_stack, start_traefik, cleanup):
    stack = start_stack()
    traefik = start_traefik(stack)
    channel = cleanup.enter_context(api.open_channel(traefik.address))
    bad_token = (grpc.StatusCode.UNAUTHENTICATED, "BAD_TOKEN")
    paths = [DECK + method.name for method in SERVICES[-1].methods
             if grpc_refusal(stack.deck.channel, DECK + method.name) == bad_token
             and method.name not in ("CheckDecks", "Deal", "RecordPlays", "ResolvePreview")]
    assert DECK + "ImportDeck" in paths and DECK + "ListSongs" in paths

    def let_in():
        return {name: count for name, count in stack.deck.metrics().items()
                if "rpc_calls_total" in name and '"UNAUTHENTICATED"' not in name and count
                and any(f'"{path.removeprefix(DECK)}"' in name for path in paths)}

    for path in paths:
        for token in (ADMIN_TOKEN, SERVICE_TOKEN):
            assert grpc_refusal(channel, path, token) == bad_token
            for headers in ({}, {"yearworm_from_outside": ""},
                            {"connection": "yearworm-from-outside"}):
                assert request(traefik, path, token=token, **headers).refusal == (401, "BAD_TOKEN")
            # Of unknown length, as for the route of large uploads.
            with contextlib.suppress(OSError, http.client.HTTPException):
                request(traefik, path, iter([b"{}"]), token=token)
        for disguise in disguises(path):
            grpc_refusal(channel, disguise, ADMIN_TOKEN)
            for content_type in ("application/json", "application/grpc-web+proto"):
                request(traefik, disguise, POST_BODIES[content_type], token=ADMIN_TOKEN,
                        content_type=content_type)
    assert not let_in()

    # Such a call would have been counted.
    request(stack.deck, DECK + "ListSongs", token=ADMIN_TOKEN)
    wait_until(let_in, what="the count")


def test_an_app_manages_large_and_small_decks_in_every_format(start_stack, start_traefik):
    traefik = start_traefik(start_stack(env={"YEARWORM_APP_KEYS": f"quiz:{APP_KEY}"}))
    options = {"metadata": api.bearer(APP_KEY), "timeout": 60}
    for name in FORMATS:
        deck = stub_of(traefik, name, "DeckService")
        for size in (1, 1000):
            rows = "".join(f"Song {n} {'x' * 150},Band,1980\n" for n in range(size))
            deck.ImportDeck(api.deck.ImportDeckRequest(
                deck=name, file=f"title,artist,year\n{rows}".encode(), replace=True), **options)
            edits = [{"add": {"title": f"More {n} {'x' * 150}", "artist": "Band", "year": 1990}}
                     for n in range(size)]
            edited = deck.EditSongs(api.deck.EditSongsRequest(deck=name, edits=edits), **options)
            assert (edited.deck.app, edited.deck.song_count) == ("quiz", 2 * size)
        assert "Song 0" in deck.ExportDeck(api.deck.ExportDeckRequest(deck=name), **options).csv
        deck.DeleteDeck(api.deck.DeleteDeckRequest(deck=name, purge=True), **options)


def post_from(source, traefik, path, *lines):
    with connect(traefik, source) as connection:
        connection.sendall(head(path, "Content-Length: 2", *lines) + b"{}")
        return read_answer(connection)


def test_limits_go_by_the_callers_own_address_whatever_it_claims(start_compose):
    _, traefik = start_compose("--creates-per-minute=1")

    def create(source, *lines):
        return post_from(source, traefik, GAME + "CreateMatch", *lines)

    assert create("127.0.0.2").status == 200
    for claim in ("X-Real-Ip: 127.0.0.9", "X-Forwarded-For: 127.0.0.9", "Connection: x-real-ip"):
        assert create("127.0.0.2", claim).refusal == (429, "RATE_LIMITED")
    # This comes from 127.0.0.1, as the proxy's own connections do. gRPC and HTTP share its limit.
    create_match(stub_of(traefik, "grpc"))
    assert create("127.0.0.1").refusal == (429, "RATE_LIMITED")
    assert create("127.0.0.3").status == 200


@pytest.mark.parametrize("path", [GAME + "CreateMatch", DECK + "ListDecks"])
def test_a_caller_with_many_open_requests_leaves_connections_for_others(start_compose, cleanup,
                                                                        path):
    _, traefik = start_compose()
    traefik.kill()
    traefik.routes = re.sub(r"amount: \d+", "amount: 5", traefik.routes)
    traefik.start()

    def is_turned_away_after_one_more():
        cleanup.enter_context(connect(traefik, "127.0.0.2")).sendall(
            head(path, "Content-Length: 2") + b"{")
        # With no reason, the refusal is the proxy's.
        return post_from("127.0.0.2", traefik, path).refusal == (429, None)

    assert any(is_turned_away_after_one_more() for _ in range(100))
    assert post_from("127.0.0.3", traefik, path).status == 200


@pytest.mark.parametrize("path", [GAME + "WatchMatch", DECK + "RenderQr", DECK + "EditSongs"])
def test_a_request_is_passed_on_only_whole_and_only_once(stack, start_traefik, cleanup, path):
    """While Traefik is still reading a request, a response to it makes it cut the connection."""
    service = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    traefik = start_traefik(stack)
    traefik.kill()
    traefik.routes = re.sub(r"http://[\d.:]+", f"http://127.0.0.1:{service.getsockname()[1]}",
                            traefik.routes)
    traefik.start()
    caller = cleanup.enter_context(connect(traefik))
    caller.sendall(head(path, "Content-Length: 2") + b"{")
    assert not select.select([service], [], [], 0.5)[0]

    caller.sendall(b"}")
    service.settimeout(30)
    with service.accept()[0] as passed_on, passed_on.makefile("rb") as lines:
        while lines.readline().strip():
            pass
        assert lines.read(2) == b"{}"
    assert read_answer(caller).status == 502
    assert not select.select([service], [], [], 0)[0]


def play_and_stay_quiet(game, created, cleanup):
    never = concurrent.futures.Future()
    cleanup.callback(never.set_result, None)

    def watch_and_stay_open():
        yield api.game.PlayMatchRequest(watch=watch_request(created))
        never.result()
    return game.PlayMatch(watch_and_stay_open(), metadata=api.bearer(created.access_token),
                          timeout=60)


def test_a_read_time_limit_in_traefik_cuts_a_quiet_stream(stack, start_traefik, cleanup):
    game = stub_of(start_traefik(stack, SHORT_READ_LIMIT), "grpc")
    with pytest.raises(grpc.RpcError) as cut:
        list(play_and_stay_quiet(game, create_match(game), cleanup))
    assert cut.value.code() != grpc.StatusCode.DEADLINE_EXCEEDED


def test_quiet_streams_and_waiting_reads_outlast_traefiks_time_limits(start_compose, cleanup):
    _, traefik = start_compose(proxy_defaults=SHORT_LIMITS)
    game = stub_of(traefik, "grpc")
    created = create_match(game)
    options = {"metadata": api.bearer(created.access_token), "timeout": 60}
    streams = [play_and_stay_quiet(game, created, cleanup),
               *(stub_of(traefik, name).WatchMatch(watch_request(created), **options)
                 for name in ("http", "websocket", "grpc-web"))]
    for stream in streams:
        cleanup.callback(stream.cancel)
        version = next(stream).update.version

    began = time.monotonic()
    for call in ("GetMatch", "ListUpdates"):
        waiting = {"matchId": created.match_id, "afterVersion": version, "waitSeconds": 3}
        assert request(traefik, GAME + call, waiting, token=created.access_token).status == 200
    assert time.monotonic() - began > 5, "The reads did not wait."

    game.JoinMatch(api.game.JoinMatchRequest(join_code=created.join_code, player_names=["Bo"]))
    for stream in streams:
        update = next(each.update for each in stream if each.HasField("update"))
        assert update.version == version + 1

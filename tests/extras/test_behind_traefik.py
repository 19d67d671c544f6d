"""Our clients, through the Compose file's Traefik, when it is full or something behind it dies."""

import uuid

import grpc
import pytest

from harness import api
from harness.programs import wait_until

STREAM_LIMIT = "--entrypoints.api.http2.maxConcurrentStreams"


def open_streams(stack):
    return stack.game.metrics()["yearworm_game_streams"]


def kill_the_replica(stack, _traefik):
    """Traefik resets the streams, which gRPC reports as INTERNAL, and then answers 502."""
    stack.game.kill()
    stack.game.start()


def restart_the_proxy(_stack, traefik):
    """Until it has its routes, Traefik answers 404, which gRPC reports as UNIMPLEMENTED."""
    traefik.kill()
    traefik.start(with_routes=False)
    wait_until(lambda: 'WatchMatch HTTP/2.0" 404' in traefik.process.output(), what="a 404")
    traefik.kill()
    traefik.start()


def test_one_connection_carries_300_watches_and_still_takes_calls(
        start_stack, start_traefik, cleanup):
    stack = start_stack()
    channel = cleanup.enter_context(api.open_channel(start_traefik(stack).address))
    game = api.game.GameServiceStub(channel)
    watches = []
    for _ in range(30):
        created = game.CreateMatch(api.game.CreateMatchRequest(request_id=str(uuid.uuid4())),
                                   timeout=30)
        watches += [game.WatchMatch(api.game.WatchMatchRequest(match_id=created.match_id),
                                    metadata=api.bearer(created.access_token)) for _ in range(10)]
    wait_until(lambda: open_streams(stack) == len(watches), what="every watch to open")
    game.GetMatch(api.game.GetMatchRequest(match_id=created.match_id), timeout=30,
                  metadata=api.bearer(created.access_token))


@pytest.mark.parametrize("limit, matches", [(250, 75), (8, 20)])
def test_the_load_driver_opens_more_connections_where_one_takes_too_few_streams(
        limit, matches, start_stack, start_traefik, new_cli):
    traefik = start_traefik(start_stack(), f"{STREAM_LIMIT}={limit}")
    report = new_cli({"YEARWORM_SERVER": traefik.address}).json(
        "load", "--matches", matches, "--players", 4, "--connections", 1, "--rate", 50,
        "--seconds", 1, "--warm-up-seconds", 0, timeout=50)
    assert report["commands"] > 0 and report["errors"] == report["lost_updates"] == 0
    assert report["connections"] >= report["streams"] / limit


def drain_the_replica(stack, _traefik):
    stack.game.restart()


def restart_the_router(_stack, traefik):
    traefik.router.process.terminate()
    traefik.router.process.wait()
    traefik.router.start()


@pytest.mark.parametrize("fault", [kill_the_replica, drain_the_replica, restart_the_router])
def test_the_load_driver_resumes_every_stream(fault, start_stack, start_traefik, new_cli):
    stack = start_stack()
    traefik = start_traefik(stack)
    load = new_cli({"YEARWORM_SERVER": traefik.address}).start(
        "load", "--json", "--matches", 4, "--rate", 20, "--seconds", 3)
    wait_until(lambda: "Set up 4" in load.log(), what="the matches")
    fault(stack, traefik)
    report = load.read_json()
    assert report["retries"] > 0 and report["errors"] == report["lost_updates"] == 0


@pytest.mark.parametrize("fault", [kill_the_replica, restart_the_proxy])
def test_the_terminal_client_resumes_its_watch(fault, start_stack, start_traefik, new_cli):
    stack = start_stack()
    traefik = start_traefik(stack, "--accesslog")
    cli = new_cli({"YEARWORM_SERVER": traefik.address})
    lobby = cli.json("match", "create", "--players", "Ann")
    watch = cli.start("match", "watch", lobby["match_id"], "--json")
    version = watch.read_json()["version"]
    fault(stack, traefik)
    cli.run("match", "join", lobby["join_code"], "--name", "Bo")
    assert watch.read_json().get("version") == version + 1


def test_a_grpc_refusal_keeps_its_code_and_reason(stack, start_traefik, cleanup):
    channel = cleanup.enter_context(api.open_channel(start_traefik(stack).address))
    with api.refused("JOIN_CODE_NOT_FOUND", grpc.StatusCode.NOT_FOUND):
        api.game.GameServiceStub(channel).JoinMatch(
            api.game.JoinMatchRequest(join_code="0000-0000"), timeout=30)

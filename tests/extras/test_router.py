"""The deployments' HAProxy brings a match's calls to one replica, as replicas come and go."""

import collections
import contextlib
import json
import time
import urllib.error
import urllib.request
import uuid

import grpc
import pytest

from harness import api
from harness.http_channel import HttpChannel
from harness.programs import wait_until
from harness.router import Router


def calls_served(replica, method):
    return sum(count for name, count in replica.metrics().items()
               if name.startswith("yearworm_rpc_calls_total") and f'"{method}"' in name)


@pytest.fixture
def stack(start_stack):
    return start_stack()


@pytest.fixture
def router(stack, cleanup):
    return cleanup.enter_context(Router(stack))


def add_replica(router, game):
    """Returns once the router uses it in both protocols."""
    replica = router.add_game()

    def reached():
        with api.refused("JOIN_CODE_NOT_FOUND"):
            game.PreviewMatch(api.game.PreviewMatchRequest(join_code="0"))
        return calls_served(replica, "PreviewMatch")
    wait_until(reached, what="the router to find the replica")
    return replica


def test_only_its_share_of_the_matches_moves_when_a_replica_comes_or_goes(stack, router, cleanup):
    game = api.game.GameServiceStub(cleanup.enter_context(api.open_channel(router.address)))
    matches = [game.CreateMatch(api.game.CreateMatchRequest(request_id=str(uuid.uuid4())))
               for _ in range(40)]

    def homes(replicas):
        """Where each match's calls arrive, which is the same place by gRPC and by HTTP."""
        counts = [calls_served(replica, "GetMatch") for replica in replicas]
        for match in matches:
            headers = dict(api.bearer(match.access_token), **{"yearworm-match": match.match_id})
            game.GetMatch(api.game.GetMatchRequest(match_id=match.match_id),
                          metadata=list(headers.items()))
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                urllib.request.Request(
                    f"{router.http_url}/yearworm.game.v1.GameService/GetMatch",
                    json.dumps({"matchId": match.match_id}).encode(),
                    {**headers, "content-type": "application/json"})).close()
            before, counts = counts, [calls_served(replica, "GetMatch") for replica in replicas]
            yield next((replica for replica, old, new in zip(replicas, before, counts)
                        if new - old == 2), None)

    def settled_homes(replicas):
        return wait_until(lambda: (found := list(homes(replicas))) and all(found) and found)

    add_replica(router, game)
    with_two = settled_homes(stack.games)
    third = add_replica(router, game)
    with_three = settled_homes(stack.games)
    assert all(new in (old, third) for old, new in zip(with_two, with_three))
    assert 2 < collections.Counter(with_three)[third] < 28
    third.kill()

    def have_returned():
        # A call may go out on a connection to the dead replica. A client would send it again.
        with contextlib.suppress(grpc.RpcError, urllib.error.HTTPError):
            return list(homes(stack.games[:2])) == with_two
    wait_until(have_returned, what="the matches to return")


def test_while_all_replicas_are_leaving_calls_still_reach_them(start_stack, cleanup):
    stack = start_stack(game_flags=["--drain-delay-seconds", 60])
    router = cleanup.enter_context(Router(stack, GAME_SERVICE="127.0.0.1"))
    channels = cleanup.enter_context(api.open_channel(router.address)), HttpChannel(router.http_url)
    cleanup.callback(stack.game.kill)
    stack.game.process.terminate()
    wait_until(lambda: not stack.game.is_serving(), what="the replica to be leaving")
    # The router gives a replica up after a second.
    time.sleep(2)
    for channel in channels:
        assert api.game.GameServiceStub(channel).CreateMatch(
            api.game.CreateMatchRequest(request_id=str(uuid.uuid4()))).match_id


@pytest.mark.parametrize("transport", ["grpc", "websocket"])
def test_no_move_fails_while_a_replica_is_added_and_one_is_killed(
        transport, stack, router, new_cli, cleanup):
    game = api.game.GameServiceStub(cleanup.enter_context(api.open_channel(router.address)))
    add_replica(router, game)
    load = new_cli({"YEARWORM_SERVER": router.address}).start(
        "load", "--json", "--matches", 24, "--rate", 100, "--seconds", 6, "--routing", "match",
        "--transport", transport, "--http-server", router.http_url)
    wait_until(lambda: "Set up 24" in load.log(), what="the matches")
    streams = [replica.metrics()["yearworm_game_streams"] for replica in stack.games]
    assert all(streams)
    add_replica(router, game)
    stack.game.kill()
    report = load.read_json()
    assert report["retries"] > 0 and report["errors"] == report["lost_updates"] == 0

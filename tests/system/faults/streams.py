"""Single watches, which do not resume as the ledger's watchers do."""

import contextlib
from typing import Any, Iterable, Iterator

import grpc

from faults.ledger import PATIENCE_SECONDS, Table
from harness.api import bearer, game
from harness.service import Service

# With these, Python takes a message off its connection only when it is asked for one.
SLOW_CHANNEL_OPTIONS = [("grpc.http2.bdp_probe", 0), ("grpc.use_local_subchannel_pool", 1),
                        ("grpc.enable_http_proxy", 0)]


def open_slow_channel(address: str) -> grpc.Channel:
    return grpc.insecure_channel(address, SLOW_CHANNEL_OPTIONS)


def open_watch(channel: grpc.Channel, match_id: str, token: str, **fields: Any) -> Any:
    return game.GameServiceStub(channel).WatchMatch(
        game.WatchMatchRequest(match_id=match_id, **fields), metadata=bearer(token),
        timeout=PATIENCE_SECONDS)


def updates_of(stream: Iterable[Any]) -> Iterator[Any]:
    return (message.update for message in stream if message.HasField("update"))


def open_unread_stream(replica: Service, table: Table, cleanup: contextlib.ExitStack) -> Any:
    channel = cleanup.enter_context(open_slow_channel(replica.address))
    return game.GameServiceStub(channel).WatchMatch(
        game.WatchMatchRequest(match_id=table.id, after_version=0),
        metadata=bearer(table.tokens[0]))

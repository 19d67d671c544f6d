"""What the protos say of each call that has one response, and of each reason."""

from dataclasses import dataclass
from typing import Any

from google.protobuf.message import Message

import yearworm.deck.v1 as deck
import yearworm.game.v1 as game
from yearworm.common.v1 import reason_pb2
from yearworm.deck.v1 import deck_service_pb2
from yearworm.game.v1 import admin_service_pb2, game_service_pb2

_LONGEST_WAIT_SECONDS = 30

# The refusals that are no fault of the replica that gave them.
SAME_REPLICA = {value.name.removeprefix("REASON_") for value in reason_pb2.Reason.DESCRIPTOR.values
                if value.GetOptions().Extensions[reason_pb2.same_replica]}


@dataclass(frozen=True)
class Method:
    name: str
    path: str
    response_type: type[Message]
    on_deck_service: bool
    # Whether a try whose outcome is unknown may be followed by another.
    repeatable: bool
    usual_work_seconds: int

    def work_seconds(self, request: Message) -> int:
        """The time that a try gets on top of the client's own limit."""
        wait: int = getattr(request, "wait_seconds", 0)
        return self.usual_work_seconds + min(max(wait, 0), _LONGEST_WAIT_SECONDS)


def _method(package: Any, method: Any) -> Method:
    options = method.GetOptions().Extensions
    return Method(method.name, f"/{method.containing_service.full_name}/{method.name}",
                  getattr(package, method.output_type.name), package is deck,
                  options[package.read_only] or options[package.idempotent],
                  options[package.work_seconds])


_BY_REQUEST = {
    method.input_type.full_name: _method(package, method)
    for package, file in ((game, game_service_pb2), (game, admin_service_pb2),
                          (deck, deck_service_pb2))
    for service in file.DESCRIPTOR.services_by_name.values()
    for method in service.methods if method.name not in ("WatchMatch", "PlayMatch")}


def method_of(request: Message) -> Method:
    if not (method := _BY_REQUEST.get(request.DESCRIPTOR.full_name)):
        raise TypeError(f"{type(request).__name__} is not the request of a call with one response.")
    return method

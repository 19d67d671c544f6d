"""What the protos say of each call that has one response, and of each reason."""

from dataclasses import dataclass
from typing import Any

from google.protobuf import symbol_database
from google.protobuf.message import Message

from yearworm.common.v1 import reason_pb2
from yearworm.deck.v1 import deck_options_pb2, deck_service_pb2
from yearworm.game.v1 import admin_service_pb2, game_options_pb2, game_service_pb2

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


def _method(marks: Any, method: Any) -> Method:
    """`marks` is the module with the options of the method's package."""
    options = method.GetOptions().Extensions
    return Method(method.name, f"/{method.containing_service.full_name}/{method.name}",
                  symbol_database.Default().GetSymbol(method.output_type.full_name),
                  marks is deck_options_pb2, options[marks.read_only] or options[marks.idempotent],
                  options[marks.work_seconds])


_BY_REQUEST = {
    method.input_type.full_name: _method(marks, method)
    for marks, file in ((game_options_pb2, game_service_pb2), (game_options_pb2, admin_service_pb2),
                        (deck_options_pb2, deck_service_pb2))
    for service in file.DESCRIPTOR.services_by_name.values()
    for method in service.methods if method.name not in ("WatchMatch", "PlayMatch")}


def method_of(request: Message) -> Method:
    if not (method := _BY_REQUEST.get(request.DESCRIPTOR.full_name)):
        raise TypeError(f"{type(request).__name__} is not the request of a call with one response.")
    return method

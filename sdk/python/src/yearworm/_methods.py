"""What the SDK has to know of each call that has one response."""

from dataclasses import dataclass

from google.protobuf.message import Message

from yearworm.deck.v1 import deck_service_pb2 as deck
from yearworm.game.v1 import admin_service_pb2 as admin
from yearworm.game.v1 import game_service_pb2 as game
from yearworm.game.v1 import group_pb2 as group
from yearworm.game.v1 import hosting_pb2 as hosting

# These have no request id. Sent twice, one might undo somebody else's change, or be refused
# only because the first had worked.
_NOT_REPEATABLE = {"CreateDeck", "ImportDeck", "DeleteDeck", "AddSong", "UpdateSong", "DeleteSong",
                   "EditSongs", "DeleteMatch", "ErasePlayer"}
# The seconds for which a healthy server may work on a call, where that is more than a moment.
_WORK_SECONDS = {**dict.fromkeys(_NOT_REPEATABLE, 60), "ImportDeck": 600, "LookUpSongs": 45,
                 "ResolvePreview": 8, "GetMedia": 4, "ResetGroup": 60, "ErasePerson": 600,
                 "ErasePlayer": 600, "PurgeApp": 600}
_LONGEST_WAIT_SECONDS = 30


@dataclass(frozen=True)
class Method:
    name: str
    path: str
    response_type: type[Message]
    on_deck_service: bool

    @property
    def repeatable(self) -> bool:
        return self.name not in _NOT_REPEATABLE

    def work_seconds(self, request: Message) -> int:
        """The time that a try gets on top of the client's own limit."""
        wait: int = getattr(request, "wait_seconds", 0)
        return _WORK_SECONDS.get(self.name, 0) + min(max(wait, 0), _LONGEST_WAIT_SECONDS)


_MESSAGES = {message.full_name: getattr(module, name)
             for module in (game, group, hosting, admin, deck)
             for name, message in module.DESCRIPTOR.message_types_by_name.items()}

_BY_REQUEST = {
    method.input_type.full_name: Method(method.name, f"/{service.full_name}/{method.name}",
                                        _MESSAGES[method.output_type.full_name], module is deck)
    for module in (game, admin, deck)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods if method.name not in ("WatchMatch", "PlayMatch")}


def method_of(request: Message) -> Method:
    if not (method := _BY_REQUEST.get(request.DESCRIPTOR.full_name)):
        raise TypeError(f"{type(request).__name__} is not the request of a call with one response.")
    return method

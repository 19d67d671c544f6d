"""Which of a client's own credentials goes with a call whose caller names none."""

from google.protobuf.message import Message

from yearworm.game.v1.game_service_pb2 import JoinMatchRequest

from ._methods import Method

_OPEN_TO_ALL = {"PreviewMatch", "RenderQr"}
_READS_OF_A_MATCH = {"GetMatch", "ListPlayers", "ListUpdates", "GetMedia"}
_DEALING = {"CheckDecks", "Deal", "RecordPlays", "ResolvePreview"}


def default_token(method: Method, request: Message, app_key: str | None,
                  admin_token: str | None) -> str | None:
    if isinstance(request, JoinMatchRequest):
        # Anyone may join any app's match. The key is there only to vouch for people.
        return app_key if request.person_ids else None
    if method.name in _OPEN_TO_ALL:
        return None
    if ".AdminService/" in method.path or method.name in _DEALING:
        return admin_token
    if method.on_deck_service or method.name in _READS_OF_A_MATCH:
        return admin_token or app_key
    return app_key

"""The response type of each request, for type checkers."""

from typing import overload

from google.protobuf.message import Message

from yearworm.deck.v1 import deck_service_pb2 as deck
from yearworm.game.v1 import admin_service_pb2 as admin
from yearworm.game.v1 import game_service_pb2 as game
from yearworm.game.v1 import group_pb2 as group
from yearworm.game.v1 import hosting_pb2 as hosting

from ._connection import Connection


class Calls:
    """The method `call` of Yearworm. It is apart because its types take so many lines."""

    _connection: Connection

    @overload
    async def call(self, request: game.CreateMatchRequest, *,
                   token: str | None = None) -> game.CreateMatchResponse: ...

    @overload
    async def call(self, request: game.PreviewMatchRequest, *,
                   token: str | None = None) -> game.PreviewMatchResponse: ...

    @overload
    async def call(self, request: game.JoinMatchRequest, *,
                   token: str | None = None) -> game.JoinMatchResponse: ...

    @overload
    async def call(self, request: game.UpdateLobbyRequest, *,
                   token: str | None = None) -> game.UpdateLobbyResponse: ...

    @overload
    async def call(self, request: game.StartMatchRequest, *,
                   token: str | None = None) -> game.StartMatchResponse: ...

    @overload
    async def call(self, request: game.GetMatchRequest, *,
                   token: str | None = None) -> game.GetMatchResponse: ...

    @overload
    async def call(self, request: game.SubmitMoveRequest, *,
                   token: str | None = None) -> game.SubmitMoveResponse: ...

    @overload
    async def call(self, request: game.ListUpdatesRequest, *,
                   token: str | None = None) -> game.ListUpdatesResponse: ...

    @overload
    async def call(self, request: game.GetMediaRequest, *,
                   token: str | None = None) -> game.GetMediaResponse: ...

    @overload
    async def call(self, request: game.ReassignSeatRequest, *,
                   token: str | None = None) -> game.ReassignSeatResponse: ...

    @overload
    async def call(self, request: game.CreateRematchRequest, *,
                   token: str | None = None) -> game.CreateRematchResponse: ...

    @overload
    async def call(self, request: hosting.LockMatchRequest, *,
                   token: str | None = None) -> hosting.LockMatchResponse: ...

    @overload
    async def call(self, request: hosting.ChangeJoinCodeRequest, *,
                   token: str | None = None) -> hosting.ChangeJoinCodeResponse: ...

    @overload
    async def call(self, request: hosting.RevokeAccessRequest, *,
                   token: str | None = None) -> hosting.RevokeAccessResponse: ...

    @overload
    async def call(self, request: hosting.TransferHostRequest, *,
                   token: str | None = None) -> hosting.TransferHostResponse: ...

    @overload
    async def call(self, request: hosting.ReissueHostTokenRequest, *,
                   token: str | None = None) -> hosting.ReissueHostTokenResponse: ...

    @overload
    async def call(self, request: group.FindMatchesRequest, *,
                   token: str | None = None) -> group.FindMatchesResponse: ...

    @overload
    async def call(self, request: group.ListStandingsRequest, *,
                   token: str | None = None) -> group.ListStandingsResponse: ...

    @overload
    async def call(self, request: group.ResetGroupRequest, *,
                   token: str | None = None) -> group.ResetGroupResponse: ...

    @overload
    async def call(self, request: group.ErasePersonRequest, *,
                   token: str | None = None) -> group.ErasePersonResponse: ...

    @overload
    async def call(self, request: admin.ListMatchesRequest, *,
                   token: str | None = None) -> admin.ListMatchesResponse: ...

    @overload
    async def call(self, request: admin.EndMatchRequest, *,
                   token: str | None = None) -> admin.EndMatchResponse: ...

    @overload
    async def call(self, request: admin.DeleteMatchRequest, *,
                   token: str | None = None) -> admin.DeleteMatchResponse: ...

    @overload
    async def call(self, request: admin.ErasePlayerRequest, *,
                   token: str | None = None) -> admin.ErasePlayerResponse: ...

    @overload
    async def call(self, request: admin.ListAppsRequest, *,
                   token: str | None = None) -> admin.ListAppsResponse: ...

    @overload
    async def call(self, request: admin.PurgeAppRequest, *,
                   token: str | None = None) -> admin.PurgeAppResponse: ...

    @overload
    async def call(self, request: deck.ListDecksRequest, *,
                   token: str | None = None) -> deck.ListDecksResponse: ...

    @overload
    async def call(self, request: deck.GetDeckRequest, *,
                   token: str | None = None) -> deck.GetDeckResponse: ...

    @overload
    async def call(self, request: deck.CreateDeckRequest, *,
                   token: str | None = None) -> deck.CreateDeckResponse: ...

    @overload
    async def call(self, request: deck.ImportDeckRequest, *,
                   token: str | None = None) -> deck.ImportDeckResponse: ...

    @overload
    async def call(self, request: deck.ExportDeckRequest, *,
                   token: str | None = None) -> deck.ExportDeckResponse: ...

    @overload
    async def call(self, request: deck.DeleteDeckRequest, *,
                   token: str | None = None) -> deck.DeleteDeckResponse: ...

    @overload
    async def call(self, request: deck.ListSongsRequest, *,
                   token: str | None = None) -> deck.ListSongsResponse: ...

    @overload
    async def call(self, request: deck.AddSongRequest, *,
                   token: str | None = None) -> deck.AddSongResponse: ...

    @overload
    async def call(self, request: deck.UpdateSongRequest, *,
                   token: str | None = None) -> deck.UpdateSongResponse: ...

    @overload
    async def call(self, request: deck.DeleteSongRequest, *,
                   token: str | None = None) -> deck.DeleteSongResponse: ...

    @overload
    async def call(self, request: deck.EditSongsRequest, *,
                   token: str | None = None) -> deck.EditSongsResponse: ...

    @overload
    async def call(self, request: deck.CheckAudioFilesRequest, *,
                   token: str | None = None) -> deck.CheckAudioFilesResponse: ...

    @overload
    async def call(self, request: deck.LookUpSongsRequest, *,
                   token: str | None = None) -> deck.LookUpSongsResponse: ...

    @overload
    async def call(self, request: deck.DealRequest, *,
                   token: str | None = None) -> deck.DealResponse: ...

    @overload
    async def call(self, request: deck.ResolvePreviewRequest, *,
                   token: str | None = None) -> deck.ResolvePreviewResponse: ...

    @overload
    async def call(self, request: deck.RenderQrRequest, *,
                   token: str | None = None) -> deck.RenderQrResponse: ...

    async def call(self, request: Message, *, token: str | None = None) -> Message:
        """Makes the call that takes this request: ListDecks for a ListDecksRequest, and so on.

        An empty `request_id` gets a random one. `token` is the credential to send, such as a
        match's access token. Without it, the call gets the client's app key or its admin token,
        whichever it takes. A call that takes either gets the admin token, if there is one.
        """
        response: Message = await self._connection.call(request, token)
        return response

// The function for each call of the API that has one request and one response. To add a call, add
// it to its proto, write its function, and give it a row in methods.cc. Every transport then serves
// it.
#ifndef YEARWORM_SERVICES_GAME_APP_CALLS_H_
#define YEARWORM_SERVICES_GAME_APP_CALLS_H_

#include "services/game/app/unary_call.h"
#include "yearworm/game/v1/admin_service.pb.h"
#include "yearworm/game/v1/game_service.pb.h"

namespace yearworm::game {

// create_calls.cc
absl::Status CreateMatch(const CallPtr<v1::CreateMatchRequest, v1::CreateMatchResponse>& call);
absl::Status CreateRematch(
    const CallPtr<v1::CreateRematchRequest, v1::CreateRematchResponse>& call);

// join_calls.cc
absl::Status PreviewMatch(const CallPtr<v1::PreviewMatchRequest, v1::PreviewMatchResponse>& call);
absl::Status JoinMatch(const CallPtr<v1::JoinMatchRequest, v1::JoinMatchResponse>& call);

// command_calls.cc
absl::Status SubmitMove(const CallPtr<v1::SubmitMoveRequest, v1::SubmitMoveResponse>& call);
absl::Status UpdateLobby(const CallPtr<v1::UpdateLobbyRequest, v1::UpdateLobbyResponse>& call);
absl::Status StartMatch(const CallPtr<v1::StartMatchRequest, v1::StartMatchResponse>& call);

// hosting_calls.cc
absl::Status ReassignSeat(const CallPtr<v1::ReassignSeatRequest, v1::ReassignSeatResponse>& call);
absl::Status ReissueHostToken(
    const CallPtr<v1::ReissueHostTokenRequest, v1::ReissueHostTokenResponse>& call);
absl::Status LockMatch(const CallPtr<v1::LockMatchRequest, v1::LockMatchResponse>& call);
absl::Status ChangeJoinCode(
    const CallPtr<v1::ChangeJoinCodeRequest, v1::ChangeJoinCodeResponse>& call);
absl::Status RevokeAccess(const CallPtr<v1::RevokeAccessRequest, v1::RevokeAccessResponse>& call);
absl::Status TransferHost(const CallPtr<v1::TransferHostRequest, v1::TransferHostResponse>& call);

// read_calls.cc
absl::Status GetMatch(const CallPtr<v1::GetMatchRequest, v1::GetMatchResponse>& call);
absl::Status ListUpdates(const CallPtr<v1::ListUpdatesRequest, v1::ListUpdatesResponse>& call);
absl::Status GetMedia(const CallPtr<v1::GetMediaRequest, v1::GetMediaResponse>& call);

// list_calls.cc
absl::Status ListMatches(const CallPtr<v1::ListMatchesRequest, v1::ListMatchesResponse>& call);
absl::Status FindMatches(const CallPtr<v1::FindMatchesRequest, v1::FindMatchesResponse>& call);

// group_calls.cc
absl::Status ListStandings(
    const CallPtr<v1::ListStandingsRequest, v1::ListStandingsResponse>& call);
absl::Status ResetGroup(const CallPtr<v1::ResetGroupRequest, v1::ResetGroupResponse>& call);

// erase_calls.cc
absl::Status ErasePerson(const CallPtr<v1::ErasePersonRequest, v1::ErasePersonResponse>& call);
absl::Status ErasePlayer(const CallPtr<v1::ErasePlayerRequest, v1::ErasePlayerResponse>& call);

// app_calls.cc
absl::Status ListApps(const CallPtr<v1::ListAppsRequest, v1::ListAppsResponse>& call);
absl::Status PurgeApp(const CallPtr<v1::PurgeAppRequest, v1::PurgeAppResponse>& call);

// admin_calls.cc
absl::Status EndMatch(const CallPtr<v1::EndMatchRequest, v1::EndMatchResponse>& call);
absl::Status DeleteMatch(const CallPtr<v1::DeleteMatchRequest, v1::DeleteMatchResponse>& call);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_APP_CALLS_H_

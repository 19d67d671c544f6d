// The function for each call about matches that has one request and one response. To add a call,
// add it to its proto, write its function, and give it a row in methods.cc. Every transport then
// serves it.
#ifndef YEARWORM_SERVICES_GAME_APP_CALLS_H_
#define YEARWORM_SERVICES_GAME_APP_CALLS_H_

#include "services/game/app/unary_call.h"
#include "yearworm/game/v1/admin_service.pb.h"
#include "yearworm/game/v1/game_service.pb.h"

namespace yearworm::game {

class Streams;

// methods.cc
// Adds a row for each of these, and for the streams. `streams` must outlive the calls.
void AddMethods(Dispatcher& dispatcher, Streams& streams);

// create_calls.cc
absl::Status CreateMatch(const CallPtr<v1::CreateMatchRequest>& call);
absl::Status CreateRematch(const CallPtr<v1::CreateRematchRequest>& call);

// join_calls.cc
absl::Status PreviewMatch(const CallPtr<v1::PreviewMatchRequest>& call);
absl::Status JoinMatch(const CallPtr<v1::JoinMatchRequest>& call);

// command_calls.cc
absl::Status SubmitMove(const CallPtr<v1::SubmitMoveRequest>& call);
absl::Status UpdateLobby(const CallPtr<v1::UpdateLobbyRequest>& call);
absl::Status StartMatch(const CallPtr<v1::StartMatchRequest>& call);

// hosting_calls.cc
absl::Status ReassignSeat(const CallPtr<v1::ReassignSeatRequest>& call);
absl::Status ReissueHostToken(const CallPtr<v1::ReissueHostTokenRequest>& call);
absl::Status LockMatch(const CallPtr<v1::LockMatchRequest>& call);
absl::Status ChangeJoinCode(const CallPtr<v1::ChangeJoinCodeRequest>& call);
absl::Status GetWatchCode(const CallPtr<v1::GetWatchCodeRequest>& call);
absl::Status ChangeWatchCode(const CallPtr<v1::ChangeWatchCodeRequest>& call);
absl::Status RevokeAccess(const CallPtr<v1::RevokeAccessRequest>& call);
absl::Status TransferHost(const CallPtr<v1::TransferHostRequest>& call);

// read_calls.cc
absl::Status GetMatch(const CallPtr<v1::GetMatchRequest>& call);
absl::Status ListPlayers(const CallPtr<v1::ListPlayersRequest>& call);
absl::Status ListUpdates(const CallPtr<v1::ListUpdatesRequest>& call);
absl::Status GetMedia(const CallPtr<v1::GetMediaRequest>& call);

// list_calls.cc
absl::Status ListMatches(const CallPtr<v1::ListMatchesRequest>& call);
absl::Status FindMatches(const CallPtr<v1::FindMatchesRequest>& call);

// group_calls.cc
absl::Status ListStandings(const CallPtr<v1::ListStandingsRequest>& call);
absl::Status ResetGroup(const CallPtr<v1::ResetGroupRequest>& call);

// erase_calls.cc
absl::Status ErasePerson(const CallPtr<v1::ErasePersonRequest>& call);
absl::Status ErasePlayer(const CallPtr<v1::ErasePlayerRequest>& call);

// event_calls.cc
absl::Status ListEvents(const CallPtr<v1::ListEventsRequest>& call);
absl::Status ReportSong(const CallPtr<v1::ReportSongRequest>& call);

// admin_calls.cc
absl::Status EndMatch(const CallPtr<v1::EndMatchRequest>& call);
absl::Status DeleteMatch(const CallPtr<v1::DeleteMatchRequest>& call);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_APP_CALLS_H_

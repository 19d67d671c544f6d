// The game service's calls, with retries and failover.
#ifndef YEARWORM_CLIENT_RPC_GAME_CLIENT_H_
#define YEARWORM_CLIENT_RPC_GAME_CLIENT_H_

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "client/rpc/replicas.h"
#include "client/rpc/watch.h"
#include "yearworm/game/v1/admin_service.pb.h"
#include "yearworm/game/v1/game_service.pb.h"

namespace yearworm::client {

// The service and a credential. Cheap to copy, and thread-safe. Calls block. A request whose
// `request_id` is empty gets a random one, which all its tries share. A failure is the server's
// refusal, or UNAVAILABLE with the reason kUnreachable.
class GameClient {
 public:
  explicit GameClient(std::shared_ptr<Replicas> replicas, CallOptions options = {});

  // A copy that sends this access token, app key or admin token.
  GameClient WithToken(std::string token) const;
  // A copy whose calls and watches end with CANCELLED when a stop is requested.
  GameClient WithStop(std::stop_token stop) const;
  // A copy that goes on trying for this long, which may be infinite.
  GameClient WithPatience(absl::Duration patience) const;

  const std::string& token() const { return options_.token; }
  Replicas& replicas() const { return *replicas_; }

  absl::StatusOr<game::v1::CreateMatchResponse> CreateMatch(
      game::v1::CreateMatchRequest request) const;
  absl::StatusOr<game::v1::JoinMatchResponse> JoinMatch(game::v1::JoinMatchRequest request) const;
  absl::StatusOr<game::v1::UpdateLobbyResponse> UpdateLobby(
      game::v1::UpdateLobbyRequest request) const;
  absl::StatusOr<game::v1::StartMatchResponse> StartMatch(
      game::v1::StartMatchRequest request) const;
  absl::StatusOr<game::v1::GetMatchResponse> GetMatch(
      const game::v1::GetMatchRequest& request) const;
  absl::StatusOr<game::v1::SubmitMoveResponse> SubmitMove(
      game::v1::SubmitMoveRequest request) const;
  absl::StatusOr<game::v1::ListUpdatesResponse> ListUpdates(
      const game::v1::ListUpdatesRequest& request) const;
  absl::StatusOr<game::v1::GetMediaResponse> GetMedia(
      const game::v1::GetMediaRequest& request) const;
  absl::StatusOr<game::v1::ReassignSeatResponse> ReassignSeat(
      game::v1::ReassignSeatRequest request) const;
  absl::StatusOr<game::v1::CreateRematchResponse> CreateRematch(
      const game::v1::CreateRematchRequest& request) const;

  absl::StatusOr<game::v1::LockMatchResponse> LockMatch(game::v1::LockMatchRequest request) const;
  absl::StatusOr<game::v1::ChangeJoinCodeResponse> ChangeJoinCode(
      game::v1::ChangeJoinCodeRequest request) const;
  absl::StatusOr<game::v1::RevokeAccessResponse> RevokeAccess(
      game::v1::RevokeAccessRequest request) const;
  absl::StatusOr<game::v1::TransferHostResponse> TransferHost(
      game::v1::TransferHostRequest request) const;
  absl::StatusOr<game::v1::ReissueHostTokenResponse> ReissueHostToken(
      game::v1::ReissueHostTokenRequest request) const;
  absl::StatusOr<game::v1::PreviewMatchResponse> PreviewMatch(
      const game::v1::PreviewMatchRequest& request) const;
  absl::StatusOr<game::v1::FindMatchesResponse> FindMatches(
      const game::v1::FindMatchesRequest& request) const;
  absl::StatusOr<game::v1::ListStandingsResponse> ListStandings(
      const game::v1::ListStandingsRequest& request) const;
  absl::StatusOr<game::v1::ResetGroupResponse> ResetGroup(
      const game::v1::ResetGroupRequest& request) const;
  absl::StatusOr<game::v1::ErasePersonResponse> ErasePerson(
      const game::v1::ErasePersonRequest& request) const;

  // The current view.
  absl::StatusOr<game::v1::GetMatchResponse> GetMatch(const std::string& match_id) const;

  // See FollowMatch().
  absl::Status Watch(game::v1::WatchMatchRequest request, const WatchObserver& observer,
                     MoveLine* line = nullptr) const;

  // Makes a move, and gives the version that it made. Each try goes on the stream of `line` if
  // that is open, and otherwise as SubmitMove.
  absl::StatusOr<int> Move(const std::string& match_id, const game::v1::Move& move,
                           MoveLine& line) const;

  // These take the admin token.
  absl::StatusOr<game::v1::ListMatchesResponse> ListMatches(
      const game::v1::ListMatchesRequest& request) const;
  absl::StatusOr<game::v1::EndMatchResponse> EndMatch(
      const game::v1::EndMatchRequest& request) const;
  absl::StatusOr<game::v1::DeleteMatchResponse> DeleteMatch(
      const game::v1::DeleteMatchRequest& request) const;
  absl::StatusOr<game::v1::ErasePlayerResponse> ErasePlayer(
      const game::v1::ErasePlayerRequest& request) const;
  absl::StatusOr<game::v1::ListAppsResponse> ListApps() const;
  absl::StatusOr<game::v1::PurgeAppResponse> PurgeApp(
      const game::v1::PurgeAppRequest& request) const;

 private:
  std::shared_ptr<Replicas> replicas_;
  CallOptions options_;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_RPC_GAME_CLIENT_H_

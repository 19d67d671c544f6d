#include "client/rpc/game_client.h"

#include "api/grpc_status.h"
#include "api/refusal.h"
#include "grpcpp/grpcpp.h"
#include "yearworm/game/v1/admin_service.grpc.pb.h"
#include "yearworm/game/v1/game_service.grpc.pb.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;
using AdminStub = v1::AdminService::Stub;
using GameStub = v1::GameService::Stub;

// Gives the request an id if it needs one.
template <typename Stub, typename Request, typename Response>
absl::StatusOr<Response> Unary(Replicas& replicas, const CallOptions& usual,
                               grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                            Response*),
                               Request request) {
  constexpr bool kIsOperators = std::is_same_v<Stub, AdminStub>;
  using Service = std::conditional_t<kIsOperators, v1::AdminService, v1::GameService>;
  CallOptions options = ForMethod(usual, *MethodOf<Service, Request>(), v1::read_only,
                                  v1::idempotent, v1::work_seconds);
  // A proxy for players does not route the operator's calls.
  options.always_routed = !kIsOperators;
  if constexpr (requires { request.match_id(); }) options.match_id = request.match_id();
  if constexpr (requires { request.request_id(); }) {
    if (request.request_id().empty()) request.set_request_id(NewRequestId());
  }
  Response response;
  RETURN_IF_ERROR(replicas.Call(
      options, [&](const std::shared_ptr<grpc::Channel>& channel, grpc::ClientContext& context) {
        return FromGrpc((Stub(channel).*method)(&context, request, &response));
      }));
  return response;
}

}  // namespace

GameClient::GameClient(std::shared_ptr<Replicas> replicas, CallOptions options)
    : replicas_(std::move(replicas)), options_(std::move(options)) {
  options_.always_routed = true;
}

GameClient GameClient::WithToken(std::string token) const {
  GameClient copy = *this;
  copy.options_.token = std::move(token);
  return copy;
}

GameClient GameClient::WithStop(std::stop_token stop) const {
  GameClient copy = *this;
  copy.options_.stop = std::move(stop);
  return copy;
}

GameClient GameClient::WithPatience(absl::Duration patience) const {
  GameClient copy = *this;
  copy.options_.patience = patience;
  return copy;
}

absl::Status GameClient::Watch(v1::WatchMatchRequest request, const WatchObserver& observer,
                               MoveLine* line) const {
  return FollowMatch(*replicas_, options_, std::move(request), observer, line);
}

absl::StatusOr<int> GameClient::Move(const std::string& match_id, const v1::Move& move,
                                     MoveLine& line) const {
  CallOptions options = options_;
  options.match_id = match_id;
  v1::SubmitMoveRequest request;
  request.set_match_id(match_id);
  request.set_request_id(NewRequestId());
  *request.mutable_move() = move;
  int version = 0;
  RETURN_IF_ERROR(replicas_->Call(
      options, [&](const std::shared_ptr<grpc::Channel>& channel, grpc::ClientContext& context) {
        if (const auto answer = line.Send(*channel, request, context.deadline(), options.stop)) {
          version = answer->value_or(0);
          return answer->status();
        }
        v1::SubmitMoveResponse response;
        const grpc::Status status = GameStub(channel).SubmitMove(&context, request, &response);
        version = response.match().version();
        return FromGrpc(status);
      }));
  return version;
}

absl::StatusOr<v1::CreateMatchResponse> GameClient::CreateMatch(
    v1::CreateMatchRequest request) const {
  return Unary(*replicas_, options_, &GameStub::CreateMatch, std::move(request));
}

absl::StatusOr<v1::JoinMatchResponse> GameClient::JoinMatch(v1::JoinMatchRequest request) const {
  return Unary(*replicas_, options_, &GameStub::JoinMatch, std::move(request));
}

absl::StatusOr<v1::UpdateLobbyResponse> GameClient::UpdateLobby(
    v1::UpdateLobbyRequest request) const {
  return Unary(*replicas_, options_, &GameStub::UpdateLobby, std::move(request));
}

absl::StatusOr<v1::StartMatchResponse> GameClient::StartMatch(v1::StartMatchRequest request) const {
  return Unary(*replicas_, options_, &GameStub::StartMatch, std::move(request));
}

absl::StatusOr<v1::SubmitMoveResponse> GameClient::SubmitMove(v1::SubmitMoveRequest request) const {
  return Unary(*replicas_, options_, &GameStub::SubmitMove, std::move(request));
}

absl::StatusOr<v1::ReassignSeatResponse> GameClient::ReassignSeat(
    v1::ReassignSeatRequest request) const {
  return Unary(*replicas_, options_, &GameStub::ReassignSeat, std::move(request));
}

absl::StatusOr<v1::GetMatchResponse> GameClient::GetMatch(const std::string& match_id) const {
  v1::GetMatchRequest request;
  request.set_match_id(match_id);
  return GetMatch(request);
}

absl::StatusOr<v1::GetMediaResponse> GameClient::GetMedia(
    const v1::GetMediaRequest& request) const {
  return Unary(*replicas_, options_, &GameStub::GetMedia, request);
}

absl::StatusOr<v1::GetMatchResponse> GameClient::GetMatch(
    const v1::GetMatchRequest& request) const {
  return Unary(*replicas_, options_, &GameStub::GetMatch, request);
}

absl::StatusOr<v1::ListUpdatesResponse> GameClient::ListUpdates(
    const v1::ListUpdatesRequest& request) const {
  return Unary(*replicas_, options_, &GameStub::ListUpdates, request);
}

absl::StatusOr<v1::CreateRematchResponse> GameClient::CreateRematch(
    const v1::CreateRematchRequest& request) const {
  return Unary(*replicas_, options_, &GameStub::CreateRematch, request);
}

absl::StatusOr<v1::LockMatchResponse> GameClient::LockMatch(v1::LockMatchRequest request) const {
  return Unary(*replicas_, options_, &GameStub::LockMatch, std::move(request));
}

absl::StatusOr<v1::ChangeJoinCodeResponse> GameClient::ChangeJoinCode(
    v1::ChangeJoinCodeRequest request) const {
  return Unary(*replicas_, options_, &GameStub::ChangeJoinCode, std::move(request));
}

absl::StatusOr<v1::RevokeAccessResponse> GameClient::RevokeAccess(
    v1::RevokeAccessRequest request) const {
  return Unary(*replicas_, options_, &GameStub::RevokeAccess, std::move(request));
}

absl::StatusOr<v1::TransferHostResponse> GameClient::TransferHost(
    v1::TransferHostRequest request) const {
  return Unary(*replicas_, options_, &GameStub::TransferHost, std::move(request));
}

absl::StatusOr<v1::ReissueHostTokenResponse> GameClient::ReissueHostToken(
    v1::ReissueHostTokenRequest request) const {
  return Unary(*replicas_, options_, &GameStub::ReissueHostToken, std::move(request));
}

absl::StatusOr<v1::PreviewMatchResponse> GameClient::PreviewMatch(
    const v1::PreviewMatchRequest& request) const {
  return Unary(*replicas_, options_, &GameStub::PreviewMatch, request);
}

absl::StatusOr<v1::FindMatchesResponse> GameClient::FindMatches(
    const v1::FindMatchesRequest& request) const {
  return Unary(*replicas_, options_, &GameStub::FindMatches, request);
}

absl::StatusOr<v1::ListStandingsResponse> GameClient::ListStandings(
    const v1::ListStandingsRequest& request) const {
  return Unary(*replicas_, options_, &GameStub::ListStandings, request);
}

absl::StatusOr<v1::ResetGroupResponse> GameClient::ResetGroup(
    const v1::ResetGroupRequest& request) const {
  return Unary(*replicas_, options_, &GameStub::ResetGroup, request);
}

absl::StatusOr<v1::ErasePersonResponse> GameClient::ErasePerson(
    const v1::ErasePersonRequest& request) const {
  return Unary(*replicas_, options_, &GameStub::ErasePerson, request);
}

absl::StatusOr<v1::ErasePlayerResponse> GameClient::ErasePlayer(
    const v1::ErasePlayerRequest& request) const {
  return Unary(*replicas_, options_, &AdminStub::ErasePlayer, request);
}

absl::StatusOr<v1::ListAppsResponse> GameClient::ListApps() const {
  return Unary(*replicas_, options_, &AdminStub::ListApps, v1::ListAppsRequest());
}

absl::StatusOr<v1::PurgeAppResponse> GameClient::PurgeApp(
    const v1::PurgeAppRequest& request) const {
  return Unary(*replicas_, options_, &AdminStub::PurgeApp, request);
}

absl::StatusOr<v1::ListMatchesResponse> GameClient::ListMatches(
    const v1::ListMatchesRequest& request) const {
  return Unary(*replicas_, options_, &AdminStub::ListMatches, request);
}

absl::StatusOr<v1::EndMatchResponse> GameClient::EndMatch(
    const v1::EndMatchRequest& request) const {
  return Unary(*replicas_, options_, &AdminStub::EndMatch, request);
}

absl::StatusOr<v1::DeleteMatchResponse> GameClient::DeleteMatch(
    const v1::DeleteMatchRequest& request) const {
  return Unary(*replicas_, options_, &AdminStub::DeleteMatch, request);
}

}  // namespace yearworm::client

#include "client/rpc/game_client.h"

#include "api/refusal.h"
#include "grpcpp/grpcpp.h"

namespace yearworm::client {

namespace v1 = game::v1;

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

absl::Status GameClient::ListPlayers(
    const std::string& match_id, const std::function<void(const game::v1::Player&)>& visit) const {
  game::v1::ListPlayersRequest request;
  request.set_match_id(match_id);
  request.set_page_size(200);
  do {
    ASSIGN_OR_RETURN(const auto page, Call(request));
    for (const game::v1::Player& player : page.players()) visit(player);
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return absl::OkStatus();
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
        absl::Status status = CallOnce(channel, context, PathOf(MethodOf<v1::SubmitMoveRequest>()),
                                       request, response);
        version = response.match().version();
        return status;
      }));
  return version;
}

absl::StatusOr<v1::GetMatchResponse> GameClient::GetMatch(const std::string& match_id) const {
  v1::GetMatchRequest request;
  request.set_match_id(match_id);
  return Call(request);
}

CallOptions GameClient::OptionsFor(const google::protobuf::MethodDescriptor& method) const {
  CallOptions options =
      ForMethod(options_, method, v1::read_only, v1::idempotent, v1::work_seconds);
  // A proxy for players does not route the operator's calls.
  options.always_routed = method.service()->name() != "AdminService";
  return options;
}

}  // namespace yearworm::client

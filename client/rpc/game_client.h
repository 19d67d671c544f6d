// The game service's calls, with retries and failover.
#ifndef YEARWORM_CLIENT_RPC_GAME_CLIENT_H_
#define YEARWORM_CLIENT_RPC_GAME_CLIENT_H_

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

  // Makes the call of GameService or AdminService that takes `request`.
  template <typename Request>
  absl::StatusOr<ResponseOf<Request>> Call(const Request& request) const {
    CallOptions options = OptionsFor(MethodOf<Request>());
    if constexpr (requires { request.match_id(); }) options.match_id = request.match_id();
    if constexpr (requires { request.request_id(); }) {
      Request named = request;
      if (named.request_id().empty()) named.set_request_id(NewRequestId());
      return replicas_->Send(options, named);
    }
    return replicas_->Send(options, request);
  }

  // The current view.
  absl::StatusOr<game::v1::GetMatchResponse> GetMatch(const std::string& match_id) const;

  // Shows each remaining seat to `visit`, best first.
  absl::Status ListPlayers(const std::string& match_id,
                           const std::function<void(const game::v1::Player&)>& visit) const;

  // See FollowMatch().
  absl::Status Watch(game::v1::WatchMatchRequest request, const WatchObserver& observer,
                     MoveLine* line = nullptr) const;

  // Makes a move, and gives the version that it made. Each try goes on the stream of `line` if
  // that is open, and otherwise as SubmitMove.
  absl::StatusOr<int> Move(const std::string& match_id, const game::v1::Move& move,
                           MoveLine& line) const;

 private:
  CallOptions OptionsFor(const google::protobuf::MethodDescriptor& method) const;

  std::shared_ptr<Replicas> replicas_;
  CallOptions options_;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_RPC_GAME_CLIENT_H_

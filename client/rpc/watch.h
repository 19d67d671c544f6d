// Follows a match over one stream after another, and lets other threads move on the open one.
#ifndef YEARWORM_CLIENT_RPC_WATCH_H_
#define YEARWORM_CLIENT_RPC_WATCH_H_

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "client/rpc/replicas.h"
#include "yearworm/game/v1/game_service.pb.h"

namespace yearworm::client {

// What a watch tells its caller, on the caller's thread. Any may be left empty.
struct WatchObserver {
  // Each update once and in order, across reconnections, until one is a snapshot.
  std::function<void(const game::v1::Update&)> on_update;
  std::function<void(const game::v1::Heartbeat&)> on_heartbeat;
  // The stream broke. Called once for each outage.
  std::function<void(const absl::Status& cause)> on_reconnecting;
  // The outage is over.
  std::function<void()> on_reconnected;
};

// The sending side of a watch. Thread-safe. It serves one watch at a time.
class MoveLine {
 public:
  // Gives the version that the move made, or its refusal, or the failure of a stream that broke or
  // was silent until `deadline`. Unset, with nothing sent, unless that match has a stream to
  // `replica` that can take the move.
  std::optional<absl::StatusOr<int>> Send(const grpc::Channel& replica,
                                          const game::v1::SubmitMoveRequest& request,
                                          std::chrono::system_clock::time_point deadline,
                                          const std::stop_token& stop);

 private:
  friend class WatchedStream;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  // The rest are guarded by `mutex_`. `write_` is null while no stream is open.
  std::function<void(const game::v1::PlayMatchRequest&)> write_;
  const grpc::Channel* replica_ = nullptr;
  std::string match_id_;
  bool writing_ = false;
  // The stream has a move that it has not answered.
  bool moving_ = false;
  absl::StatusOr<int> answer_;
};

// Resumes wherever a stream broke or fell silent. Returns OK when the server ends the stream,
// CANCELLED on a stop, a refusal that a retry would not mend, or kUnreachable when one outage
// outlasts the patience. `line` may be null.
absl::Status FollowMatch(Replicas& replicas, CallOptions options,
                         game::v1::WatchMatchRequest request, const WatchObserver& observer,
                         MoveLine* line);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_RPC_WATCH_H_

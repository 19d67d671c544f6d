// All the open streams of a replica: their limit, their heartbeats and their drain.
#ifndef YEARWORM_SERVICES_GAME_APP_STREAMS_H_
#define YEARWORM_SERVICES_GAME_APP_STREAMS_H_

#include <list>
#include <memory>

#include "services/game/app/match_stream.h"

namespace yearworm::game {

// Owned by a shared_ptr, and lasts as long as the scheduler runs.
class Streams : public std::enable_shared_from_this<Streams> {
 public:
  // Clients count on a heartbeat at least this often.
  static constexpr int kMaxHeartbeatSeconds = 15;

  explicit Streams(HandlerContext& app,
                   absl::Duration heartbeat_interval = absl::Seconds(kMaxHeartbeatSeconds));

  // Begins the heartbeats.
  void Start() { Tick(); }

  // Ends every stream and waiting read, now and later, with DRAINING. Streams whose client does not
  // read are cancelled a second later.
  void Drain();

  // The rest is for MatchStream.
  HandlerContext& app() { return app_; }
  // Each move on a PlayMatch stream counts as a call of its own.
  MethodMetrics& move_metrics() { return move_metrics_; }
  // Lists the stream, and refuses it if there is no room. It has to be removed either way.
  absl::Status Add(const std::shared_ptr<MatchStream>& stream);
  void NoteSent(MatchStream& stream);
  void Remove(MatchStream& stream);

 private:
  void Tick();

  HandlerContext& app_;
  const absl::Duration heartbeat_interval_;
  MethodMetrics& move_metrics_;
  // The one that has been quiet for longest is first.
  std::list<std::shared_ptr<MatchStream>> open_;
  bool draining_ = false;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_APP_STREAMS_H_

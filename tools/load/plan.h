// What a load run is to do, and what it found.
#ifndef YEARWORM_TOOLS_LOAD_PLAN_H_
#define YEARWORM_TOOLS_LOAD_PLAN_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/channel.h"
#include "tools/load/latencies.h"
#include "yearworm/game/v1/settings.pb.h"

namespace yearworm::client {

struct LoadPlan {
  bool over_websocket() const { return !websocket_addresses.empty(); }

  // Of the gRPC ports, and of the HTTP ports if the streams are WebSockets.
  std::vector<std::string> addresses;
  std::vector<std::string> websocket_addresses;
  // Whether a match's calls name it to a proxy, and go to the address that it hashes to.
  bool routed = false;
  TlsOptions tls;
  std::string app_key;
  // For gRPC. A WebSocket has one of its own.
  int connections = 0;
  int matches = 0;
  int players = 0;
  int viewers = 0;
  game::v1::Settings settings;
  // Unset: each match moves again as soon as its last move is done.
  std::optional<double> rate;
  // Each first match is played to this version as part of its set-up.
  int first_version = 0;
  absl::Duration warm_up;
  absl::Duration duration;
  // Whether each move is a SubmitMove to a random server, and the streams only watch.
  bool unary = false;
  // Whether every stream takes the views. The bots need only the first one's.
  bool all_views = false;
};

struct LoadResult {
  struct Interval {
    int64_t moves = 0;
    int64_t refusals = 0;
    Latencies latencies;
  };

  // The measured time in equal parts. A move counts in the part in which it was done.
  std::vector<Interval> intervals;
  // These count the measured time only.
  int64_t moves = 0;
  int64_t matches_finished = 0;
  // Moves that were due, and that their match never got round to or was told to hold back.
  int64_t unsent_moves = 0;
  Latencies latencies;
  Latencies refusal_latencies;
  double driver_cpu_share = 0;

  // These count the whole run.
  std::map<std::string, int64_t> errors_by_reason;
  // Updates that a stream skipped, repeated, got in another form than the others, or never got.
  int64_t lost_updates = 0;
  // Calls sent again and streams resumed, which no player would notice.
  int64_t retries = 0;
  // Opened beyond the plan's, because a server allowed too few streams on each.
  int extra_connections = 0;

  int64_t errors() const {
    int64_t sum = 0;
    for (const auto& [reason, count] : errors_by_reason) sum += count;
    return sum;
  }
};

}  // namespace yearworm::client

#endif  // YEARWORM_TOOLS_LOAD_PLAN_H_

// Plays one Together match with a crowd of bots and viewers, and times its rounds.
#ifndef YEARWORM_TOOLS_LOAD_CROWD_RUN_H_
#define YEARWORM_TOOLS_LOAD_CROWD_RUN_H_

#include <string>

#include "absl/status/statusor.h"
#include "tools/load/plan.h"

namespace yearworm::client {

struct CrowdResult {
  // Its `latencies` run from when an answer was sent until it was acknowledged. Its `lost_updates`
  // are the answers that a reveal lacks or the log has twice.
  LoadResult load;
  int rounds = 0;
  // From when the last commit of a round was sent, until a stream has the reveal.
  Latencies player_reveals;
  Latencies viewer_reveals;
  // What the players' streams carried during the rounds.
  int64_t player_bytes = 0;
  absl::Duration join_time;
  absl::Duration viewers_arrival_time;
  // The longest that a stream took to come back after it broke.
  absl::Duration longest_outage;
};

// Plays whole rounds until the plan's time is over, and at least one.
absl::StatusOr<CrowdResult> RunCrowd(const LoadPlan& plan);

// crowd_report.cc
std::string CrowdAsJson(const LoadPlan& plan, const CrowdResult& result);
std::string CrowdAsText(const LoadPlan& plan, const CrowdResult& result);

}  // namespace yearworm::client

#endif  // YEARWORM_TOOLS_LOAD_CROWD_RUN_H_

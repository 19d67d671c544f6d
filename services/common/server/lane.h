// What a dispatcher keeps for each lane.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_LANE_H_
#define YEARWORM_SERVICES_COMMON_SERVER_LANE_H_

#include <atomic>
#include <optional>

#include "services/common/server/lane_queue.h"
#include "services/common/server/memory_budget.h"

namespace yearworm {

struct Lane {
  explicit Lane(const LaneLimits& limits) : budget(limits) {}

  MemoryBudget budget;
  // The uptime, in nanoseconds, at which a call last found the database unavailable.
  std::atomic<int64_t> last_outage = INT64_MIN;
  // Unset for a lane without threads, and once the dispatcher has stopped.
  std::optional<LaneQueue> queue;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_LANE_H_

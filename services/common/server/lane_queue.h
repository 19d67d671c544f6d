// The threads of one lane, and the order in which they take its calls.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_LANE_QUEUE_H_
#define YEARWORM_SERVICES_COMMON_SERVER_LANE_QUEUE_H_

#include <memory>

#include "absl/status/status.h"
#include "services/common/caller.h"
#include "services/common/worker_pool.h"

namespace yearworm {

// Thread-safe. Networks take turns, a job each, and so do the clients within a network. An app has
// one thread at a time, so its slow jobs never take them all. The lane's MemoryBudget bounds how
// many jobs wait. The destructor runs those that do.
class LaneQueue {
 public:
  LaneQueue(const DatabaseOptions& database, int threads);

  // Fails with OVERLOADED, and drops `job`, as WorkerPool does.
  absl::Status Submit(const Caller& caller, WorkerPool::Job job);

 private:
  struct Turn;
  struct Waiting;

  const std::shared_ptr<Waiting> waiting_;
  WorkerPool workers_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_LANE_QUEUE_H_

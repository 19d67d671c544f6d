// Threads for work that blocks, so that no gRPC thread has to.
#ifndef YEARWORM_SERVICES_COMMON_WORKER_POOL_H_
#define YEARWORM_SERVICES_COMMON_WORKER_POOL_H_

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "services/common/database.h"

namespace yearworm {

// Thread-safe. Each thread has a database connection, which opens only if a job uses it.
class WorkerPool {
 public:
  using Job = std::function<void(Connection&)>;

  WorkerPool(const DatabaseOptions& database, int threads, size_t max_waiting_jobs);
  // Runs the waiting jobs first.
  ~WorkerPool();

  // Fails with Overloaded(), and drops `job`, if too many are waiting.
  absl::Status Submit(Job job);

 private:
  void Work(const DatabaseOptions& database);

  const size_t max_waiting_jobs_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

// The refusal for a full queue: OVERLOADED (RESOURCE_EXHAUSTED), with a retry delay.
absl::Status Overloaded();

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_WORKER_POOL_H_

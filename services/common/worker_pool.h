// Threads for work that blocks, so that the event loop does not have to.
#ifndef YEARWORM_SERVICES_COMMON_WORKER_POOL_H_
#define YEARWORM_SERVICES_COMMON_WORKER_POOL_H_

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "services/common/database.h"
#include "services/common/fair_pool.h"
#include "services/common/turn_queue.h"

namespace yearworm {

// Thread-safe. Each thread has a database connection, which opens only if a job uses it.
//
// Every job has an owner, such as a caller or a match. Owners take turns, and none can fill the
// queue.
class WorkerPool {
 public:
  using Job = std::function<void(Connection&)>;

  struct Sender {
    std::string owner;
    // The clients of one owner take turns too.
    std::string client;
    // Any other owner leaves a thread free, if there are several, so its slow jobs hold nobody up.
    bool may_use_all_threads = false;
  };

  WorkerPool(const DatabaseOptions& database, int threads, size_t max_waiting_jobs);
  // Runs the waiting jobs first.
  ~WorkerPool();

  // Fails with Overloaded(), and drops `job`, if too many are waiting.
  absl::Status Submit(const Sender& sender, Job job);

 private:
  struct Waiting {
    Job job;
    FairPool::Lease place;
  };
  struct Owner {
    int max_threads;
    TurnQueue<Waiting> jobs;
    int running = 0;
    bool in_line = false;
  };
  using Owners = std::map<std::string, Owner>;

  // Puts the owner in line if it has a job that may run, and forgets it if it has none at all.
  void Review(Owners::iterator owner);
  void Work(const DatabaseOptions& database);

  const int thread_count_;
  std::mutex mutex_;
  std::condition_variable changed_;
  // These four are guarded by `mutex_`.
  FairPool places_;
  Owners owners_;
  std::deque<Owners::iterator> turns_;
  bool stopping_ = false;

  std::vector<std::thread> threads_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_WORKER_POOL_H_

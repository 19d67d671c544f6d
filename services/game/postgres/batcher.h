// A thread that gives everything that is waiting to one database statement.
#ifndef YEARWORM_SERVICES_GAME_POSTGRES_BATCHER_H_
#define YEARWORM_SERVICES_GAME_POSTGRES_BATCHER_H_

#include <algorithm>
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "services/common/worker_pool.h"

namespace yearworm::game {

// Thread-safe. It never waits for a batch to fill: batches grow because items arrive while the one
// before is running. The caller bounds the number of items. The destructor runs those that wait.
template <typename Item>
class Batcher {
 public:
  using Run = std::function<void(Connection&, std::vector<Item>)>;

  Batcher(const DatabaseOptions& database, size_t max_batch, Run run)
      : max_batch_(max_batch),
        run_(std::move(run)),
        worker_(database, /*threads=*/1, /*max_waiting_jobs=*/1) {}

  void Add(std::vector<Item> items) {
    const std::lock_guard lock(mutex_);
    std::ranges::move(items, std::back_inserter(waiting_));
    // If a job is waiting already, it will take these too.
    worker_.Submit({}, std::bind_front(&Batcher::RunAll, this)).IgnoreError();
  }

 private:
  void RunAll(Connection& connection) {
    for (std::unique_lock lock(mutex_); !waiting_.empty(); lock.lock()) {
      const auto end = waiting_.begin() + std::min(waiting_.size(), max_batch_);
      std::vector<Item> batch(std::make_move_iterator(waiting_.begin()),
                              std::make_move_iterator(end));
      waiting_.erase(waiting_.begin(), end);
      lock.unlock();
      run_(connection, std::move(batch));
    }
  }

  const size_t max_batch_;
  const Run run_;
  std::mutex mutex_;
  std::deque<Item> waiting_;
  WorkerPool worker_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_POSTGRES_BATCHER_H_

#include "services/common/worker_pool.h"

#include "api/refusal.h"

namespace yearworm {

WorkerPool::WorkerPool(const DatabaseOptions& database, int threads, size_t max_waiting_jobs)
    : max_waiting_jobs_(max_waiting_jobs) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this, database] { Work(database); });
}

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

absl::Status WorkerPool::Submit(Job job) {
  {
    const std::lock_guard lock(mutex_);
    if (jobs_.size() >= max_waiting_jobs_) return Overloaded();
    jobs_.push_back(std::move(job));
  }
  changed_.notify_one();
  return absl::OkStatus();
}

void WorkerPool::Work(const DatabaseOptions& database) {
  Connection connection(database);
  while (true) {
    Job job;
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [this] { return stopping_ || !jobs_.empty(); });
      if (jobs_.empty()) return;
      job = std::move(jobs_.front());
      jobs_.pop_front();
    }
    job(connection);
  }
}

absl::Status Overloaded() {
  return WithRetryDelay(Refusal(absl::StatusCode::kResourceExhausted, "OVERLOADED",
                                "The server is too busy. Try again in a moment."),
                        absl::Seconds(1));
}

}  // namespace yearworm

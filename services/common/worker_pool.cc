#include "services/common/worker_pool.h"

namespace yearworm {

WorkerPool::WorkerPool(const DatabaseOptions& database, int threads, size_t max_waiting_jobs)
    : thread_count_(threads), places_(max_waiting_jobs, /*allowance=*/1) {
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

absl::Status WorkerPool::Submit(const Sender& sender, Job job) {
  {
    const std::lock_guard lock(mutex_);
    FairPool::Lease place = places_.Open(sender.owner, sender.client);
    if (!place.Resize(1)) return Overloaded();
    const int threads = sender.may_use_all_threads ? thread_count_ : std::max(1, thread_count_ - 1);
    const auto owner = owners_.try_emplace(sender.owner, Owner{threads}).first;
    owner->second.jobs.Push(sender.client, {std::move(job), std::move(place)});
    Review(owner);
  }
  changed_.notify_one();
  return absl::OkStatus();
}

void WorkerPool::Review(Owners::iterator owner) {
  auto& [max_threads, jobs, running, in_line] = owner->second;
  if (jobs.empty() && running == 0) {
    owners_.erase(owner);
  } else if (!jobs.empty() && running < max_threads && !std::exchange(in_line, true)) {
    turns_.push_back(owner);
  }
}

void WorkerPool::Work(const DatabaseOptions& database) {
  Connection connection(database);
  for (std::unique_lock lock(mutex_);;) {
    changed_.wait(lock, [this] { return stopping_ || !turns_.empty(); });
    if (turns_.empty()) return;
    const Owners::iterator owner = turns_.front();
    turns_.pop_front();
    Job job = owner->second.jobs.Pop().job;
    owner->second.in_line = false;
    ++owner->second.running;
    Review(owner);
    if (!turns_.empty()) changed_.notify_one();
    lock.unlock();
    std::exchange(job, nullptr)(connection);
    lock.lock();
    --owner->second.running;
    Review(owner);
  }
}

}  // namespace yearworm

#include "services/common/worker_pool.h"

namespace yearworm {

WorkerPool::WorkerPool(const DatabaseOptions& database, int threads, size_t max_waiting_jobs)
    : places_(max_waiting_jobs, /*allowance=*/1) {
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
    FairPool::Lease place = places_.Open(sender.owner);
    if (!place.Resize(1)) return Overloaded();
    const auto [owner, is_new] = owners_.try_emplace(sender.owner, Owner{sender.one_at_a_time});
    owner->second.jobs.Push(sender.client, {std::move(job), std::move(place)});
    if (is_new) turns_.push_back(owner);
  }
  changed_.notify_one();
  return absl::OkStatus();
}

void WorkerPool::EndTurn(Owners::iterator owner) {
  owner->second.jobs.empty() ? void(owners_.erase(owner)) : turns_.push_back(owner);
}

void WorkerPool::Work(const DatabaseOptions& database) {
  Connection connection(database);
  for (std::unique_lock lock(mutex_);;) {
    changed_.wait(lock, [this] { return stopping_ || !turns_.empty(); });
    if (turns_.empty()) return;
    const Owners::iterator owner = turns_.front();
    turns_.pop_front();
    Job job = owner->second.jobs.Pop().job;
    const bool one_at_a_time = owner->second.one_at_a_time;
    if (!one_at_a_time) EndTurn(owner);
    lock.unlock();
    std::exchange(job, nullptr)(connection);
    lock.lock();
    if (one_at_a_time) EndTurn(owner);
  }
}

}  // namespace yearworm

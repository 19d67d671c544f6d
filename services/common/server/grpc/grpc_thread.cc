#include "services/common/server/grpc/grpc_thread.h"

#include "services/common/uptime.h"

namespace yearworm {
namespace {

// Where searching a queue costs about as much as sweeping one more.
constexpr int kStreamsPerQueue = 2048;
constexpr absl::Duration kSweepInterval = absl::Milliseconds(1);
// After a completion, gRPC returns from its next poll without having looked at the network.
constexpr int kEmptyPollsWhenIdle = 2;
// The loop gets a batch of this many tasks even though more are waiting.
constexpr size_t kLargestBatch = 16;

// Gives whether one completed.
bool RunNext(grpc::CompletionQueue& queue, absl::Duration wait, bool* shut_down = nullptr) {
  void* tag = nullptr;
  bool ok = false;
  const auto result =
      queue.AsyncNext(&tag, &ok,
                      wait <= absl::ZeroDuration()
                          ? gpr_inf_past(GPR_CLOCK_MONOTONIC)
                          : gpr_time_from_nanos(absl::ToInt64Nanoseconds(wait), GPR_TIMESPAN));
  if (shut_down != nullptr) *shut_down = result == grpc::CompletionQueue::SHUTDOWN;
  if (result != grpc::CompletionQueue::GOT_EVENT) return false;
  (*static_cast<Completion*>(tag))(ok);
  return true;
}

}  // namespace

GrpcThread::GrpcThread(Scheduler& loop, grpc::CompletionQueue& main, const OpenSockets& sockets)
    : loop_(loop), queues_{{&main}}, arrivals_(sockets), main_(main) {}

void GrpcThread::Start(std::function<void(size_t)> each_second) {
  thread_ = std::thread([this, each_second = std::move(each_second)] { Run(each_second); });
}

void GrpcThread::Stop() {
  loop_.Post([this] {
    FromLoop([this] {
      stopping_ = true;
      for (const Queue& queue : queues_) queue.completions->Shutdown();
    });
    closed_ = true;
  });
  thread_.join();
}

void GrpcThread::FromLoop(Scheduler::Task task) {
  if (closed_) return;
  if (from_loop_.empty()) loop_.Post([this] { Deliver(std::exchange(from_loop_, {})); });
  from_loop_.push_back(std::move(task));
}

void GrpcThread::Deliver(std::vector<Scheduler::Task> tasks) {
  const std::lock_guard lock(mutex_);
  // An alarm in the past completes at once, whereas one for "now" waits for gRPC's timer thread.
  if (delivered_.empty()) wake_.Set(&main_, gpr_inf_past(GPR_CLOCK_MONOTONIC), &on_wake_);
  std::ranges::move(tasks, std::back_inserter(delivered_));
}

void GrpcThread::RunDelivered() {
  std::unique_lock lock(mutex_);
  const std::vector<Scheduler::Task> tasks = std::exchange(delivered_, {});
  lock.unlock();
  for (const Scheduler::Task& task : tasks) task();
}

GrpcThread::Queue& GrpcThread::PickQueue(bool for_stream) {
  for (Queue& queue : queues_) {
    if (!for_stream || queue.calls < kStreamsPerQueue) return queue;
  }
  return queues_.emplace_back(Queue{&side_queues_.emplace_back()});
}

void GrpcThread::SweepSideQueues() {
  for (size_t i = 1; i < queues_.size(); ++i) {
    while (queues_[i].calls > 0 && RunNext(*queues_[i].completions, {})) continue;
  }
}

void GrpcThread::Run(const std::function<void(size_t)>& each_second) {
  absl::Duration next_second;
  absl::Duration next_sweep;
  bool shut_down = false;
  for (int empty_polls = 0; !shut_down;) {
    const absl::Duration now = Uptime();
    if (now >= next_second) {
      size_t calls = 0;
      for (const Queue& queue : queues_) calls += queue.calls;
      each_second(calls);
      next_second = now + absl::Seconds(1);
    }
    if (now >= next_sweep) {
      SweepSideQueues();
      next_sweep = Uptime() + kSweepInterval;
    }
    const bool sweeps = std::any_of(queues_.begin() + 1, queues_.end(),
                                    [](const Queue& queue) { return queue.calls > 0; });
    const absl::Duration until =
        std::min({arrivals_.Look(now), next_second, sweeps ? next_sweep : next_second});
    empty_polls = RunNext(main_, for_loop_.empty() ? until - now : absl::Duration(), &shut_down)
                      ? 0
                      : empty_polls + 1;
    if (for_loop_.size() >= kLargestBatch ||
        (!for_loop_.empty() && empty_polls >= kEmptyPollsWhenIdle)) {
      loop_.Post([tasks = std::exchange(for_loop_, {})] {
        for (const Scheduler::Task& task : tasks) task();
      });
    }
  }
  for (grpc::CompletionQueue& queue : side_queues_) {
    for (shut_down = false; !shut_down;) RunNext(queue, kSweepInterval, &shut_down);
  }
  for (Scheduler::Task& task : for_loop_) loop_.Post(std::move(task));
}

}  // namespace yearworm

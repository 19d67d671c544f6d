#include "services/game/event_loop.h"

#include "grpcpp/alarm.h"
#include "grpcpp/completion_queue.h"

namespace yearworm::game {

EventLoop::EventLoop(grpc::CompletionQueue& queue)
    : queue_(queue),
      on_wake_([this](bool) { RunPosted(); }),
      wake_(std::make_unique<grpc::Alarm>()) {}

EventLoop::~EventLoop() { Stop(); }

void EventLoop::Start() {
  thread_ = std::thread([this] { Run(); });
}

void EventLoop::Stop() {
  Post([this] {
    timers_.clear();
    const std::lock_guard lock(mutex_);
    if (!std::exchange(stopped_, true)) queue_.Shutdown();
  });
  if (thread_.joinable()) {
    thread_.join();
  } else {
    Run();
  }
}

void EventLoop::Post(Task task) {
  const std::lock_guard lock(mutex_);
  if (stopped_) return;
  posted_.push_back(std::move(task));
  // An alarm in the past completes at once, whereas one for "now" waits for gRPC's timer thread.
  if (posted_.size() == 1) wake_->Set(&queue_, gpr_inf_past(GPR_CLOCK_MONOTONIC), &on_wake_);
}

void EventLoop::RunPosted() {
  std::vector<Task> tasks;
  {
    const std::lock_guard lock(mutex_);
    tasks.swap(posted_);
  }
  for (const Task& task : tasks) {
    if (!stopped_) task();
  }
}

EventLoop::Timer EventLoop::After(absl::Duration delay, Task task) {
  const Timer timer(Now() + absl::ToChronoNanoseconds(delay), ++timers_made_);
  if (!stopped_) timers_.emplace(timer, std::move(task));
  return timer;
}

void EventLoop::Every(absl::Duration interval, Task task) {
  After(interval, [this, interval, task = std::move(task)] {
    task();
    Every(interval, task);
  });
}

void EventLoop::Run() {
  while (true) {
    const Instant now = Now();
    while (!timers_.empty() && timers_.begin()->first.first <= now) {
      timers_.extract(timers_.begin()).mapped()();
    }
    gpr_timespec deadline = gpr_inf_future(GPR_CLOCK_MONOTONIC);
    if (!timers_.empty()) {
      deadline = gpr_time_from_nanos((timers_.begin()->first.first - now).count(), GPR_TIMESPAN);
    }
    void* tag = nullptr;
    bool ok = false;
    const auto result = queue_.AsyncNext(&tag, &ok, deadline);
    if (result == grpc::CompletionQueue::SHUTDOWN) return;
    if (result == grpc::CompletionQueue::GOT_EVENT) (*static_cast<Completion*>(tag))(ok);
  }
}

}  // namespace yearworm::game

#include "services/game/grpc/event_loop.h"

#include <sodium.h>

#include "grpcpp/alarm.h"
#include "grpcpp/completion_queue.h"
#include "services/common/uptime.h"

namespace yearworm::game {
namespace {

// After a completion, gRPC returns from its next poll without having looked at the network.
constexpr int kEmptyPollsWhenIdle = 2;
constexpr absl::Duration kLongestDeferral = absl::Milliseconds(10);
// How long posted tasks may run before the network gets its turn again. If the network has kept
// them waiting for as long as it may, they get as long themselves. Otherwise a flood of calls that
// are refused would leave no time to finish those that were accepted.
constexpr absl::Duration kLongestSlice = absl::Microseconds(1200);

}  // namespace

EventLoop::EventLoop(grpc::CompletionQueue& queue)
    : queue_(queue),
      on_wake_([this](bool) { TakePosted(); }),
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

absl::Duration EventLoop::Uptime() const { return yearworm::Uptime(); }

std::string EventLoop::RandomBytes(size_t count) {
  std::string bytes(count, '\0');
  randombytes_buf(bytes.data(), count);
  return bytes;
}

void EventLoop::PostAll(std::vector<Task> tasks) {
  const std::lock_guard lock(mutex_);
  if (tasks.empty()) return;
  // An alarm in the past completes at once, whereas one for "now" waits for gRPC's timer thread.
  if (posted_.empty() && !stopped_)
    wake_->Set(&queue_, gpr_inf_past(GPR_CLOCK_MONOTONIC), &on_wake_);
  // Tasks that will never run are kept too: what they hold must not be released on another thread.
  std::move(tasks.begin(), tasks.end(), std::back_inserter(posted_));
}

void EventLoop::WhenIdle(Task task) {
  idle_tasks_.push_back(std::move(task));
  Defer();
}

void EventLoop::Defer() {
  if (!deferred_until_) deferred_until_ = Uptime() + kLongestDeferral;
}

void EventLoop::TakePosted() {
  const std::lock_guard lock(mutex_);
  std::move(posted_.begin(), posted_.end(), std::back_inserter(ready_));
  posted_.clear();
  Defer();
}

void EventLoop::RunDeferred(absl::Duration slice) {
  deferred_until_.reset();
  for (const Task& task : std::exchange(idle_tasks_, {})) task();
  for (const absl::Duration end = Uptime() + slice; !ready_.empty() && !stopped_;
       ready_.pop_front()) {
    if (Uptime() > end) return Defer();
    ready_.front()();
  }
}

EventLoop::Timer EventLoop::After(absl::Duration delay, Task task) {
  const Timer timer(Uptime() + delay, ++timers_made_);
  if (!stopped_) timers_.emplace(timer, std::move(task));
  return timer;
}

void EventLoop::Run() {
  for (int empty_polls = 0;;) {
    const absl::Duration now = Uptime();
    while (!timers_.empty() && timers_.begin()->first.first <= now) {
      timers_.extract(timers_.begin()).mapped()();
    }
    gpr_timespec deadline = gpr_inf_future(GPR_CLOCK_MONOTONIC);
    if (deferred_until_) {
      deadline = gpr_inf_past(GPR_CLOCK_MONOTONIC);
    } else if (!timers_.empty()) {
      deadline = gpr_time_from_nanos(absl::ToInt64Nanoseconds(timers_.begin()->first.first - now),
                                     GPR_TIMESPAN);
    }
    void* tag = nullptr;
    bool ok = false;
    const auto result = queue_.AsyncNext(&tag, &ok, deadline);
    if (result == grpc::CompletionQueue::SHUTDOWN) return;
    if (result == grpc::CompletionQueue::GOT_EVENT) (*static_cast<Completion*>(tag))(ok);
    empty_polls = result == grpc::CompletionQueue::TIMEOUT ? empty_polls + 1 : 0;
    if (deferred_until_ && (empty_polls >= kEmptyPollsWhenIdle || now > *deferred_until_)) {
      empty_polls = 0;
      RunDeferred(now > *deferred_until_ ? kLongestDeferral : kLongestSlice);
    }
  }
}

}  // namespace yearworm::game

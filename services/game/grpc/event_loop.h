// The one thread on which the game service does its work.
//
// gRPC's completions, timers and the results of other threads all run here, one at a time, so that
// matches and streams need no locks. Nothing on it may block.
//
// Requests are read before the results of other threads are handled. The database then works on the
// new moves while the loop sends the updates of the earlier ones, and a backlog stands where it is
// counted and bounded, and not in the sockets.
#ifndef YEARWORM_SERVICES_GAME_GRPC_EVENT_LOOP_H_
#define YEARWORM_SERVICES_GAME_GRPC_EVENT_LOOP_H_

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "absl/random/random.h"
#include "services/game/match/scheduler.h"

namespace grpc {
class Alarm;
class CompletionQueue;
}  // namespace grpc

namespace yearworm::game {

class EventLoop final : public Scheduler {
 public:
  // Every tag on the queue is the address of one of these, which gets the operation's `ok`.
  using Completion = std::function<void(bool)>;

  // `queue` must outlive the loop.
  explicit EventLoop(grpc::CompletionQueue& queue);
  ~EventLoop() override;

  void Start();
  // Runs no more tasks or timers, lets the queue's open operations complete, and joins the thread.
  void Stop();

  absl::Duration Uptime() const override;
  void PostAll(std::vector<Task> tasks) override;
  // Before any posted task, too.
  void WhenIdle(Task task) override;
  Timer After(absl::Duration delay, Task task) override;
  void Cancel(const Timer& timer) override { timers_.erase(timer); }
  std::string RandomBytes(size_t count) override;
  uint64_t RandomNumber() override { return random_(); }

  grpc::CompletionQueue& queue() { return queue_; }

 private:
  void Run();
  void Defer();
  void TakePosted();
  void RunDeferred(absl::Duration slice);

  grpc::CompletionQueue& queue_;
  absl::BitGen random_;
  std::map<Timer, Task> timers_;
  uint64_t timers_made_ = 0;
  Completion on_wake_;
  std::vector<Task> idle_tasks_;
  // Posted tasks that the loop has taken over.
  std::deque<Task> ready_;
  // Set while there are idle or posted tasks: when they have waited long enough for the network.
  std::optional<absl::Duration> deferred_until_;

  std::mutex mutex_;
  // The next three are guarded by `mutex_`.
  std::unique_ptr<grpc::Alarm> wake_;
  std::vector<Task> posted_;
  // Only the loop's thread writes it, and so may read it without the lock.
  bool stopped_ = false;

  std::thread thread_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_GRPC_EVENT_LOOP_H_

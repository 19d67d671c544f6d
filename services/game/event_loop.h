// The one thread on which the game service does its work.
//
// gRPC's completions, timers and the results of other threads all run here, one at a time, so that
// matches and streams need no locks. Nothing on it may block.
//
// Requests are read before the results of other threads are handled. The database then works on the
// new moves while the loop sends the updates of the earlier ones, and a backlog stands where it is
// counted and bounded, and not in the sockets.
#ifndef YEARWORM_SERVICES_GAME_EVENT_LOOP_H_
#define YEARWORM_SERVICES_GAME_EVENT_LOOP_H_

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "absl/time/time.h"

namespace grpc {
class Alarm;
class CompletionQueue;
}  // namespace grpc

namespace yearworm::game {

class EventLoop {
 public:
  using Task = std::function<void()>;
  // Every tag on the queue is the address of one of these, which gets the operation's `ok`.
  using Completion = std::function<void(bool)>;
  using Instant = std::chrono::steady_clock::time_point;
  using Timer = std::pair<Instant, uint64_t>;

  // `queue` must outlive the loop.
  explicit EventLoop(grpc::CompletionQueue& queue);
  ~EventLoop();

  void Start();
  // Drops later tasks and timers, lets the queue's open operations complete, and joins the thread.
  void Stop();

  // Both are thread-safe, and keep the order.
  void Post(Task task);
  void PostAll(std::vector<Task> tasks);

  // The rest is for the loop's own thread.
  // Runs `task` once the network has nothing more to be read, and before any posted task.
  void WhenIdle(Task task);
  Timer After(absl::Duration delay, Task task);
  // Does nothing to a timer that has fired.
  void Cancel(const Timer& timer) { timers_.erase(timer); }
  // Runs `task` again and again, `interval` apart.
  void Every(absl::Duration interval, Task task);
  grpc::CompletionQueue& queue() { return queue_; }
  // Once this is true, no operation may be started on the queue.
  bool stopped() const { return stopped_; }

  static Instant Now() { return std::chrono::steady_clock::now(); }
  static absl::Duration Since(Instant then) { return absl::FromChrono(Now() - then); }

 private:
  void Run();
  void Defer();
  void TakePosted();
  void RunDeferred();

  grpc::CompletionQueue& queue_;
  std::map<Timer, Task> timers_;
  uint64_t timers_made_ = 0;
  Completion on_wake_;
  std::vector<Task> idle_tasks_;
  // Posted tasks that the loop has taken over.
  std::deque<Task> ready_;
  // Set while there are idle or posted tasks: when they have waited long enough for the network.
  std::optional<Instant> deferred_until_;

  std::mutex mutex_;
  std::unique_ptr<grpc::Alarm> wake_;
  std::vector<Task> posted_;
  // Written under the lock, by the loop's thread only.
  bool stopped_ = false;

  std::thread thread_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_EVENT_LOOP_H_

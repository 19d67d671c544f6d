// The one thread on which the game service does its work.
//
// gRPC's completions, timers and the results of other threads all run here, one at a time, so that
// matches and streams need no locks. Nothing on it may block.
#ifndef YEARWORM_SERVICES_GAME_EVENT_LOOP_H_
#define YEARWORM_SERVICES_GAME_EVENT_LOOP_H_

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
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

  // Thread-safe.
  void Post(Task task);

  // The rest is for the loop's own thread.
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
  void RunPosted();

  grpc::CompletionQueue& queue_;
  std::map<Timer, Task> timers_;
  uint64_t timers_made_ = 0;
  Completion on_wake_;

  std::mutex mutex_;
  std::unique_ptr<grpc::Alarm> wake_;
  std::vector<Task> posted_;
  // Written under the lock, by the loop's thread only.
  bool stopped_ = false;

  std::thread thread_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_EVENT_LOOP_H_

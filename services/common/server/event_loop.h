// The one thread on which a server does its work: the HTTP port's sockets, the dispatcher, the
// matches and the connection that commits their rows. Nothing on it may block.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_EVENT_LOOP_H_
#define YEARWORM_SERVICES_COMMON_SERVER_EVENT_LOOP_H_

#include <memory>
#include <string>

#include "services/common/server/scheduler.h"

namespace boost::asio {
class io_context;
}  // namespace boost::asio

namespace yearworm {

class EventLoop final : public Scheduler {
 public:
  EventLoop();
  ~EventLoop() override;

  void Start();
  // Joins the thread. Tasks and timers that are left never run.
  void Stop();
  // Runs `task` on the loop, and waits for it. For another thread, between Start() and Stop().
  void Await(const Task& task);

  absl::Duration Uptime() const override;
  void Post(Task task) override;
  Timer After(absl::Duration delay, Task task) override;
  void Cancel(const Timer& timer) override;
  std::string RandomBytes(size_t count) override;
  uint64_t RandomNumber() override;

  // For sockets, which must be destroyed before the loop.
  boost::asio::io_context& io();

 private:
  struct State;
  const std::unique_ptr<State> state_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_EVENT_LOOP_H_

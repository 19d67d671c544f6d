// Time, the order of work, and chance: all that the core takes from the machine that it runs on.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_SCHEDULER_H_
#define YEARWORM_SERVICES_COMMON_SERVER_SCHEDULER_H_

#include <cstdint>
#include <functional>
#include <string>
#include <utility>

#include "absl/time/time.h"

namespace yearworm {

// Runs tasks one at a time, so that matches and streams need no locks. No task may block. The real
// one is event_loop.h; the simulator has another, on a clock of its own.
//
// The dispatcher, and the game's match/ and app/, are for the scheduler's thread only. A task or a
// callback holds a shared or a weak pointer to the object that it belongs to. It may hold a plain
// reference only to the parts that last as long as the scheduler runs: the interfaces and the
// contexts.
class Scheduler {
 public:
  using Task = std::function<void()>;
  // When it is due, and a number that no other timer has.
  using Timer = std::pair<absl::Duration, uint64_t>;

  virtual ~Scheduler() = default;

  // The time since some fixed moment. It never jumps, and says nothing about the date. Thread-safe.
  virtual absl::Duration Uptime() const = 0;

  // Runs `task` soon, after those posted before it and after the calls that have arrived.
  // Thread-safe.
  virtual void Post(Task task) = 0;

  virtual Timer After(absl::Duration delay, Task task) = 0;
  // Does nothing to a timer that has fired.
  virtual void Cancel(const Timer& timer) = 0;

  // Fit for secrets.
  virtual std::string RandomBytes(size_t count) = 0;
  // Quicker, and not fit for secrets.
  virtual uint64_t RandomNumber() = 0;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_SCHEDULER_H_

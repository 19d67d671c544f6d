// The virtual clock and the one source of chance of a simulation.
#ifndef YEARWORM_TESTS_SIMULATOR_WORLD_H_
#define YEARWORM_TESTS_SIMULATOR_WORLD_H_

#include <cstdint>
#include <map>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>

#include "absl/strings/str_cat.h"
#include "services/common/server/scheduler.h"

namespace yearworm::game::simulator {

// Ends a simulation at the first broken guarantee.
inline void Require(bool holds, const char* guarantee) {
  if (!holds) throw std::logic_error(guarantee);
}

class Process;

// Runs all tasks on one thread, in the order of their virtual times. A seed decides everything.
class World {
 public:
  explicit World(uint64_t seed) : random_(seed * 0x9E3779B97F4A7C15U) {}

  absl::Duration now() const { return now_; }
  // A task of `process` waits while that is paused, and never runs once it has crashed.
  Scheduler::Timer After(absl::Duration delay, Scheduler::Task task, Process* process = nullptr);
  void Cancel(const Scheduler::Timer& timer) { tasks_.erase(timer); }
  // Runs the next task. False if there is none.
  bool Step();
  // When the last of the waiting tasks is due. There must be one.
  absl::Duration last_due() const { return tasks_.rbegin()->first.first; }
  void DropTasks() { tasks_.clear(); }

  // The standard distributions differ between libraries, and a seed must replay anywhere.
  uint64_t Random() { return random_(); }
  int Between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  bool OneIn(int odds) { return odds > 0 && random_() % odds == 0; }
  absl::Duration Millis(int low, int high) {
    return absl::Microseconds(Between(low * 1000, high * 1000));
  }
  // The time that a message takes: little as a rule, and now and then a lot.
  absl::Duration Latency() { return calm || !OneIn(30) ? Millis(0, 4) : Millis(20, 400); }

  // Adds a line to the trace, if one is kept.
  template <typename... Parts>
  void Trace(const Parts&... parts) {
    if (trace != nullptr) absl::StrAppend(trace, absl::FormatDuration(now_), " ", parts..., "\n");
  }

  std::string* trace = nullptr;
  // The faults have stopped.
  bool calm = false;

 private:
  struct Pending {
    Scheduler::Task task;
    Process* process;
  };

  std::mt19937_64 random_;
  absl::Duration now_;
  uint64_t tasks_made_ = 0;
  std::map<Scheduler::Timer, Pending> tasks_;
};

// The Scheduler of one run of one replica. It must last as long as the world runs.
class Process final : public Scheduler {
 public:
  explicit Process(World& world) : world_(world) {}

  absl::Duration Uptime() const override { return world_.now(); }
  void Post(Task task) override { After({}, std::move(task)); }
  Timer After(absl::Duration delay, Task task) override {
    return world_.After(delay, std::move(task), this);
  }
  void Cancel(const Timer& timer) override {
    world_.Cancel(timer);
    held_.erase(timer);
  }
  std::string RandomBytes(size_t count) override;
  uint64_t RandomNumber() override { return world_.Random(); }

  void Pause(absl::Duration length);
  void Crash() { crashed_ = true; }
  bool crashed() const { return crashed_; }

 private:
  friend class World;

  World& world_;
  bool crashed_ = false;
  bool paused_ = false;
  // The tasks that came due during a pause.
  std::map<Timer, Task> held_;
};

}  // namespace yearworm::game::simulator

#endif  // YEARWORM_TESTS_SIMULATOR_WORLD_H_

// A match's deadlines, in microseconds since 1970.
#ifndef YEARWORM_SERVICES_GAME_RULES_CLOCKS_H_
#define YEARWORM_SERVICES_GAME_RULES_CLOCKS_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>

#include "services/game/rules/outcome.pb.h"
#include "yearworm/game/v1/match.pb.h"

namespace yearworm::game::rules {

inline constexpr int64_t kMicrosPerSecond = 1'000'000;

// In the order in which they run out when their deadlines are equal.
inline constexpr std::array<v1::Clock, 6> kAllClocks = {
    v1::CLOCK_PREVIEW, v1::CLOCK_CHALLENGE_WINDOW, v1::CLOCK_CHALLENGE_ANSWER,
    v1::CLOCK_TURN,    v1::CLOCK_RESULT,           v1::CLOCK_STALL};

class Clocks {
 public:
  Clocks() { StopAll(); }

  void Set(v1::Clock clock, int64_t deadline) { deadlines_[clock - 1] = deadline; }
  void Stop(v1::Clock clock) { Set(clock, kStopped); }
  void StopAll() { deadlines_.fill(kStopped); }
  bool IsRunning(v1::Clock clock) const { return deadlines_[clock - 1] != kStopped; }

  void PutOff(int64_t micros) {
    for (int64_t& deadline : deadlines_) {
      if (deadline != kStopped) deadline += micros;
    }
  }

  // When a running clock runs out. The turn clock waits for the three before it (A3).
  int64_t Deadline(v1::Clock clock) const {
    int64_t deadline = deadlines_[clock - 1];
    if (clock != v1::CLOCK_TURN) return deadline;
    for (const v1::Clock awaited :
         {v1::CLOCK_PREVIEW, v1::CLOCK_CHALLENGE_WINDOW, v1::CLOCK_CHALLENGE_ANSWER}) {
      if (IsRunning(awaited)) deadline = std::max(deadline, deadlines_[awaited - 1]);
    }
    return deadline;
  }

  std::optional<v1::Clock> Earliest() const {
    std::optional<v1::Clock> earliest;
    for (const v1::Clock clock : kAllClocks) {
      if (IsRunning(clock) && (!earliest || Deadline(clock) < Deadline(*earliest)))
        earliest = clock;
    }
    return earliest;
  }

  void Store(int64_t now, stored::Secret& secret) const {
    if (!Earliest()) return;
    secret.mutable_micros_left()->Reserve(deadlines_.size());
    for (const int64_t deadline : deadlines_) {
      secret.add_micros_left(deadline == kStopped ? -1 : std::max<int64_t>(deadline - now, 0));
    }
  }

  void Load(int64_t now, const stored::Secret& secret) {
    for (int i = 0; i < static_cast<int>(deadlines_.size()); ++i) {
      const bool running = i < secret.micros_left_size() && secret.micros_left(i) >= 0;
      deadlines_[i] = running ? now + secret.micros_left(i) : kStopped;
    }
  }

  bool operator==(const Clocks&) const = default;

 private:
  static constexpr int64_t kStopped = std::numeric_limits<int64_t>::max();

  std::array<int64_t, kAllClocks.size()> deadlines_;
};

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_CLOCKS_H_

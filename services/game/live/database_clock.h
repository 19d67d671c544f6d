// The database's time, which all replicas share, carried forward on the local monotonic clock.
#ifndef YEARWORM_SERVICES_GAME_LIVE_DATABASE_CLOCK_H_
#define YEARWORM_SERVICES_GAME_LIVE_DATABASE_CLOCK_H_

#include <chrono>

#include "absl/time/time.h"

namespace yearworm::game {

// Not thread-safe. It runs behind the database by the time that a reading took to arrive, so no
// deadline passes early.
class DatabaseClock {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  struct Reading {
    absl::Time time;
    Instant asked;
    Instant answered;
  };

  void Adjust(const Reading& reading) {
    // A slow reading only bounds the time: it was at least `time` when the answer came, and at most
    // a round trip more. The estimate changes only as far as it falls outside that.
    const absl::Time latest = reading.time + absl::FromChrono(reading.answered - reading.asked);
    const absl::Time estimate = At(reading.answered);
    if (estimate >= reading.time && estimate <= latest) return;
    time_ = reading.time;
    instant_ = reading.answered;
  }

  absl::Time At(Instant instant) const { return time_ + absl::FromChrono(instant - instant_); }
  absl::Time Now() const { return At(std::chrono::steady_clock::now()); }

 private:
  absl::Time time_ = absl::UnixEpoch();
  Instant instant_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_LIVE_DATABASE_CLOCK_H_

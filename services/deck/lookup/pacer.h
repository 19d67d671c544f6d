// Spaces the calls to one outside service.
#ifndef YEARWORM_SERVICES_DECK_LOOKUP_PACER_H_
#define YEARWORM_SERVICES_DECK_LOOKUP_PACER_H_

#include <condition_variable>
#include <mutex>

#include "absl/time/time.h"

namespace yearworm::deck {

// How long a caller can wait, and whether a table of players is waiting with it.
struct Patience {
  absl::Time deadline;
  bool urgent = false;
};

// Thread-safe.
class Pacer {
 public:
  explicit Pacer(absl::Duration interval) : interval_(interval) {}

  // Waits for a turn to call; urgent callers go first. False, as soon as that is certain, if no
  // turn comes before the deadline.
  bool AwaitTurn(const Patience& patience);

  // Pauses all callers, for at least `advice`, and twice as long each time until a call gets
  // through.
  void OnThrottled(absl::Duration advice);
  void OnAnswered();

  // No more turns are given.
  void Stop();
  bool stopped();

 private:
  const absl::Duration interval_;
  std::mutex mutex_;
  std::condition_variable changed_;
  absl::Time next_turn_ = absl::InfinitePast();
  int urgent_callers_ = 0;
  int pause_intervals_ = 1;
  bool stopped_ = false;
};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_LOOKUP_PACER_H_

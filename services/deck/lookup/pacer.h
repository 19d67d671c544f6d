// Spaces the calls to one outside service.
#ifndef YEARWORM_SERVICES_DECK_LOOKUP_PACER_H_
#define YEARWORM_SERVICES_DECK_LOOKUP_PACER_H_

#include <condition_variable>
#include <functional>
#include <mutex>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace yearworm::deck {

// The turns that all replicas take at each service. Services count calls by network address, which
// replicas usually share.
struct SharedTurns {
  // Books the next turn, and gives the time until it. If that is more than `longest_wait`, it books
  // nothing and gives an infinite time.
  std::function<absl::Duration(absl::string_view service, absl::Duration interval,
                               absl::Duration longest_wait)>
      book = [](absl::string_view, absl::Duration, absl::Duration) { return absl::ZeroDuration(); };
  // Lets nobody book a turn that is sooner than this.
  std::function<void(absl::string_view service, absl::Duration pause)> pause =
      [](absl::string_view, absl::Duration) {};
};

// How long a caller can wait, and whether a table of players is waiting with it.
struct Patience {
  absl::Time deadline;
  bool urgent = false;
  SharedTurns turns;
};

// Thread-safe. A caller gets a turn among this replica's callers, and then one among the replicas.
class Pacer {
 public:
  Pacer(absl::string_view service, absl::Duration interval)
      : service_(service), interval_(interval) {}

  // Waits for a turn to call; urgent callers go first. False, as soon as that is certain, if no
  // turn comes before the deadline.
  bool AwaitTurn(const Patience& patience);

  // Pauses all callers, for at least `advice`, and twice as long each time until a call gets
  // through.
  void OnThrottled(absl::Duration advice, const SharedTurns& turns);
  void OnAnswered();

  // No more turns are given.
  void Stop();
  bool stopped();

 private:
  bool AwaitOwnTurn(const Patience& patience);

  const std::string service_;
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

// The reads that wait for a match to change, for callers that cannot stream.
#ifndef YEARWORM_SERVICES_GAME_APP_LONG_POLLS_H_
#define YEARWORM_SERVICES_GAME_APP_LONG_POLLS_H_

#include <functional>
#include <list>
#include <memory>

#include "api/refusal.h"
#include "services/common/server/call.h"
#include "services/game/match/live_match.h"

namespace yearworm::game {

// Below the minute after which proxies commonly give up on a response.
inline constexpr int kMaxWaitSeconds = 30;

// Streams are refused with these two as well.
inline absl::Status Draining() {
  return Refusal(REASON_DRAINING, "This replica is shutting down. Resume on another.");
}

inline absl::Status ReplicaHasTooManyStreams(size_t limit) {
  return WithRetryDelay(Refusal(REASON_TOO_MANY_STREAMS,
                                "This replica is at its limit of {limit} streams, or your address "
                                "has its share of them. Its operator can raise --max-streams.",
                                {{"limit", limit}}),
                        absl::Seconds(1));
}

// A waiting read is a watcher of its match, and counts against the same limits as a stream.
class LongPolls {
 public:
  // `places` is the replica's pool of streams.
  LongPolls(MatchContext& context, FairPool& places) : context_(context), places_(places) {}

  // Either refuses, or calls `done` once, later: with OK when the match has changed or the time has
  // passed, or with the refusal that would have ended a stream. The wait ends if its caller goes.
  // `place` gets its place among the streams, for the call to keep until it is answered.
  absl::Status Await(const CurrentMatch& current, Call& call, FairPool::Lease& place, int seconds,
                     std::function<void(const absl::Status&)> done);

  // Ends every wait, now and later, with DRAINING.
  void Drain();
  bool draining() const { return draining_; }

 private:
  class Poll;

  MatchContext& context_;
  FairPool& places_;
  std::list<std::shared_ptr<Poll>> waiting_;
  bool draining_ = false;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_APP_LONG_POLLS_H_

// What streams and waiting reads are refused with.
#ifndef YEARWORM_SERVICES_GAME_APP_STREAM_REFUSALS_H_
#define YEARWORM_SERVICES_GAME_APP_STREAM_REFUSALS_H_

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "api/stream_refusal.h"

namespace yearworm::game {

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

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_APP_STREAM_REFUSALS_H_

// The refusals that both services give. Those for trouble of their own advise a time to wait.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_REFUSALS_H_
#define YEARWORM_SERVICES_COMMON_SERVER_REFUSALS_H_

#include "api/refusal.h"

namespace yearworm {

inline absl::Status DatabaseUnavailable() {
  return WithRetryDelay(Refusal(REASON_DATABASE_UNAVAILABLE,
                                "The server cannot reach its database. Try again in a moment."),
                        absl::Milliseconds(250));
}

// A queue is full, or the caller has their share of it.
inline absl::Status Overloaded() {
  return WithRetryDelay(
      Refusal(REASON_OVERLOADED, "The server is too busy. Try again in a moment."),
      absl::Seconds(1));
}

// `name` must be fit to show.
inline absl::Status NoDeckNamed(absl::string_view name) {
  return Refusal(REASON_DECK_NOT_FOUND, "There is no deck named \"{deck}\".", {{"deck", name}});
}

inline absl::Status AdminNeedsTls() {
  return Refusal(REASON_ADMIN_NEEDS_TLS,
                 "The admin token counts only over TLS, or from the server's own computer. Start "
                 "the server with --tls-cert or, if the network is safe, with --plaintext-admin.");
}

inline absl::Status RequestTooLarge(size_t limit, absl::string_view unit) {
  return Refusal(REASON_REQUEST_TOO_LARGE,
                 "That is too long: this request may have at most {limit} {unit}.",
                 {{"limit", limit}, {"unit", unit}});
}

inline absl::Status RequestTooLarge(size_t max_bytes) {
  return max_bytes >> 20 == 0 ? RequestTooLarge(max_bytes >> 10, "KiB")
                              : RequestTooLarge(max_bytes >> 20, "MiB");
}

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_REFUSALS_H_

// A refusal is an absl::Status that also has a stable reason, and perhaps a time to wait.
#ifndef YEARWORM_API_REFUSAL_H_
#define YEARWORM_API_REFUSAL_H_

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

// Returns from the calling function if `expression`, an absl::Status, is not OK.
#define RETURN_IF_ERROR(expression)                         \
  do {                                                      \
    if (absl::Status failed = (expression); !failed.ok()) { \
      return failed;                                        \
    }                                                       \
  } while (false)

// Assigns the value of `expression`, an absl::StatusOr, to `target`, or returns its status.
#define ASSIGN_OR_RETURN(target, expression) \
  YEARWORM_ASSIGN_OR_RETURN(YEARWORM_JOIN(status_or_, __LINE__), target, expression)
#define YEARWORM_JOIN(left, right) YEARWORM_JOIN_EXPANDED(left, right)
#define YEARWORM_JOIN_EXPANDED(left, right) left##right
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define YEARWORM_ASSIGN_OR_RETURN(holder, target, expression) \
  auto holder = (expression);                                 \
  if (!holder.ok()) return holder.status();                   \
  target = *std::move(holder)
// NOLINTEND(bugprone-macro-parentheses)

namespace yearworm {

// `reason` is in UPPER_SNAKE_CASE and part of the API. `message` is a sentence for a person.
absl::Status Refusal(absl::StatusCode code, absl::string_view reason, absl::string_view message);

// Adds the advice to try again after `delay`.
absl::Status WithRetryDelay(absl::Status refusal, absl::Duration delay);

// The reason of a refusal. For any other status, the name of its code.
std::string ReasonOf(const absl::Status& status);

std::optional<absl::Duration> RetryDelayOf(const absl::Status& status);

// The message of a status, as a string.
inline std::string MessageOf(const absl::Status& status) {
  return {status.message().begin(), status.message().end()};
}

}  // namespace yearworm

#endif  // YEARWORM_API_REFUSAL_H_

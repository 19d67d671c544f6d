// A refusal is an absl::Status that also has a stable reason, and perhaps parameters and a time to
// wait. proto/yearworm/common/v1/reason.proto lists the reasons.
#ifndef YEARWORM_API_REFUSAL_H_
#define YEARWORM_API_REFUSAL_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "yearworm/common/v1/reason.pb.h"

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

using Reason = common::v1::Reason;
using enum common::v1::Reason;

// A name or a number that a refusal is about. Its reason lists the names that it may have.
struct RefusalParameter {
  RefusalParameter(absl::string_view name, const absl::AlphaNum& value)
      : name(name), value(value.Piece()) {}
  std::string name;
  std::string value;
};
using RefusalParameters = std::vector<RefusalParameter>;

// A service's refusal. `sentence` is for a person, and "{name}" in it stands for that parameter.
absl::Status Refusal(Reason reason, absl::string_view sentence,
                     const RefusalParameters& parameters = {});

// A refusal that was read off the wire, or a client's own failure. `reason` is in UPPER_SNAKE_CASE.
absl::Status Refusal(absl::StatusCode code, absl::string_view reason, absl::string_view sentence,
                     const RefusalParameters& parameters = {});

// The same refusal with another sentence.
absl::Status Reworded(const absl::Status& refusal, absl::string_view sentence);

// Adds the advice to try again after `delay`.
absl::Status WithRetryDelay(absl::Status refusal, absl::Duration delay);

// The reason of a refusal. For any other status, the name of its code.
std::string ReasonOf(const absl::Status& status);

bool HasReason(const absl::Status& status, Reason reason);

// In the order of their names.
RefusalParameters ParametersOf(const absl::Status& status);

// Whether a refusal is no fault of the replica that gave it, so that a retry should go there again.
bool StaysOnReplica(const absl::Status& refusal);

std::optional<absl::Duration> RetryDelayOf(const absl::Status& status);

// The message of a status, as a string.
inline std::string MessageOf(const absl::Status& status) {
  return {status.message().begin(), status.message().end()};
}

}  // namespace yearworm

#endif  // YEARWORM_API_REFUSAL_H_

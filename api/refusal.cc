#include "api/refusal.h"

#include "absl/strings/cord.h"

namespace yearworm {
namespace {

constexpr char kReasonKey[] = "yearworm/reason";
constexpr char kRetryDelayKey[] = "yearworm/retry-delay";

}  // namespace

absl::Status Refusal(absl::StatusCode code, absl::string_view reason, absl::string_view message) {
  absl::Status status(code, message);
  status.SetPayload(kReasonKey, absl::Cord(reason));
  return status;
}

absl::Status WithRetryDelay(absl::Status refusal, absl::Duration delay) {
  refusal.SetPayload(kRetryDelayKey, absl::Cord(absl::FormatDuration(delay)));
  return refusal;
}

std::string ReasonOf(const absl::Status& status) {
  const auto reason = status.GetPayload(kReasonKey);
  return reason ? std::string{*reason} : absl::StatusCodeToString(status.code());
}

std::optional<absl::Duration> RetryDelayOf(const absl::Status& status) {
  const auto text = status.GetPayload(kRetryDelayKey);
  absl::Duration delay;
  if (!text || !absl::ParseDuration(std::string{*text}, &delay)) return std::nullopt;
  return delay;
}

}  // namespace yearworm

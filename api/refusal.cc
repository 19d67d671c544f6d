#include "api/refusal.h"

#include <algorithm>

#include "absl/strings/cord.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace yearworm {
namespace {

constexpr char kReasonKey[] = "yearworm/reason";
constexpr char kRetryDelayKey[] = "yearworm/retry-delay";
constexpr char kParameterKeys[] = "yearworm/parameter/";
constexpr char kNamePrefix[] = "REASON_";

absl::string_view NameOf(Reason reason) {
  return absl::StripPrefix(common::v1::Reason_Name(reason), kNamePrefix);
}

const google::protobuf::EnumValueOptions& OptionsOf(Reason reason) {
  return common::v1::Reason_descriptor()->FindValueByNumber(reason)->options();
}

}  // namespace

absl::Status Refusal(Reason reason, absl::string_view sentence,
                     const RefusalParameters& parameters) {
  std::vector<std::pair<std::string, absl::string_view>> blanks;
  blanks.reserve(parameters.size());
  for (const auto& [name, value] : parameters) blanks.emplace_back("{" + name + "}", value);
  return Refusal(static_cast<absl::StatusCode>(OptionsOf(reason).GetExtension(common::v1::code)),
                 NameOf(reason), absl::StrReplaceAll(sentence, blanks), parameters);
}

absl::Status Refusal(absl::StatusCode code, absl::string_view reason, absl::string_view sentence,
                     const RefusalParameters& parameters) {
  absl::Status status(code, sentence);
  status.SetPayload(kReasonKey, absl::Cord(reason));
  for (const auto& [name, value] : parameters) {
    status.SetPayload(kParameterKeys + name, absl::Cord(value));
  }
  return status;
}

absl::Status Reworded(const absl::Status& refusal, absl::string_view sentence) {
  absl::Status reworded(refusal.code(), sentence);
  refusal.ForEachPayload(
      [&](absl::string_view key, const absl::Cord& value) { reworded.SetPayload(key, value); });
  return reworded;
}

absl::Status WithRetryDelay(absl::Status refusal, absl::Duration delay) {
  refusal.SetPayload(kRetryDelayKey, absl::Cord(absl::FormatDuration(delay)));
  return refusal;
}

std::string ReasonOf(const absl::Status& status) {
  const auto reason = status.GetPayload(kReasonKey);
  return reason ? std::string{*reason} : absl::StatusCodeToString(status.code());
}

bool HasReason(const absl::Status& status, Reason reason) {
  return !status.ok() && ReasonOf(status) == NameOf(reason);
}

RefusalParameters ParametersOf(const absl::Status& status) {
  RefusalParameters parameters;
  status.ForEachPayload([&](absl::string_view key, const absl::Cord& value) {
    if (absl::ConsumePrefix(&key, kParameterKeys)) parameters.emplace_back(key, std::string(value));
  });
  std::ranges::sort(parameters, {}, &RefusalParameter::name);
  return parameters;
}

bool StaysOnReplica(const absl::Status& refusal) {
  Reason reason = REASON_UNSPECIFIED;
  return common::v1::Reason_Parse(kNamePrefix + ReasonOf(refusal), &reason) &&
         OptionsOf(reason).GetExtension(common::v1::same_replica);
}

std::optional<absl::Duration> RetryDelayOf(const absl::Status& status) {
  const auto text = status.GetPayload(kRetryDelayKey);
  absl::Duration delay;
  if (!text || !absl::ParseDuration(std::string{*text}, &delay)) return std::nullopt;
  return delay;
}

}  // namespace yearworm

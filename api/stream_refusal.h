// A refusal as a message within a PlayMatch stream, and back.
#ifndef YEARWORM_API_STREAM_REFUSAL_H_
#define YEARWORM_API_STREAM_REFUSAL_H_

#include <utility>

#include "api/refusal.h"
#include "api/timestamp.h"
#include "yearworm/game/v1/game_service.pb.h"

namespace yearworm {

inline void FillRefusal(const absl::Status& status, game::v1::Refusal& refusal) {
  refusal.set_code(status.raw_code());
  refusal.set_reason(ReasonOf(status));
  refusal.set_message(MessageOf(status));
  if (const auto delay = RetryDelayOf(status)) *refusal.mutable_retry_delay() = ToProto(*delay);
  for (const auto& [name, value] : ParametersOf(status)) {
    game::v1::RefusalParameter& parameter = *refusal.add_parameters();
    parameter.set_name(name);
    parameter.set_value(value);
  }
}

inline absl::Status StatusOf(const game::v1::Refusal& refusal) {
  RefusalParameters parameters;
  for (const auto& each : refusal.parameters()) parameters.emplace_back(each.name(), each.value());
  absl::Status status = Refusal(static_cast<absl::StatusCode>(refusal.code()), refusal.reason(),
                                refusal.message(), parameters);
  if (!refusal.has_retry_delay()) return status;
  return WithRetryDelay(std::move(status), FromProto(refusal.retry_delay()));
}

}  // namespace yearworm

#endif  // YEARWORM_API_STREAM_REFUSAL_H_

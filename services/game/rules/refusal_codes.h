// Short names for the codes with which the rules refuse a command.
#ifndef YEARWORM_SERVICES_GAME_RULES_REFUSAL_CODES_H_
#define YEARWORM_SERVICES_GAME_RULES_REFUSAL_CODES_H_

#include "absl/status/status.h"

namespace yearworm::game::rules {

inline constexpr absl::StatusCode kNotNow = absl::StatusCode::kFailedPrecondition;
inline constexpr absl::StatusCode kNotYou = absl::StatusCode::kPermissionDenied;
inline constexpr absl::StatusCode kInvalid = absl::StatusCode::kInvalidArgument;

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_REFUSAL_CODES_H_

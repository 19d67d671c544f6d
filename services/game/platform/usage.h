// What each app has used, day by day. The commits of its matches add to it.
#ifndef YEARWORM_SERVICES_GAME_PLATFORM_USAGE_H_
#define YEARWORM_SERVICES_GAME_PLATFORM_USAGE_H_

#include <string>

#include "absl/status/statusor.h"
#include "services/common/database.h"
#include "yearworm/game/v1/app.pb.h"

namespace yearworm::game {

// The days are as in GetUsageRequest. Refuses with BAD_APP if one is malformed.
absl::StatusOr<v1::GetUsageResponse> SelectUsage(Connection& connection, const std::string& app,
                                                 const std::string& first_day,
                                                 const std::string& last_day);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_PLATFORM_USAGE_H_

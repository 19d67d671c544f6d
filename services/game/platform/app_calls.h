// The calls about apps: their keys, quotas, webhooks and usage. They run SQL, in lanes.
#ifndef YEARWORM_SERVICES_GAME_PLATFORM_APP_CALLS_H_
#define YEARWORM_SERVICES_GAME_PLATFORM_APP_CALLS_H_

#include <vector>

#include "services/common/apps.h"
#include "services/common/server/dispatcher.h"

namespace yearworm::game {

// `environment` must outlive the calls.
void AddAppMethods(Dispatcher& dispatcher, const std::vector<EnvironmentKey>& environment);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_PLATFORM_APP_CALLS_H_

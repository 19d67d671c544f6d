// Sends the apps' events to their webhooks, signed as https://www.standardwebhooks.com describes.
#ifndef YEARWORM_SERVICES_GAME_PLATFORM_WEBHOOK_SENDER_H_
#define YEARWORM_SERVICES_GAME_PLATFORM_WEBHOOK_SENDER_H_

#include <functional>

#include "absl/time/time.h"
#include "services/common/database.h"
#include "services/common/metrics.h"

namespace yearworm::game {

// The round of a Chore. It has a few requests under way for each app, and waits for none of them.
// So a receiver that hangs holds up only its own events. `metrics` must outlive it.
std::function<absl::Duration(Connection&)> WebhookSender(Metrics& metrics);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_PLATFORM_WEBHOOK_SENDER_H_

// Webhooks and their deliveries in PostgreSQL. Any function can fail as Connection does.
//
// An event is sent by whichever replica claims it. A claim lapses, so an event is sent again if
// that replica dies, but never lost.
#ifndef YEARWORM_SERVICES_GAME_PLATFORM_WEBHOOK_STORE_H_
#define YEARWORM_SERVICES_GAME_PLATFORM_WEBHOOK_STORE_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/common/database.h"
#include "yearworm/game/v1/app.pb.h"
#include "yearworm/game/v1/app_event.pb.h"

namespace yearworm::game {

// How long a receiver has to answer.
inline constexpr absl::Duration kDeliveryTimeLimit = absl::Seconds(10);

// Gives the webhook's secret, which is `new_secret` unless it keeps one, or nothing if the request
// removes it. Refuses with BAD_APP if the address is malformed.
absl::StatusOr<std::string> StoreWebhook(Connection& connection,
                                         const v1::SetWebhookRequest& request,
                                         const std::string& new_secret);

// By app.
absl::StatusOr<std::map<std::string, v1::Webhook>> SelectWebhooks(Connection& connection);

struct WebhookCounts {
  int all = 0;
  int failing = 0;
};

// Numbers every app's new events, which queues them.
absl::StatusOr<WebhookCounts> QueueNewEvents(Connection& connection);

struct Delivery {
  std::string app;
  int64_t event_id = 0;
  std::string url;
  std::string secret;
  v1::AppEvent event;
  // After the try: why it failed, or empty if it did not.
  std::string failure;
};

// Claims events that are due: for each app, `most` less what it has in `under_way`.
absl::StatusOr<std::vector<Delivery>> ClaimDeliveries(Connection& connection, int most,
                                                      const std::map<std::string, int>& under_way);

// One that has failed is due again after a second, and then twice as late each time, up to an hour.
// It is given up at a failure that comes a day after its event.
absl::Status RecordTries(Connection& connection, const std::vector<Delivery>& tried);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_PLATFORM_WEBHOOK_STORE_H_

// The EventFeed on PostgreSQL. The functions block, and fail as Connection does.
#ifndef YEARWORM_SERVICES_GAME_POSTGRES_EVENT_STATEMENTS_H_
#define YEARWORM_SERVICES_GAME_POSTGRES_EVENT_STATEMENTS_H_

#include <memory>
#include <string>
#include <vector>

#include "services/common/database.h"
#include "services/game/match/event_feed.h"
#include "services/game/postgres/statement_pool.h"

namespace yearworm::game {

// The pools must outlive it.
std::unique_ptr<EventFeed> MakeEventFeed(StatementPool& look_ups, StatementPool& pool);

// Gives positions to the app's new events, up to 2,000, and queues them for its webhook.
absl::Status NumberEvents(Connection& connection, const std::string& app);

// The whole events, from rows that begin with the position, the id and the column `event`.
absl::StatusOr<std::vector<v1::AppEvent>> EventsIn(Connection& connection, const Rows& rows);

// Deletes some of the events that are older than `keep`, and gives whether there were any.
absl::StatusOr<bool> ExpireEvents(Connection& connection, absl::Duration keep);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_POSTGRES_EVENT_STATEMENTS_H_

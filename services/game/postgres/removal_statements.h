// The statements that take something out of game.log. Each blocks on its connection, and fails as
// Connection does. MatchLog says what they mean.
#ifndef YEARWORM_SERVICES_GAME_POSTGRES_REMOVAL_STATEMENTS_H_
#define YEARWORM_SERVICES_GAME_POSTGRES_REMOVAL_STATEMENTS_H_

#include <string>

#include "services/common/database.h"
#include "services/game/match/match_log.h"

namespace yearworm::game {

absl::StatusOr<bool> RewriteRows(Connection& connection, const Rewrite& rewrite);
absl::StatusOr<bool> DeleteRows(Connection& connection, const std::string& match_id);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_POSTGRES_REMOVAL_STATEMENTS_H_

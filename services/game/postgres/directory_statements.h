// The statements that find matches by something other than their id, and those that erase them.
// Each blocks on its connection, and fails as Connection does. MatchDirectory says what they mean.
#ifndef YEARWORM_SERVICES_GAME_POSTGRES_DIRECTORY_STATEMENTS_H_
#define YEARWORM_SERVICES_GAME_POSTGRES_DIRECTORY_STATEMENTS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "services/common/database.h"
#include "services/game/match/match_directory.h"

namespace yearworm::game {

absl::StatusOr<std::string> SelectByJoinCode(Connection& connection, const std::string& join_code);
absl::StatusOr<int> SelectLiveCount(Connection& connection, const std::string& app, int limit);
absl::StatusOr<std::vector<DirectoryEntry>> SelectEntries(Connection& connection,
                                                          const MatchQuery& query);
absl::StatusOr<std::vector<std::string>> SelectIdle(Connection& connection, absl::Duration idle,
                                                    int limit);
absl::StatusOr<std::vector<std::string>> SelectOld(Connection& connection, absl::Duration age,
                                                   int limit);
absl::StatusOr<std::vector<v1::AppSummary>> SelectApps(Connection& connection);
absl::StatusOr<bool> DeleteRows(Connection& connection, const std::string& match_id);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_POSTGRES_DIRECTORY_STATEMENTS_H_

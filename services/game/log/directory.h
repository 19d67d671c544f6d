// The statements that find matches by something other than their id, and those that erase them.
// Each blocks on its connection, and fails as Connection does.
#ifndef YEARWORM_SERVICES_GAME_LOG_DIRECTORY_H_
#define YEARWORM_SERVICES_GAME_LOG_DIRECTORY_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "services/common/database.h"

namespace yearworm::game {

struct DirectoryEntry {
  std::string match_id;
  std::string app;
  int version = 0;
  bool finished = false;
  absl::Time create_time;
  absl::Time update_time;
};

// The id of the match with this code, or an empty string.
absl::StatusOr<std::string> FindByJoinCode(Connection& connection, const std::string& join_code);

// The name of the app that created the match, or an empty string.
absl::StatusOr<std::string> FindApp(Connection& connection, const std::string& match_id);

// Counts no further than `limit`.
absl::StatusOr<int> CountLiveMatches(Connection& connection, const std::string& app, int limit);

// Newest first, from the one that follows `after`, of which only the creation time and id matter.
absl::StatusOr<std::vector<DirectoryEntry>> ListDirectory(
    Connection& connection, const std::optional<DirectoryEntry>& after,
    std::optional<bool> finished, int limit);

// The ids of unfinished matches with no row in the last `idle`.
absl::StatusOr<std::vector<std::string>> FindIdleMatches(Connection& connection,
                                                         absl::Duration idle, int limit);

// The ids of matches that ended more than `age` ago.
absl::StatusOr<std::vector<std::string>> FindOldMatches(Connection& connection, absl::Duration age,
                                                        int limit);

// Erases the match and its log. Returns whether it was there.
absl::StatusOr<bool> EraseMatch(Connection& connection, const std::string& match_id);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_LOG_DIRECTORY_H_

// The statements on groups' standings and their memory of songs. Each blocks on its connection, and
// fails as Connection does. GroupRecords says what they mean.
#ifndef YEARWORM_SERVICES_GAME_POSTGRES_GROUP_STATEMENTS_H_
#define YEARWORM_SERVICES_GAME_POSTGRES_GROUP_STATEMENTS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/common/database.h"
#include "services/game/match/group_records.h"

namespace yearworm::game {

// Now and then it also moves the group's recent songs to its earlier ones.
absl::StatusOr<stored::HeardSongs> SelectHeardSongs(Connection& connection,
                                                    const std::string& group_id);
absl::StatusOr<bool> DeleteSongsOfGroup(Connection& connection, const std::string& group_id);

absl::StatusOr<std::vector<v1::Standing>> SelectStandings(Connection& connection,
                                                          const Scope& scope, int skip, int limit);
absl::StatusOr<bool> DeleteStandingsOf(Connection& connection, const Scope& scope);

// Deletes the songs and standings of a group that has no match left. Only within a transaction.
absl::Status DeleteGroupIfUnused(Connection& connection, const std::string& group_id);
absl::StatusOr<bool> DeleteAllGroupsOf(Connection& connection, const std::string& app);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_POSTGRES_GROUP_STATEMENTS_H_

// The statements that write rows of game.log, with all that has to be in the same commit.
// MatchLog says what they mean.
#ifndef YEARWORM_SERVICES_GAME_POSTGRES_WRITE_STATEMENTS_H_
#define YEARWORM_SERVICES_GAME_POSTGRES_WRITE_STATEMENTS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "services/common/statement_parts.h"
#include "services/game/match/match_log.h"

namespace yearworm::game {

struct Statement {
  std::string sql;
  std::vector<Parameter> parameters;
};

// Commits rows of different matches, and gives the match id of each that went in. Unless it
// `expects_race` and has one row for each match, it fails with DUPLICATE_KEY if another replica
// writes the same row at that moment.
Statement InsertStatement(const std::vector<const Append*>& appends, bool expects_race);

// What MatchLog::Commit() gives for a row that did not go in.
inline absl::Status RowCameSecond() { return absl::AbortedError("Another row came first."); }

// The same for one row that enters nothing elsewhere, as a part of another statement.
std::string ConditionalInsert(const Append& append, absl::string_view condition,
                              Parameters& parameters);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_POSTGRES_WRITE_STATEMENTS_H_

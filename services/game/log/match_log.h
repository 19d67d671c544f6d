// The statements on the match log. Each blocks on its connection, and fails as Connection does.
#ifndef YEARWORM_SERVICES_GAME_LOG_MATCH_LOG_H_
#define YEARWORM_SERVICES_GAME_LOG_MATCH_LOG_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "services/common/database.h"
#include "services/game/rules/outcome.pb.h"

namespace yearworm::game {

// Recognises a command when it is sent again.
struct Receipt {
  // A hash of the request id. 0 if there was none.
  uint64_t key = 0;
  // A hash of the content.
  uint64_t digest = 0;
};

struct Row {
  int version = 0;
  uint64_t fingerprint = 0;
  Receipt receipt;
  stored::Outcome outcome;
};

// How far a reader has come in a match. Version 0 is before its first row.
struct Position {
  std::string match_id;
  int version = 0;
  uint64_t fingerprint = 0;
};

// What a match's first row enters into the directory.
struct Listing {
  std::string join_code;
  std::string app;
};

struct Append {
  Position after;
  Row row;
  std::optional<Listing> listing;
  bool ends_match = false;
};

// What the log holds beyond a position.
struct Tail {
  // The position is not in the log: the match was deleted, or the database has lost rows.
  bool diverged = false;
  std::vector<Row> rows;
};

absl::Status MigrateMatchLog(Connection& connection);

// The session settings under which the hot statements keep their index plans at any table size.
inline constexpr char kLookupSessionSettings[] =
    "SET enable_seqscan = off; SET plan_cache_mode = force_generic_plan";

// Commits rows of different matches in one statement. For each: OK; ABORTED if its position is not
// the end of the log; or another failure, after which it may or may not be there.
std::vector<absl::Status> AppendRows(Connection& connection,
                                     const std::vector<const Append*>& appends);

// Reads many matches in one statement. One whose rows this release cannot read fails alone.
std::vector<absl::StatusOr<Tail>> ReadTails(Connection& connection,
                                            const std::vector<Position>& positions);

// The rows with versions in (after, through], in order.
absl::StatusOr<std::vector<Row>> ReadRows(Connection& connection, const std::string& match_id,
                                          int after, int through);

// The database's clock. Fails on a standby, whose rows may be behind.
absl::StatusOr<absl::Time> ReadClock(Connection& connection);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_LOG_MATCH_LOG_H_

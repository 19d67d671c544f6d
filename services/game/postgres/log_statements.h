// The statements that read the table game.log, and set the schema up. Each blocks on its
// connection, and fails as Connection does. MatchLog says what they mean.
#ifndef YEARWORM_SERVICES_GAME_POSTGRES_LOG_STATEMENTS_H_
#define YEARWORM_SERVICES_GAME_POSTGRES_LOG_STATEMENTS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/common/database.h"
#include "services/game/match/match_log.h"

namespace yearworm::game {

// The format of the rows that this release writes. It reads those of this and every lower format.
// Raise it whenever a replica that is not upgraded yet would misread a row.
inline constexpr int kRowFormat = 4;
// A replica passes over a checkpoint of any other layout, and reads the log. Raise it whenever
// rules::State changes, or kRowFormat.
inline constexpr int kCheckpointLayout = 4;

// The fingerprint of a row of `log`, beside the columns of its match in game.matches, which may be
// null. Migration 6 says why. A match's last row always has the stored one.
#define YEARWORM_FINGERPRINT \
  "(log.fingerprint # CASE WHEN log.version <= salted_through THEN salt ELSE 0 END)"

absl::Status MigrateMatchLog(Connection& connection);
// The session settings under which the hot statements keep their index plans at any table size.
inline constexpr char kLookupSessionSettings[] =
    "SET enable_seqscan = off; SET plan_cache_mode = force_generic_plan";

// For DatabaseProbe. The bytes are hashes, so that they do not compress.
inline constexpr char kTrialWrite[] = R"(
  INSERT INTO game.log (match_id, fingerprint, request_key, request_digest, version, format, outcome)
  SELECT gen_random_uuid(), 0, 0, 0, 1, 1, string_agg(sha512(int4send(part)), '')
  FROM generate_series(1, 1024) part)";

// These read many matches in one statement. One whose rows this release cannot read fails alone.
std::vector<absl::StatusOr<Page>> SelectTails(Connection& connection,
                                              const std::vector<Position>& positions);

absl::StatusOr<std::vector<absl::StatusOr<Page>>> SelectPages(
    Connection& connection, const std::vector<VersionRange>& ranges);
absl::StatusOr<std::vector<absl::StatusOr<std::optional<Checkpoint>>>> SelectCheckpoints(
    Connection& connection, const std::vector<VersionRange>& ranges);

absl::StatusOr<absl::Time> SelectTime(Connection& connection);
absl::StatusOr<std::string> SelectIdKey(Connection& connection);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_POSTGRES_LOG_STATEMENTS_H_

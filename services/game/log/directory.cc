#include "services/game/log/directory.h"

#include "absl/strings/str_cat.h"
#include "api/refusal.h"

namespace yearworm::game {
namespace {

constexpr char kList[] = R"(
  SELECT match_id, app, last.version, end_time IS NOT NULL,
    (extract(epoch FROM create_time) * 1e6)::bigint,
    (extract(epoch FROM last.commit_time) * 1e6)::bigint
  FROM game.matches, LATERAL (
    SELECT version, commit_time FROM game.log WHERE log.match_id = matches.match_id
    ORDER BY version DESC LIMIT 1) last
  WHERE (create_time, match_id) < ($1::timestamptz, $2::uuid)
    AND ($3 = '' OR $3 = (end_time IS NOT NULL)::text)
  ORDER BY create_time DESC, match_id DESC LIMIT $4)";

constexpr char kFindIdle[] = R"(
  SELECT match_id FROM game.matches
  WHERE end_time IS NULL AND create_time < now() - make_interval(secs => $1)
    AND (SELECT commit_time FROM game.log WHERE log.match_id = matches.match_id
         ORDER BY version DESC LIMIT 1) < now() - make_interval(secs => $1)
  LIMIT $2)";

constexpr char kFindOld[] = R"(
  SELECT match_id FROM game.matches WHERE end_time < now() - make_interval(secs => $1) LIMIT $2)";

constexpr char kCountLive[] = R"(
  SELECT count(*) FROM (SELECT FROM game.matches WHERE app = $1 AND end_time IS NULL LIMIT $2) live)";

constexpr char kErase[] = R"(
  WITH rows AS (DELETE FROM game.log WHERE match_id = $1)
  DELETE FROM game.matches WHERE match_id = $1 RETURNING match_id)";

absl::StatusOr<std::string> OneText(const absl::StatusOr<Rows>& rows) {
  RETURN_IF_ERROR(rows.status());
  return rows->empty() ? "" : std::string{rows->Text(0, 0)};
}

absl::StatusOr<std::vector<std::string>> FindByAge(Connection& connection, const char* sql,
                                                   absl::Duration age, int limit) {
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(sql, {absl::StrCat(absl::ToInt64Seconds(age)),
                                                           absl::StrCat(limit)}));
  std::vector<std::string> ids(rows.size());
  for (int i = 0; i < rows.size(); ++i) ids[i] = std::string{rows.Text(i, 0)};
  return ids;
}

}  // namespace

absl::StatusOr<std::string> FindByJoinCode(Connection& connection, const std::string& join_code) {
  return OneText(
      connection.Query("SELECT match_id FROM game.matches WHERE join_code = $1", {join_code}));
}

absl::StatusOr<std::string> FindApp(Connection& connection, const std::string& match_id) {
  return OneText(connection.Query("SELECT app FROM game.matches WHERE match_id = $1", {match_id}));
}

absl::StatusOr<int> CountLiveMatches(Connection& connection, const std::string& app, int limit) {
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(kCountLive, {app, absl::StrCat(limit)}));
  return rows.Int(0, 0);
}

absl::StatusOr<std::vector<DirectoryEntry>> ListDirectory(
    Connection& connection, const std::optional<DirectoryEntry>& after,
    std::optional<bool> finished, int limit) {
  ASSIGN_OR_RETURN(
      const Rows rows,
      connection.Query(
          kList, {after ? absl::FormatTime(after->create_time, absl::UTCTimeZone()) : "infinity",
                  after ? after->match_id : std::string(32, '0'),
                  finished ? (*finished ? "true" : "false") : "", absl::StrCat(limit)}));
  std::vector<DirectoryEntry> entries(rows.size());
  for (int i = 0; i < rows.size(); ++i) {
    entries[i] = {.match_id = std::string{rows.Text(i, 0)},
                  .app = std::string{rows.Text(i, 1)},
                  .version = static_cast<int>(rows.Int(i, 2)),
                  .finished = rows.Bool(i, 3),
                  .create_time = absl::FromUnixMicros(rows.Int(i, 4)),
                  .update_time = absl::FromUnixMicros(rows.Int(i, 5))};
  }
  return entries;
}

absl::StatusOr<std::vector<std::string>> FindIdleMatches(Connection& connection,
                                                         absl::Duration idle, int limit) {
  return FindByAge(connection, kFindIdle, idle, limit);
}

absl::StatusOr<std::vector<std::string>> FindOldMatches(Connection& connection, absl::Duration age,
                                                        int limit) {
  return FindByAge(connection, kFindOld, age, limit);
}

absl::StatusOr<bool> EraseMatch(Connection& connection, const std::string& match_id) {
  ASSIGN_OR_RETURN(const Rows erased, connection.Query(kErase, {match_id}));
  // A move that was committing meanwhile has left a row that the first statement could not see.
  RETURN_IF_ERROR(connection.Query(kErase, {match_id}).status());
  return !erased.empty();
}

}  // namespace yearworm::game

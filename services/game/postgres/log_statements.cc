#include "services/game/postgres/log_statements.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "services/common/migrations.h"

namespace yearworm::game {

// Generated from migrations/.
std::vector<absl::string_view> MatchLogMigrations();

namespace {

// Gives nothing for a reader who is up to date, and then writes nothing either. The row at the
// reader's own version comes back only if it is another, and a row of nulls says that there is
// neither it nor a later one.
constexpr char kSelectTails[] = R"(
  SELECT log.version, log.fingerprint, request_key, request_digest, format, outcome, reader.number,
    )" YEARWORM_VOUCH R"(
  FROM unnest($1::uuid[], $2::int[], $3::bigint[]) WITH ORDINALITY
    AS reader (match_id, version, fingerprint, number)
  LEFT JOIN LATERAL (
    SELECT * FROM game.log
    WHERE log.match_id = reader.match_id
      AND log.version BETWEEN reader.version AND reader.version + $4 OFFSET 0) log ON true
  WHERE coalesce(log.version <> reader.version OR log.fingerprint <> reader.fingerprint,
                 reader.version > 0)
  ORDER BY reader.number, log.version)";

// Begins with the row at $2, for its fingerprint. Measuring a large row does not fetch it.
constexpr char kSelectPage[] = R"(
  SELECT version, fingerprint, request_key, request_digest, format, outcome, bytes,
    )" YEARWORM_VOUCH R"(
  FROM (
    SELECT *, sum(CASE WHEN version > $2 THEN octet_length(outcome) ELSE 0 END)
      OVER (ORDER BY version ROWS UNBOUNDED PRECEDING) AS bytes
    FROM game.log WHERE match_id = $1 AND version BETWEEN $2 AND $3) page
  WHERE bytes - octet_length(outcome) < $4 ORDER BY version)";

absl::Status Damaged() {
  return Refusal(absl::StatusCode::kDataLoss, "MATCH_DAMAGED",
                 "The stored history of this match is damaged.");
}

absl::StatusOr<Row> ParseRow(const Rows& rows, int index, int expected_version) {
  if (rows.Int(index, 4) > kRowFormat) {
    return Refusal(absl::StatusCode::kUnavailable, "MATCH_TOO_NEW",
                   "A newer release wrote this match. Try another replica.");
  }
  Row row{.version = static_cast<int>(rows.Int(index, 0)),
          .fingerprint = static_cast<uint64_t>(rows.Int(index, 1)),
          .receipt = {static_cast<uint64_t>(rows.Int(index, 2)),
                      static_cast<uint64_t>(rows.Int(index, 3))}};
  if (row.version != expected_version || !row.outcome.ParseFromString(rows.Bytes(index, 5))) {
    return Damaged();
  }
  return row;
}

}  // namespace

absl::Status MigrateMatchLog(Connection& connection) {
  return Migrate(connection, "game", MatchLogMigrations());
}

std::vector<absl::StatusOr<Page>> SelectTails(Connection& connection,
                                              const std::vector<Position>& positions) {
  ArrayParameter ids, versions, fingerprints;
  std::vector<absl::StatusOr<Page>> tails;
  tails.reserve(positions.size());
  for (const Position& position : positions) {
    ids.AddText(position.match_id);
    versions.AddInt(position.version);
    fingerprints.AddInt(position.fingerprint);
    tails.emplace_back(Page{.fingerprint_before = position.fingerprint});
  }
  const absl::StatusOr<Rows> rows = connection.Query(
      kSelectTails, {std::move(ids).Finish(), std::move(versions).Finish(),
                     std::move(fingerprints).Finish(), absl::StrCat(MatchLog::kTailRows)});
  if (!rows.ok()) return std::vector<absl::StatusOr<Page>>(positions.size(), rows.status());

  for (int i = 0; i < rows->size(); ++i) {
    const size_t reader = rows->Int(i, 6) - 1;
    const int version = positions[reader].version;
    absl::StatusOr<Page>& tail = tails[reader];
    if (!tail.ok()) continue;
    if (rows->IsNull(i, 0)) {
      tail->fingerprint_before.reset();
    } else if (rows->Int(i, 0) == version) {
      tail->fingerprint_before = rows->Int(i, 1);
    } else if (auto row = ParseRow(*rows, i, version + tail->rows.size() + 1); row.ok()) {
      tail->rows.push_back(*std::move(row));
      tail->full = tail->rows.size() == MatchLog::kTailRows;
    } else {
      tail = row.status();
    }
  }
  return tails;
}

absl::StatusOr<Page> SelectPage(Connection& connection, const std::string& match_id, int after,
                                int through) {
  through = std::min(through, after + MatchLog::kPageRows);
  ASSIGN_OR_RETURN(
      const Rows rows,
      connection.Query(kSelectPage, {match_id, absl::StrCat(after), absl::StrCat(through),
                                     absl::StrCat(MatchLog::kPageBytes)}));
  Page page;
  if (after > 0 && (rows.empty() || rows.Int(0, 0) != after)) return page;
  page.fingerprint_before = after > 0 ? rows.Int(0, 1) : 0;
  for (int i = after > 0 ? 1 : 0; i < rows.size(); ++i) {
    ASSIGN_OR_RETURN(Row row, ParseRow(rows, i, after + page.rows.size() + 1));
    page.rows.push_back(std::move(row));
    page.full = page.rows.size() == MatchLog::kPageRows ||
                static_cast<size_t>(rows.Int(i, 6)) >= MatchLog::kPageBytes;
  }
  return page;
}

absl::StatusOr<absl::Time> SelectTime(Connection& connection) {
  // A standby's rows may be behind, and a pooler can lead to one unnoticed.
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query("SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint "
                                    "WHERE NOT pg_is_in_recovery()"));
  if (rows.empty()) return DatabaseUnavailable();
  return absl::FromUnixMicros(rows.Int(0, 0));
}

absl::StatusOr<std::string> SelectIdKey(Connection& connection) {
  ASSIGN_OR_RETURN(const Rows rows, connection.Query("SELECT id_key FROM game.secrets"));
  if (rows.empty()) return DatabaseUnavailable();
  return rows.Bytes(0, 0);
}

}  // namespace yearworm::game

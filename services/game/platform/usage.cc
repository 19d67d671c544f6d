#include "services/game/platform/usage.h"

#include "absl/time/civil_time.h"
#include "absl/time/clock.h"
#include "api/refusal.h"

namespace yearworm::game {
namespace {

constexpr char kSelectUsage[] = R"(
  SELECT to_char(day, 'YYYY-MM-DD'), sum(matches_started), sum(players), sum(moves),
    sum(stored_bytes), )" YEARWORM_VOUCH R"(
  FROM (TABLE game.usage UNION ALL TABLE game.recent_usage) used
  WHERE app = $1 AND day BETWEEN $2::date AND $3::date GROUP BY day ORDER BY day)";

// One replica at a time.
constexpr char kFoldUsage[] = R"(
  WITH moved AS (
    DELETE FROM game.recent_usage WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM game.recent_usage
      WHERE (SELECT pg_try_advisory_xact_lock(hashtext('yearworm usage'))) LIMIT 20000))
    RETURNING *
  ), added AS (
    INSERT INTO game.usage AS total
    SELECT app, day, sum(matches_started), sum(players), sum(moves), sum(stored_bytes)
    FROM moved GROUP BY app, day
    ON CONFLICT (app, day) DO UPDATE SET
      matches_started = total.matches_started + excluded.matches_started,
      players = total.players + excluded.players,
      moves = total.moves + excluded.moves,
      stored_bytes = total.stored_bytes + excluded.stored_bytes)
  SELECT count(*) = 20000 FROM moved)";

absl::StatusOr<absl::CivilDay> DayOf(const std::string& text, absl::CivilDay otherwise) {
  absl::CivilDay day = otherwise;
  // The parser would take the 31st of June for the 1st of July.
  if (text.empty() || (absl::ParseCivilTime(text, &day) && absl::FormatCivilTime(day) == text &&
                       day.year() >= 2000 && day.year() <= 9999)) {
    return day;
  }
  return Refusal(REASON_BAD_APP, "Write a day like 2027-01-31.");
}

}  // namespace

absl::StatusOr<v1::GetUsageResponse> SelectUsage(Connection& connection, const std::string& app,
                                                 const std::string& first_day,
                                                 const std::string& last_day) {
  ASSIGN_OR_RETURN(const absl::CivilDay last,
                   DayOf(last_day, absl::ToCivilDay(absl::Now(), absl::UTCTimeZone())));
  ASSIGN_OR_RETURN(const absl::CivilDay first, DayOf(first_day, last - 30));
  if (last < first || last - first > 1000) {
    return Refusal(REASON_BAD_APP, "The last day must be 0 to 1,000 days after the first.");
  }
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query(kSelectUsage, {app, absl::FormatCivilTime(first),
                                                   absl::FormatCivilTime(last)}));
  v1::GetUsageResponse response;
  for (int row = 0; row < rows.size(); ++row) {
    v1::DayOfUsage& day = *response.add_days();
    day.set_day(std::string(rows.Text(row, 0)));
    day.set_matches_started(rows.Int(row, 1));
    day.set_players(rows.Int(row, 2));
    day.set_moves(rows.Int(row, 3));
    day.set_stored_bytes(rows.Int(row, 4));
  }
  return response;
}

absl::StatusOr<bool> FoldUsage(Connection& connection) {
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(kFoldUsage));
  return rows.Bool(0, 0);
}

}  // namespace yearworm::game

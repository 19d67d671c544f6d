#include "services/game/platform/usage.h"

#include "absl/time/civil_time.h"
#include "absl/time/clock.h"
#include "api/refusal.h"

namespace yearworm::game {
namespace {

constexpr char kSelectUsage[] = R"(
  SELECT to_char(day, 'YYYY-MM-DD'), sum(matches_started), sum(players), sum(moves),
    sum(stored_bytes), )" YEARWORM_VOUCH R"(
  FROM (TABLE game.usage UNION ALL
        SELECT app, day, entry.starts, entry.players, entry.moves, entry.bytes
        FROM game.recent_notes AS notes, game.entries_of(notes) AS entry WHERE $1 = ANY (apps)) used
  WHERE app = $1 AND day BETWEEN $2::date AND $3::date GROUP BY day ORDER BY day)";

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

}  // namespace yearworm::game

#include "services/game/postgres/directory_statements.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "api/refusal.h"
#include "services/common/statement_parts.h"

namespace yearworm::game {
namespace {

// $0 is where to look, $1 the conditions, $2 the order's leading column if any, and $3 the limit.
constexpr char kList[] = R"(
  SELECT match_id, app, last.version, end_time IS NOT NULL,
    (extract(epoch FROM create_time) * 1e6)::bigint,
    (extract(epoch FROM last.commit_time) * 1e6)::bigint, join_code, group_name,
    started, coalesce(end_reason, 0), players, )" YEARWORM_VOUCH
                         R"(
  FROM (SELECT * FROM $0 WHERE $1 ORDER BY $2 create_time DESC, match_id DESC LIMIT $3) page,
    LATERAL (SELECT version, commit_time FROM game.log WHERE log.match_id = page.match_id
             ORDER BY version DESC LIMIT 1) last
  ORDER BY create_time DESC, match_id DESC)";

// Two lists that are short, and so are found first and sorted afterwards. OFFSET 0 keeps it that
// way.
constexpr char kMatchesOfPerson[] = R"(
  (SELECT listed.* FROM game.people,
     LATERAL (SELECT * FROM game.matches WHERE match_id = people.match_id OFFSET 0) listed
   WHERE people.app = $0 AND person_id = $1 OFFSET 0) matches)";
constexpr char kMatchesInRange[] = R"(
  (SELECT * FROM game.matches WHERE match_id BETWEEN $0 AND $1 OFFSET 0) matches)";

constexpr char kFindByCodes[] = R"(
  SELECT (SELECT match_id FROM game.matches
          WHERE match_id = coalesce((SELECT match_id FROM game.matches WHERE join_code = code),
                                    (SELECT match_id FROM game.earlier_codes WHERE join_code = code))
            AND coalesce(end_time > now() - make_interval(secs => $2), true))
  FROM unnest($1::text[]) WITH ORDINALITY AS asked (code, number) ORDER BY number)";

constexpr char kFindIdle[] = R"(
  SELECT match_id FROM game.matches
  WHERE end_time IS NULL AND create_time < now() - make_interval(secs => $1)
    AND (SELECT commit_time FROM game.log WHERE log.match_id = matches.match_id
         ORDER BY version DESC LIMIT 1) < now() - make_interval(secs => $1)
  ORDER BY app, create_time, match_id OFFSET $2 LIMIT $3)";

constexpr char kFindOld[] = R"(
  SELECT match_id FROM game.matches WHERE end_time < now() - make_interval(secs => $1)
  ORDER BY end_time OFFSET $2 LIMIT $3)";

// By app and creator. The creators that are not in $3 count as one.
constexpr char kCountLive[] = R"(
  SELECT name, CASE WHEN creator = 0 OR creator = ANY ($3::int[]) THEN creator ELSE -1 END, count(*)
  FROM (SELECT DISTINCT * FROM unnest($1::text[], $2::int[])) AS asked (name, most),
    LATERAL (SELECT creator FROM game.matches WHERE app = name AND end_time IS NULL LIMIT most) live
  GROUP BY 1, 2)";

// Two may be under way, so that a question seldom waits a whole round trip for its own.
constexpr BatchLimits kCounts = {.size = 256, .in_flight = 2, .places = 4096};
// Guesses are counted as they are answered, so a right one must not overtake any.
constexpr BatchLimits kCodes = {.size = 256, .in_flight = 1, .places = 4096};

std::string ListStatement(const MatchQuery& query, Parameters& parameters) {
  const Scope& scope = query.scope;
  std::string after = parameters.Add(
      query.after ? absl::FormatTime(query.after->create_time, absl::UTCTimeZone()) : "infinity",
      "timestamptz");
  absl::StrAppend(
      &after, ", ",
      parameters.Add(query.after ? query.after->match_id : std::string(32, '0'), "uuid"));

  // A group's id is made from its app's name, so it needs no check of the app.
  const bool by_group = !scope.group_id.empty();
  std::string where = absl::Substitute("(create_time, match_id) < ($0)", after);
  std::string order;
  if (by_group || !scope.app.empty()) {
    const std::string column = by_group ? "group_id" : "app";
    const std::string value =
        by_group ? parameters.Add(scope.group_id, "uuid") : parameters.Add(scope.app, "text");
    // Not "=", so that only this column's index has the right order. With "=", the planner may walk
    // all matches by time instead, if its statistics say that most of them will do.
    where = absl::Substitute("$0 >= $1 AND ($0, create_time, match_id) < ($1, $2)", column, value,
                             after);
    order = column + " DESC,";
  }
  if (query.finished)
    where += *query.finished ? " AND end_time IS NOT NULL" : " AND end_time IS NULL";

  std::string source = "game.matches";
  if (query.id_range) {
    const std::string low = parameters.Add(query.id_range->first, "uuid");
    const std::string high = parameters.Add(query.id_range->second, "uuid");
    absl::StrAppend(&where, " AND match_id BETWEEN ", low, " AND ", high);
    if (!by_group) source = absl::Substitute(kMatchesInRange, low, high);
  }
  if (!scope.person_id.empty()) {
    const std::string app = parameters.Add(scope.app, "text");
    source = absl::Substitute(kMatchesOfPerson, app, parameters.Add(scope.person_id, "text"));
  }
  return absl::Substitute(kList, source, where, order,
                          parameters.Add(absl::StrCat(query.limit), "int"));
}

absl::StatusOr<std::vector<std::string>> FindByAge(Connection& connection, const char* sql,
                                                   absl::Duration age, int skip, int limit) {
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query(sql, {absl::StrCat(absl::ToInt64Seconds(age)),
                                          absl::StrCat(skip), absl::StrCat(limit)}));
  std::vector<std::string> ids(rows.size());
  for (int i = 0; i < rows.size(); ++i) ids[i] = std::string{rows.Text(i, 0)};
  return ids;
}

// What this finds only leads to a match, whose rows are then read, so it need not vouch.
absl::StatusOr<std::vector<absl::StatusOr<std::string>>> SelectByJoinCodes(
    Connection& connection, const std::vector<std::string>& codes) {
  ASSIGN_OR_RETURN(
      const Rows rows,
      connection.Query(kFindByCodes,
                       {ArrayOf(kSqlText, codes),
                        absl::StrCat(absl::ToInt64Seconds(MatchDirectory::kCodeLifeAfterEnd))}));
  std::vector<absl::StatusOr<std::string>> ids(rows.size());
  for (int i = 0; i < rows.size(); ++i) ids[i] = std::string{rows.Text(i, 0)};
  return ids;
}

absl::StatusOr<std::vector<absl::StatusOr<LiveMatches>>> SelectLiveCounts(
    Connection& connection, const std::vector<LiveQuery>& queries) {
  ArrayParameter apps(kSqlText), limits(kSqlInt), creators(kSqlInt);
  for (const LiveQuery& query : queries) {
    apps.Add(query.app);
    limits.Add(query.limit);
    creators.Add(query.creator);
  }
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(kCountLive, {apps.Finish(), limits.Finish(),
                                                                  creators.Finish()}));
  std::map<std::string, std::map<int, int>> by_app_and_creator;
  for (int i = 0; i < rows.size(); ++i) {
    by_app_and_creator[std::string{rows.Text(i, 0)}][static_cast<int>(rows.Int(i, 1))] =
        static_cast<int>(rows.Int(i, 2));
  }
  std::vector<absl::StatusOr<LiveMatches>> counts;
  for (const LiveQuery& query : queries) {
    std::map<int, int>& by_creator = by_app_and_creator[query.app];
    LiveMatches live{.of_creator = by_creator[query.creator]};
    for (const auto& [creator, matches] : by_creator) live.all += matches;
    live.without_secret_key = live.all - by_creator[0];
    counts.emplace_back(live);
    if (HasRoom(query, live)) ++by_creator[query.creator];
  }
  return counts;
}

absl::StatusOr<std::vector<DirectoryEntry>> SelectEntries(Connection& connection,
                                                          const MatchQuery& query) {
  Parameters parameters;
  const std::string sql = ListStatement(query, parameters);
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(sql.c_str(), parameters.values));
  std::vector<DirectoryEntry> entries(rows.size());
  for (int i = 0; i < rows.size(); ++i) {
    entries[i] = {.match_id = std::string{rows.Text(i, 0)},
                  .app = std::string{rows.Text(i, 1)},
                  .version = static_cast<int>(rows.Int(i, 2)),
                  .finished = rows.Bool(i, 3),
                  .create_time = absl::FromUnixMicros(rows.Int(i, 4)),
                  .update_time = absl::FromUnixMicros(rows.Int(i, 5)),
                  .join_code = std::string{rows.Text(i, 6)},
                  .group_name = std::string{rows.Text(i, 7)},
                  .end_reason = static_cast<v1::EndReason>(rows.Int(i, 9))};
    if (!rows.IsNull(i, 8)) entries[i].started = rows.Bool(i, 8);
    if (!rows.IsNull(i, 10)) entries[i].players = rows.Int(i, 10);
  }
  return entries;
}

class PostgresDirectory final : public MatchDirectory {
 public:
  PostgresDirectory(StatementPool& look_ups, StatementPool& pool)
      : codes_(look_ups.Batching<std::string, std::string>("codes", kCodes, SelectByJoinCodes)),
        counts_(look_ups.Batching<LiveQuery, LiveMatches>("counts", kCounts, SelectLiveCounts)),
        pool_(pool) {}

  void FindByJoinCode(const std::string& owner, const std::string& join_code,
                      Done<std::string> done) override {
    codes_.Ask(owner, join_code, std::move(done));
  }
  void CountLiveMatches(const std::string& owner, LiveQuery query,
                        Done<LiveMatches> done) override {
    counts_.Ask(owner, std::move(query), std::move(done));
  }
  void ListMatches(const std::string& owner, const MatchQuery& query,
                   Done<std::vector<DirectoryEntry>> done) override {
    pool_.Run(owner, std::move(done), SelectEntries, query);
  }
  void FindIdleMatches(absl::Duration idle, int skip, int limit,
                       Done<std::vector<std::string>> done) override {
    pool_.Run(kOperator, std::move(done), FindByAge, kFindIdle, idle, skip, limit);
  }
  void FindOldMatches(absl::Duration age, int skip, int limit,
                      Done<std::vector<std::string>> done) override {
    pool_.Run(kOperator, std::move(done), FindByAge, kFindOld, age, skip, limit);
  }

 private:
  Batcher<std::string, std::string> codes_;
  Batcher<LiveQuery, LiveMatches> counts_;
  StatementPool& pool_;
};

}  // namespace

std::unique_ptr<MatchDirectory> MakeDirectory(StatementPool& look_ups, StatementPool& pool) {
  return std::make_unique<PostgresDirectory>(look_ups, pool);
}

}  // namespace yearworm::game

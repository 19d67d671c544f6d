#include "services/game/postgres/directory_statements.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "api/refusal.h"
#include "services/game/postgres/group_statements.h"
#include "services/game/postgres/statement_parts.h"

namespace yearworm::game {
namespace {

// $0 is where to look, $1 the conditions, $2 the order's leading column if any, and $3 the limit.
constexpr char kList[] = R"(
  SELECT match_id, app, last.version, end_time IS NOT NULL,
    (extract(epoch FROM create_time) * 1e6)::bigint,
    (extract(epoch FROM last.commit_time) * 1e6)::bigint, join_code, group_name, )" YEARWORM_VOUCH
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

constexpr char kFindByCode[] = R"(
  SELECT match_id FROM game.matches
  WHERE match_id = coalesce((SELECT match_id FROM game.matches WHERE join_code = $1),
                            (SELECT match_id FROM game.earlier_codes WHERE join_code = $1))
    AND coalesce(end_time > now() - make_interval(secs => $2), true))";

constexpr char kListApps[] = R"(
  SELECT app, coalesce(matches, 0), coalesce(standings, 0)
  FROM (SELECT app, count(*) AS matches FROM game.matches WHERE app > '' GROUP BY app) played
  FULL JOIN (SELECT app, count(*) AS standings FROM game.standings WHERE app > '' GROUP BY app) ranked
    USING (app)
  ORDER BY app)";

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

// It vouches, since finding nothing to delete may rest on a deletion that is not durable yet.
constexpr char kErase[] = R"(
  WITH rows AS (DELETE FROM game.log WHERE match_id = $1),
    listing AS (DELETE FROM game.matches WHERE match_id = $1 RETURNING group_id, group_name)
  SELECT count(*), min(group_id::text) FILTER (WHERE group_name = ''), )" YEARWORM_VOUCH
                          " FROM listing";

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
                                                   absl::Duration age, int limit) {
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(sql, {absl::StrCat(absl::ToInt64Seconds(age)),
                                                           absl::StrCat(limit)}));
  std::vector<std::string> ids(rows.size());
  for (int i = 0; i < rows.size(); ++i) ids[i] = std::string{rows.Text(i, 0)};
  return ids;
}

// What this finds only leads to a match, whose rows are then read, so it need not vouch.
absl::StatusOr<std::string> SelectByJoinCode(Connection& connection, const std::string& join_code) {
  ASSIGN_OR_RETURN(
      const Rows rows,
      connection.Query(
          kFindByCode,
          {join_code, absl::StrCat(absl::ToInt64Seconds(MatchDirectory::kCodeLifeAfterEnd))}));
  return rows.empty() ? "" : std::string{rows.Text(0, 0)};
}

absl::StatusOr<int> SelectLiveCount(Connection& connection, const std::string& app, int limit) {
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(kCountLive, {app, absl::StrCat(limit)}));
  return rows.Int(0, 0);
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
                  .group_name = std::string{rows.Text(i, 7)}};
  }
  return entries;
}

absl::StatusOr<std::vector<v1::AppSummary>> SelectApps(Connection& connection) {
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(kListApps));
  std::vector<v1::AppSummary> apps(rows.size());
  for (int i = 0; i < rows.size(); ++i) {
    apps[i].set_name(std::string{rows.Text(i, 0)});
    apps[i].set_matches(rows.Int(i, 1));
    apps[i].set_standings(rows.Int(i, 2));
  }
  return apps;
}

class PostgresDirectory final : public MatchDirectory {
 public:
  PostgresDirectory(StatementPool& codes, StatementPool& pool) : codes_(codes), pool_(pool) {}

  void FindByJoinCode(const std::string& owner, const std::string& join_code,
                      Done<std::string> done) override {
    codes_.Run(owner, std::move(done), SelectByJoinCode, join_code);
  }
  void CountLiveMatches(const std::string& app, int limit, Done<int> done) override {
    pool_.Run("app " + app, std::move(done), SelectLiveCount, app, limit);
  }
  void ListMatches(const std::string& owner, const MatchQuery& query,
                   Done<std::vector<DirectoryEntry>> done) override {
    pool_.Run(owner, std::move(done), SelectEntries, query);
  }
  void FindIdleMatches(absl::Duration idle, int limit,
                       Done<std::vector<std::string>> done) override {
    pool_.Run(kOperator, std::move(done), FindByAge, kFindIdle, idle, limit);
  }
  void FindOldMatches(absl::Duration age, int limit, Done<std::vector<std::string>> done) override {
    pool_.Run(kOperator, std::move(done), FindByAge, kFindOld, age, limit);
  }
  void ListApps(Done<std::vector<v1::AppSummary>> done) override {
    pool_.Run(kOperator, std::move(done), SelectApps);
  }

 private:
  StatementPool& codes_;
  StatementPool& pool_;
};

}  // namespace

std::unique_ptr<MatchDirectory> MakeDirectory(StatementPool& codes, StatementPool& pool) {
  return std::make_unique<PostgresDirectory>(codes, pool);
}

absl::StatusOr<bool> DeleteRows(Connection& connection, const std::string& match_id) {
  bool existed = false;
  RETURN_IF_ERROR(connection.InTransaction([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const Rows erased, connection.Query(kErase, {match_id}));
    existed = erased.Int(0, 0) > 0;
    if (erased.IsNull(0, 1)) return absl::OkStatus();
    return DeleteGroupIfUnused(connection, std::string{erased.Text(0, 1)});
  }));
  // A move that was committing meanwhile has left a row that the first statement could not see.
  RETURN_IF_ERROR(connection.Query(kErase, {match_id}).status());
  return existed;
}

}  // namespace yearworm::game

#include "services/common/app_store.h"

#include "api/refusal.h"
#include "services/common/log.h"
#include "services/common/migrations.h"
#include "services/common/server_refusals.h"

namespace yearworm {

std::vector<absl::string_view> AppsMigrations();

namespace {

// In one statement, so that the version is that of the rows.
constexpr char kLoadApps[] = R"(
  SELECT version, has_had_keys, name, suspended OR delete_time IS NOT NULL, creates_per_minute,
    max_live_matches, max_decks, max_songs, max_megabytes, hash, is_public
  FROM apps.state LEFT JOIN (apps.apps LEFT JOIN apps.keys ON app = name) ON true)";

// At random, so that one app with many matches does not keep the others waiting.
constexpr char kFindDeletedApp[] = R"(
  SELECT name FROM apps.apps
  WHERE delete_time < now() - interval '2 seconds' AND (NOT $1 = ANY (cleared) OR cardinality(cleared) = 2)
  ORDER BY random() LIMIT 1)";

constexpr char kNoteCleared[] = R"(
  UPDATE apps.apps SET cleared = cleared || $2::text
  WHERE name = $1 AND delete_time IS NOT NULL AND NOT $2 = ANY (cleared))";

}  // namespace

absl::Status MigrateApps(Connection& connection, const std::vector<EnvironmentKey>& environment) {
  RETURN_IF_ERROR(Migrate(connection, "apps", AppsMigrations()));
  // Nothing is written at an ordinary start, which then does not depend on the standby.
  ArrayParameter names(kSqlText);
  for (const EnvironmentKey& key : environment) names.Add(key.name);
  ASSIGN_OR_RETURN(
      const Rows missing,
      connection.Query("SELECT unnest($1::text[]) COLLATE \"C\" EXCEPT SELECT name FROM apps.apps",
                       {names.Finish()}));
  if (missing.empty()) return absl::OkStatus();
  return connection
      .Query(
          "INSERT INTO apps.apps (name) SELECT unnest($1::text[]) ORDER BY 1 ON CONFLICT DO "
          "NOTHING",
          {names.Finish()})
      .status();
}

absl::Status RememberAppKeys(Connection& connection) {
  return connection
      .Query("UPDATE apps.state SET has_had_keys = true, version = DEFAULT WHERE NOT has_had_keys")
      .status();
}

absl::StatusOr<std::optional<StoredApps>> LoadChangedApps(Connection& connection,
                                                          std::string& version) {
  ASSIGN_OR_RETURN(const Rows state, connection.Query("SELECT version FROM apps.state"));
  if (!state.empty() && state.Text(0, 0) == version) return std::nullopt;
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(kLoadApps));
  // In the middle of a restore.
  if (rows.empty()) return DatabaseUnavailable();
  version = std::string(rows.Text(0, 0));
  StoredApps stored{.has_had_keys = rows.Bool(0, 1)};
  for (int row = 0; row < rows.size() && !rows.IsNull(row, 2); ++row) {
    const auto limit = [&](int column) {
      return rows.IsNull(row, column) ? std::nullopt : std::optional<int>(rows.Int(row, column));
    };
    const std::string name(rows.Text(row, 2));
    stored.apps[name] = {{limit(4), limit(5), limit(6), limit(7), limit(8)}, rows.Bool(row, 3)};
    if (!rows.IsNull(row, 9)) stored.keys[rows.Bytes(row, 9)] = {name, rows.Bool(row, 10)};
  }
  return stored;
}

absl::StatusOr<bool> ClearDeletedApp(
    Connection& connection, const std::string& schema,
    absl::FunctionRef<absl::StatusOr<bool>(Connection&, const std::string& app)> clear_some) {
  ASSIGN_OR_RETURN(const Rows found, connection.Query(kFindDeletedApp, {schema}));
  if (found.empty()) return false;
  const std::string app(found.Text(0, 0));
  ASSIGN_OR_RETURN(const bool has_more, clear_some(connection, app));
  if (has_more) return true;
  RETURN_IF_ERROR(connection.Query(kNoteCleared, {app, schema}).status());
  ASSIGN_OR_RETURN(
      const Rows gone,
      connection.Query(
          "DELETE FROM apps.apps WHERE name = $1 AND cardinality(cleared) = 2 RETURNING 1", {app}));
  if (!gone.empty()) LogInfo("app deleted", {{"app", app}});
  return true;
}

}  // namespace yearworm

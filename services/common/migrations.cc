#include "services/common/migrations.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "api/refusal.h"
#include "services/common/log.h"

namespace yearworm {
namespace {

// The lock comes first, since even CREATE ... IF NOT EXISTS fails when two run at once.
constexpr char kLock[] = R"(
  SET LOCAL statement_timeout = 0;
  SELECT pg_advisory_xact_lock(hashtext('yearworm migrations of $0'));
  DO $$$$ BEGIN IF to_regnamespace('$0') IS NULL THEN CREATE SCHEMA $0; END IF; END $$$$;
  SET LOCAL search_path = $0;
  CREATE TABLE IF NOT EXISTS migrations (
    number integer PRIMARY KEY,
    apply_time timestamptz NOT NULL DEFAULT now());)";

// The key fails it if another replica has migrated since we counted. While a migration waits for a
// table, as behind a backup, all moves wait behind the migration. So it soon gives up.
constexpr char kClaim[] = R"(
  INSERT INTO migrations SELECT generate_series($0, $1);
  SET LOCAL lock_timeout = '300ms';)";

constexpr absl::Duration kNoLimit = absl::InfiniteDuration();

}  // namespace

absl::Status Migrate(Connection& connection, const std::string& schema,
                     const std::vector<absl::string_view>& scripts) {
  const std::string lock = absl::Substitute(kLock, schema);
  const std::string count = absl::StrCat("SELECT count(*) FROM ", schema, ".migrations");
  absl::Status status = connection.RunScript(lock, kNoLimit);
  for (std::optional<size_t> tried; status.ok() || absl::IsAlreadyExists(status);) {
    ASSIGN_OR_RETURN(const Rows applied, connection.Query(count.c_str()));
    const size_t done = applied.Int(0, 0);
    if (done >= scripts.size()) return absl::OkStatus();
    if (std::exchange(tried, done) == done) break;
    std::string script = lock + absl::Substitute(kClaim, done + 1, scripts.size());
    for (size_t next = done; next < scripts.size(); ++next) {
      LogInfo("migrating", {{"schema", schema}, {"number", absl::StrCat(next + 1)}});
      absl::StrAppend(&script, scripts[next], "\n;");
    }
    status = connection.RunScript(script, kNoLimit);
  }
  return status;
}

}  // namespace yearworm

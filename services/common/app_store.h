// The schema `apps`, as far as both services use it. Any function can fail as Connection::Query
// does.
#ifndef YEARWORM_SERVICES_COMMON_APP_STORE_H_
#define YEARWORM_SERVICES_COMMON_APP_STORE_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "services/common/apps.h"
#include "services/common/database.h"

namespace yearworm {

// How often a replica looks for changes.
inline constexpr absl::Duration kAppsPollInterval = absl::Milliseconds(200);

// Brings the schema up to date, and enters the apps of `environment` that it lacks.
absl::Status MigrateApps(Connection& connection, const std::vector<EnvironmentKey>& environment);

// Sets StoredApps::has_had_keys for good.
absl::Status RememberAppKeys(Connection& connection);

// Nothing if they are still as at `version`, which is otherwise brought up to date.
absl::StatusOr<std::optional<StoredApps>> LoadChangedApps(Connection& connection,
                                                          std::string& version);

// Takes one step in deleting an app, and gives whether there was any to take. `clear_some` removes
// some of what the app has in `schema`, and gives whether it found anything. That begins once every
// replica refuses the app's keys.
absl::StatusOr<bool> ClearDeletedApp(
    Connection& connection, const std::string& schema,
    absl::FunctionRef<absl::StatusOr<bool>(Connection&, const std::string& app)> clear_some);

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_APP_STORE_H_

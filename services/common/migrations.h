// Brings a service's schema up to date.
#ifndef YEARWORM_SERVICES_COMMON_MIGRATIONS_H_
#define YEARWORM_SERVICES_COMMON_MIGRATIONS_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "services/common/database.h"

namespace yearworm {

// Creates `schema` and runs those of `scripts` that it has not had, in one transaction. The list
// only ever grows at its end. Replicas that start together take turns, and one that finds a newer
// schema leaves it alone.
absl::Status Migrate(Connection& connection, const std::string& schema,
                     const std::vector<absl::string_view>& scripts);

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_MIGRATIONS_H_

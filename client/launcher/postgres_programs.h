// Finds an installed PostgreSQL that suits a home.
#ifndef YEARWORM_CLIENT_LAUNCHER_POSTGRES_PROGRAMS_H_
#define YEARWORM_CLIENT_LAUNCHER_POSTGRES_PROGRAMS_H_

#include <filesystem>

#include "absl/status/statusor.h"

namespace yearworm::client {

// The folder that has `postgres` and `initdb`: on the PATH, or where Debian or Red Hat put them. It
// is the major version that made the database in `data`, or the newest if there is no database yet.
// The refusal says how to get that version.
absl::StatusOr<std::filesystem::path> FindPostgresPrograms(const std::filesystem::path& data);

// The folder that has `pg_dump` and `pg_restore` of that major version, or else of the newest,
// which must not be older. 0 asks for the newest.
absl::StatusOr<std::filesystem::path> FindPostgresTools(int server_version);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_LAUNCHER_POSTGRES_PROGRAMS_H_

// The files of a home that a backup carries. They ride in the table home.files, which exists only
// while a backup is taken, so that a backup is one archive that pg_restore reads too.
#ifndef YEARWORM_CLIENT_BACKUP_HOME_FILES_H_
#define YEARWORM_CLIENT_BACKUP_HOME_FILES_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/backup/database_link.h"

namespace yearworm::client {

inline constexpr char kDropHomeSchema[] = "DROP SCHEMA IF EXISTS home CASCADE";

// Makes the table, with the files of `home`.
absl::Status PutFilesInTable(const std::filesystem::path& home, const DatabaseLink& database);

// Writes the files in `dump`, which is pg_restore's text for the table. It overwrites none: where
// the home has another file of that name, it writes NAME.restored. Returns the paths of those.
absl::StatusOr<std::vector<std::string>> RestoreFiles(const std::string& dump,
                                                      const std::filesystem::path& home);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_BACKUP_HOME_FILES_H_

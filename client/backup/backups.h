// Takes a backup, which is one archive in pg_dump's custom format, and restores one.
#ifndef YEARWORM_CLIENT_BACKUP_BACKUPS_H_
#define YEARWORM_CLIENT_BACKUP_BACKUPS_H_

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace yearworm::client {

// What is backed up or restored.
struct Holdings {
  std::filesystem::path home;
  // Empty: the home's own database, and its files too.
  std::string database_url;
};

// People may play meanwhile. `file` appears whole or not at all, and replaces only a backup.
absl::Status TakeBackup(const Holdings& holdings, const std::filesystem::path& file);

// Changes nothing unless all of `file` can be read, and the database has nothing of Yearworm's.
// Returns the files that were put beside the home's own.
absl::StatusOr<std::vector<std::string>> RestoreBackup(const Holdings& holdings,
                                                       const std::filesystem::path& file);

struct LastBackup {
  std::string file;
  absl::Time time;
};

// The last one that was taken from this home.
std::optional<LastBackup> LastBackupOf(const std::filesystem::path& home);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_BACKUP_BACKUPS_H_

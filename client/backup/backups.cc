#include "client/backup/backups.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "api/refusal.h"
#include "client/backup/database_link.h"
#include "client/backup/home_files.h"
#include "client/launcher/local_servers.h"
#include "client/launcher/postgres_programs.h"

namespace yearworm::client {
namespace {

namespace fs = std::filesystem;

constexpr char kLastBackupFile[] = "last-backup";

bool BeginsLikeBackup(const fs::path& file) {
  constexpr absl::string_view kMagic = "PGDMP";
  std::string start(kMagic.size(), '\0');
  std::ifstream(file).read(start.data(), std::ssize(start));
  return start == kMagic;
}

// The home's own database runs for as long as `lease` is held.
absl::StatusOr<DatabaseLink> LinkTo(const Holdings& holdings, Lease& lease) {
  Variables variables = CurrentVariables();
  if (!holdings.database_url.empty()) return DatabaseLink::Open(holdings.database_url, variables);
  ASSIGN_OR_RETURN(Record notice, lease.Hold(/*start=*/true));
  // They are meant for some other database.
  for (const auto& [name, value] : variables) {
    if (absl::StartsWith(name, "PG")) unsetenv(name.c_str());
  }
  return DatabaseLink::Open(notice["url"], CurrentVariables());
}

absl::StatusOr<bool> IsEmpty(const DatabaseLink& database) {
  ASSIGN_OR_RETURN(
      const auto schemas,
      database.Run("SELECT FROM pg_namespace WHERE nspname IN ('apps', 'deck', 'game')"));
  return schemas.empty();
}

// What pg_restore makes of `file` with these arguments, without a database.
absl::StatusOr<std::string> ReadArchive(const fs::path& tools, const fs::path& file,
                                        std::vector<std::string> arguments) {
  ASSIGN_OR_RETURN(const File text, File::InMemory());
  arguments.insert(arguments.begin(), {tools / "pg_restore", "--file=" + text.path()});
  arguments.push_back(file);
  RETURN_IF_ERROR(RunTool(
      std::move(arguments),
      absl::StrCat(file.string(),
                   " is cut off, damaged or from a newer PostgreSQL, and nothing was changed."),
      CurrentVariables()));
  return ReadFile(text.path());
}

// Reads all of `file`, and returns the text of its table of a home's files.
absl::StatusOr<std::string> Verify(const fs::path& file) {
  if (access(file.c_str(), R_OK) != 0) return SystemError("read " + file.string());
  absl::Status foreign = BackupFailure(
      file.string() + " is not a backup of Yearworm. Name a file that `yearworm backup` made.");
  if (!BeginsLikeBackup(file)) return foreign;
  ASSIGN_OR_RETURN(const fs::path tools, FindPostgresTools(0));
  ASSIGN_OR_RETURN(const std::string contents, ReadArchive(tools, file, {"--list"}));
  if (!absl::StrContains(contents, "TABLE DATA game matches ")) return foreign;
  RETURN_IF_ERROR(ReadArchive(tools, file, {"--file=/dev/null"}).status());
  return ReadArchive(tools, file, {"--data-only", "--schema=home"});
}

}  // namespace

absl::Status TakeBackup(const Holdings& holdings, const fs::path& file) {
  const bool of_home = holdings.database_url.empty();
  if (of_home && !HasDatabase(holdings.home)) {
    return BackupFailure(
        absl::StrCat("There is no database in ", holdings.home.string(),
                     ". Run this as the user who runs the servers, or give --database-url."));
  }
  if (std::error_code error; fs::exists(file, error) && !BeginsLikeBackup(file)) {
    return BackupFailure(file.string() + " exists, and is not a backup. Choose another name.");
  }
  ASSIGN_OR_RETURN(const File folder, File::Open(file.parent_path(), O_RDONLY));
  // A home's backups share a table. The others share at most a draft.
  File turn;
  if (of_home) {
    ASSIGN_OR_RETURN(turn, RunFiles(holdings.home, "backup").Lock("gate", LOCK_EX));
  }
  folder.Lock(LOCK_EX);
  const fs::path draft = file.string() + ".draft";
  unlink(draft.c_str());
  ASSIGN_OR_RETURN(const File written, File::Open(draft, O_WRONLY | O_CREAT | O_EXCL));
  const absl::Cleanup remove_draft = [&] { unlink(draft.c_str()); };

  Lease lease(DatabaseFiles(holdings.home));
  ASSIGN_OR_RETURN(const DatabaseLink database, LinkTo(holdings, lease));
  ASSIGN_OR_RETURN(const bool empty, IsEmpty(database));
  if (empty)
    return BackupFailure("That database has nothing of Yearworm's. Check which one it is.");
  const absl::Time began = absl::Now();
  if (of_home) RETURN_IF_ERROR(PutFilesInTable(holdings.home, database));
  const absl::Status dumped =
      database.Use("pg_dump",
                   {"--format=custom", "--compress=1",
                    of_home ? "--schema=apps|deck|game|home" : "--schema=apps|deck|game",
                    "--file=" + draft.string()},
                   "The backup failed.");
  if (of_home) database.Run(kDropHomeSchema).IgnoreError();
  RETURN_IF_ERROR(dumped);
  if (fsync(written.descriptor()) != 0 || rename(draft.c_str(), file.c_str()) != 0 ||
      fsync(folder.descriptor()) != 0) {
    return SystemError("write " + file.string());
  }
  // Only `status` reads it, and a home may be read-only.
  WriteRecord(holdings.home / kLastBackupFile,
              {{"file", file}, {"time", absl::StrCat(absl::ToUnixSeconds(began))}},
              Durability::kOnDisk)
      .IgnoreError();
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> RestoreBackup(const Holdings& holdings,
                                                       const fs::path& file) {
  const bool into_home = holdings.database_url.empty();
  ASSIGN_OR_RETURN(const std::string files, Verify(file));
  Lease lease(DatabaseFiles(holdings.home));
  ASSIGN_OR_RETURN(const DatabaseLink database, LinkTo(holdings, lease));
  ASSIGN_OR_RETURN(const bool empty, IsEmpty(database));
  if (!empty) {
    return Refusal(
        absl::StatusCode::kFailedPrecondition, "NOT_EMPTY",
        into_home ? absl::StrCat(holdings.home.string(),
                                 " has a database already, and a restore never overwrites data. "
                                 "Stop every yearworm and move that folder away, or set "
                                 "YEARWORM_HOME to a new one.")
                  : "That database has been used, and a restore never overwrites data. Create a "
                    "new one, and start no service on it yet.");
  }
  // The files come first, since a restore that is cut short can then be run again.
  ASSIGN_OR_RETURN(std::vector<std::string> set_aside, RestoreFiles(files, holdings.home));
  RETURN_IF_ERROR(database.Use("pg_restore",
                               {"--single-transaction", "--exclude-schema=home", file},
                               "The restore failed, and the database is still empty."));
  // The archive has no statistics, and without them PostgreSQL plans badly.
  database.Run("ANALYZE").IgnoreError();
  return set_aside;
}

std::optional<LastBackup> LastBackupOf(const fs::path& home) {
  Record record = ReadRecord(home / kLastBackupFile);
  int64_t seconds = 0;
  if (!absl::SimpleAtoi(record["time"], &seconds)) return std::nullopt;
  return LastBackup{record["file"], absl::FromUnixSeconds(seconds)};
}

}  // namespace yearworm::client

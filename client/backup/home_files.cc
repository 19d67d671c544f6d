#include "client/backup/home_files.h"

#include <sys/stat.h>
#include <utime.h>

#include <regex>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "api/refusal.h"

namespace yearworm::client {
namespace {

namespace fs = std::filesystem;

// All else in a home is the database itself, or belongs to one run.
bool IsCarried(const std::string& name) {
  static const std::regex kNames(R"(secrets|groups|last-match|matches/[\w-]{1,64}/\w[\w.-]{0,63})");
  return std::regex_match(name, kNames);
}

}  // namespace

absl::Status PutFilesInTable(const fs::path& home, const DatabaseLink& database) {
  RETURN_IF_ERROR(
      database
          .Run(absl::StrCat("BEGIN; ", kDropHomeSchema,
                            "; CREATE SCHEMA home; "
                            "CREATE TABLE home.files (name text, changed bigint, base64 text)"))
          .status());
  std::error_code error;
  std::vector<fs::path> paths(fs::directory_iterator(home, error), {});
  paths.insert(paths.end(), fs::recursive_directory_iterator(home / "matches", error), {});
  for (const fs::path& path : paths) {
    const std::string name = path.lexically_relative(home);
    struct stat facts = {};
    if (!IsCarried(name) || stat(path.c_str(), &facts) != 0) continue;
    if (access(path.c_str(), R_OK) != 0) return SystemError("read " + path.string());
    // The saved matches are listed by the times of their files.
    RETURN_IF_ERROR(
        database
            .Run("INSERT INTO home.files VALUES ($1, $2, $3)",
                 {name, absl::StrCat(facts.st_mtime), absl::Base64Escape(ReadFile(path))})
            .status());
  }
  return database.Run("COMMIT").status();
}

absl::StatusOr<std::vector<std::string>> RestoreFiles(const std::string& dump,
                                                      const fs::path& home) {
  std::vector<std::string> set_aside;
  for (const absl::string_view line : absl::StrSplit(dump, '\n')) {
    const std::vector<std::string> row = absl::StrSplit(line, '\t');
    time_t changed = 0;
    std::string contents;
    if (row.size() != 3 || !IsCarried(row[0]) || !absl::SimpleAtoi(row[1], &changed) ||
        !absl::Base64Unescape(row[2], &contents)) {
      continue;
    }
    fs::path path = home / row[0];
    while (access(path.c_str(), F_OK) == 0 && ReadFile(path) != contents) path += ".restored";
    if (path != home / row[0]) set_aside.push_back(path);
    RETURN_IF_ERROR(ReplaceFile(path, contents, Durability::kOnDisk));
    const utimbuf times = {changed, changed};
    utime(path.c_str(), &times);
  }
  return set_aside;
}

}  // namespace yearworm::client

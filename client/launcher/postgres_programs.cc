#include "client/launcher/postgres_programs.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/strings/substitute.h"
#include "api/refusal.h"
#include "client/launcher/process.h"

namespace yearworm::client {
namespace {

namespace fs = std::filesystem;

constexpr int kNewestVersion = 40;
constexpr int kOldestVersion = 13;

constexpr char kOtherVersion[] =
    "The database in $0 was made by PostgreSQL $1, and only that version opens it. It has not been "
    "touched. Install that version (the package postgresql-$1, or postgresql=$1 from conda-forge "
    "with its bin folder on the PATH) and try again. To carry the matches and decks over to "
    "another version, see \"A newer PostgreSQL\" in the manual's cli.md. To start afresh instead, "
    "move that folder away.";

std::vector<fs::path> Places() {
  Variables variables = CurrentVariables();
  const std::vector<std::string> path = absl::StrSplit(variables["PATH"], ':', absl::SkipEmpty());
  std::vector<fs::path> places(path.begin(), path.end());
  for (int version = kNewestVersion; version >= kOldestVersion; --version) {
    places.emplace_back(absl::StrCat("/usr/lib/postgresql/", version, "/bin"));
    places.emplace_back(absl::StrCat("/usr/pgsql-", version, "/bin"));
  }
  return places;
}

// 0 if there is no such program.
int MajorVersionOf(const fs::path& program) {
  absl::StatusOr<Process> process =
      Process::Start({.command = {program, "--version"}, .pipe_output = true});
  if (!process.ok()) return 0;
  const std::string line = process->ReadLine(absl::Seconds(10));
  process->AwaitEndOrKill(absl::Seconds(1));
  int version = 0;
  const absl::string_view number =
      absl::StripPrefix(line, program.filename().string() + " (PostgreSQL) ");
  std::from_chars(number.data(), number.data() + number.size(), version);
  return version;
}

// The places that have both programs, by version.
std::map<int, fs::path> Installed(const std::string& program, const std::string& other) {
  std::map<int, fs::path> installed;
  for (const fs::path& place : Places()) {
    if (access((place / other).c_str(), X_OK) != 0) continue;
    if (const int version = MajorVersionOf(place / program)) installed.try_emplace(version, place);
  }
  return installed;
}

}  // namespace

absl::StatusOr<fs::path> FindPostgresPrograms(const fs::path& data) {
  int needed = 0;
  const bool exists = absl::SimpleAtoi(ReadFile(data / "PG_VERSION"), &needed);
  std::map<int, fs::path> installed = Installed("postgres", "initdb");
  if (!exists && !installed.empty()) needed = std::max(installed.rbegin()->first, kOldestVersion);
  if (installed.contains(needed)) return installed[needed];
  return Refusal(absl::StatusCode::kFailedPrecondition, "LOCAL_FAILURE",
                 exists ? absl::Substitute(kOtherVersion, data.parent_path().string(), needed)
                        : "PostgreSQL is not installed: run scripts/build, or put its postgres and "
                          "initdb on the PATH.");
}

absl::StatusOr<fs::path> FindPostgresTools(int server_version) {
  std::map<int, fs::path> installed = Installed("pg_dump", "pg_restore");
  if (installed.lower_bound(server_version) == installed.end()) {
    return Refusal(absl::StatusCode::kFailedPrecondition, "LOCAL_FAILURE",
                   absl::StrCat("This needs pg_dump and pg_restore of PostgreSQL ",
                                std::max(server_version, kOldestVersion),
                                " or later. Install the package postgresql-client, or put them on "
                                "the PATH."));
  }
  return installed.contains(server_version) ? installed[server_version]
                                            : installed.rbegin()->second;
}

}  // namespace yearworm::client

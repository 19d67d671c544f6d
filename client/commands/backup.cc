// `backup` and `restore`.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/refusal.h"
#include "client/backup/backups.h"
#include "client/commands/commands.h"
#include "client/commands/serve.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

absl::StatusOr<Holdings> HoldingsFrom(const Arguments& arguments, const Environment& environment) {
  Holdings holdings = {environment.home(), arguments.Text("--database-url")};
  if (!holdings.database_url.empty()) return holdings;
  if (!environment.server().empty()) {
    return UsageError(absl::StrCat("The server is at ", environment.server(),
                                   ", so name its database, with YEARWORM_DATABASE_URL."));
  }
  LocalServers local(environment.home());
  RETURN_IF_ERROR(local.Find("game", /*start=*/false).status());
  holdings.database_url = local.OtherDatabase();
  return holdings;
}

std::filesystem::path FileFrom(const Arguments& arguments) {
  std::error_code error;
  return std::filesystem::absolute(arguments.Text("FILE"), error);
}

absl::Status RunBackup(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const Holdings holdings, HoldingsFrom(arguments, environment));
  const std::string file = FileFrom(arguments);
  RETURN_IF_ERROR(TakeBackup(holdings, file));
  std::error_code error;
  const uintmax_t bytes = std::filesystem::file_size(file, error);
  const Output& output = environment.output();
  output.Line(output.json()
                  ? absl::StrCat(R"({"file":)", JsonString(file), R"(,"bytes":)", bytes, "}")
                  : absl::StrCat("The backup is in ", SafeText(file),
                                 ". It has secrets and answers, so keep it from the players."));
  return absl::OkStatus();
}

absl::Status RunRestore(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const Holdings holdings, HoldingsFrom(arguments, environment));
  ASSIGN_OR_RETURN(std::vector<std::string> set_aside,
                   RestoreBackup(holdings, FileFrom(arguments)));
  const Output& output = environment.output();
  for (std::string& path : set_aside) {
    output.Note(
        absl::StrCat("The home's own file was kept. The backup's is ", SafeText(path), "."));
    path = JsonString(path);
  }
  output.Line(output.json() ? absl::StrCat(R"({"set_aside":[)", absl::StrJoin(set_aside, ","), "]}")
                            : "The backup is restored.");
  return absl::OkStatus();
}

std::vector<Parameter> BackupParameters() {
  Parameter database = DatabaseUrlParameter();
  database.help = "A deployment's PostgreSQL. Default: the home's";
  return {{.name = "FILE", .help = "The backup", .type = Type::kPath, .required = true}, database};
}

}  // namespace

Command BackupCommand() {
  return {
      .name = "backup",
      .summary = "Save all matches, decks, clips and keys in one file.",
      .details = "People may play meanwhile. A home's backup has its groups and saved tokens too.",
      .example = "yearworm backup yearworm.backup",
      .parameters = BackupParameters(),
      .run = RunBackup};
}

Command RestoreCommand() {
  return {.name = "restore",
          .summary = "Restore a backup into a home or a database that is empty.",
          .example = "YEARWORM_HOME=~/restored yearworm restore yearworm.backup",
          .parameters = BackupParameters(),
          .run = RunRestore};
}

}  // namespace yearworm::client

#include "client/backup/database_link.h"

#include <libpq-fe.h>

#include <csignal>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "api/refusal.h"
#include "client/launcher/postgres_programs.h"

namespace yearworm::client {

absl::Status BackupFailure(const std::string& sentence) {
  return Refusal(absl::StatusCode::kFailedPrecondition, "LOCAL_FAILURE",
                 absl::StripAsciiWhitespace(sentence));
}

absl::Status RunTool(std::vector<std::string> command, const std::string& failure,
                     Variables variables) {
  ASSIGN_OR_RETURN(const File log, File::InMemory());
  ASSIGN_OR_RETURN(Process tool, Process::Start({.command = std::move(command),
                                                 .variables = std::move(variables),
                                                 .log = log.path(),
                                                 .orphan_signal = SIGKILL}));
  tool.AwaitEnd(absl::InfiniteDuration());
  if (tool.Succeeded()) return absl::OkStatus();
  const std::string said = ReadFile(log.path());
  return BackupFailure(absl::StrCat(failure, " ", said.empty() ? tool.DescribeEnd() : said));
}

absl::StatusOr<DatabaseLink> DatabaseLink::Open(const std::string& url, Variables variables) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  // libpq's own message would quote the password.
  if (!options) return BackupFailure("The database's URL is not like postgresql://USER@HOST/NAME.");
  DatabaseLink link;
  link.variables_ = std::move(variables);
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val == nullptr) continue;
    if (absl::string_view(option->keyword) == "password") {
      link.variables_["PGPASSWORD"] = option->val;
    } else {
      absl::StrAppend(&link.without_password_, option->keyword, "='",
                      absl::StrReplaceAll(option->val, {{"\\", "\\\\"}, {"'", "\\'"}}), "' ");
    }
  }
  link.connection_.reset(PQconnectdb(url.c_str()), PQfinish);
  if (PQstatus(link.connection_.get()) != CONNECTION_OK) {
    return BackupFailure(
        absl::StrCat("Cannot reach the database: ", PQerrorMessage(link.connection_.get())));
  }
  RETURN_IF_ERROR(
      link.Run("SET client_min_messages = warning; SET statement_timeout = 0").status());
  return link;
}

absl::StatusOr<std::vector<DatabaseLink::Row>> DatabaseLink::Run(const std::string& statement,
                                                                 const Row& parameters) const {
  std::vector<const char*> values;
  values.reserve(parameters.size());
  for (const std::string& parameter : parameters) values.push_back(parameter.c_str());
  PGconn* connection = connection_.get();
  const std::unique_ptr<PGresult, decltype(&PQclear)> result(
      values.empty() ? PQexec(connection, statement.c_str())
                     : PQexecParams(connection, statement.c_str(), static_cast<int>(values.size()),
                                    nullptr, values.data(), nullptr, nullptr, 0),
      PQclear);
  const ExecStatusType status = PQresultStatus(result.get());
  if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
    return BackupFailure(absl::StrCat("The database says: ", PQerrorMessage(connection)));
  }
  std::vector<Row> rows(PQntuples(result.get()));
  for (int row = 0; row < std::ssize(rows); ++row) {
    for (int column = 0; column < PQnfields(result.get()); ++column) {
      rows[row].emplace_back(PQgetvalue(result.get(), row, column));
    }
  }
  return rows;
}

absl::Status DatabaseLink::Use(const std::string& tool, std::vector<std::string> arguments,
                               const std::string& failure) const {
  ASSIGN_OR_RETURN(const std::filesystem::path tools,
                   FindPostgresTools(PQserverVersion(connection_.get()) / 10'000));
  arguments.insert(arguments.begin(), {tools / tool, "--no-owner", "--no-privileges",
                                       "--no-password", "--dbname=" + without_password_});
  return RunTool(std::move(arguments), failure, variables_);
}

}  // namespace yearworm::client

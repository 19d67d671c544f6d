// A way to a database, for a few statements and for PostgreSQL's own tools.
#ifndef YEARWORM_CLIENT_BACKUP_DATABASE_LINK_H_
#define YEARWORM_CLIENT_BACKUP_DATABASE_LINK_H_

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/launcher/process.h"

struct pg_conn;

namespace yearworm::client {

// A failure with the reason LOCAL_FAILURE.
absl::Status BackupFailure(const std::string& sentence);

// Runs pg_dump or pg_restore to its end. A failure is `failure` and then what the tool said.
absl::Status RunTool(std::vector<std::string> command, const std::string& failure,
                     Variables variables = {});

// Not thread-safe.
class DatabaseLink {
 public:
  using Row = std::vector<std::string>;

  // `variables` are all the environment that the tools get.
  static absl::StatusOr<DatabaseLink> Open(const std::string& url, Variables variables);

  // `parameters` are $1, $2 and so on, and need `statement` to be a single one.
  absl::StatusOr<std::vector<Row>> Run(const std::string& statement,
                                       const Row& parameters = {}) const;

  // Runs a tool that suits the server on this database. The password is in no command line.
  absl::Status Use(const std::string& tool, std::vector<std::string> arguments,
                   const std::string& failure) const;

 private:
  std::shared_ptr<pg_conn> connection_;
  std::string without_password_;
  Variables variables_;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_BACKUP_DATABASE_LINK_H_

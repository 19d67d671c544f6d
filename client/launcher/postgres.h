// The private PostgreSQL server in a user's home.
#ifndef YEARWORM_CLIENT_LAUNCHER_POSTGRES_H_
#define YEARWORM_CLIENT_LAUNCHER_POSTGRES_H_

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/launcher/process.h"

namespace yearworm::client {

// Listens on loopback only, and asks for a password that only this user can read. For one thread of
// a process that has called DeferStopSignals. The server stops with this object or that thread.
class Postgres {
 public:
  Postgres(const std::filesystem::path& home, std::filesystem::path log);
  ~Postgres();

  // Creates the database on first use, and returns once it takes connections.
  absl::Status Start();

  // Starts it again, on the same port, if it has died.
  void Tend();

  // Holds the password.
  std::string url() const;

 private:
  absl::Status ChooseAccount();
  absl::Status Create();
  absl::Status Run();
  // Starts one of PostgreSQL's programs once no process of an earlier one is left.
  absl::StatusOr<Process> Launch(std::vector<std::string> command, int orphan_signal) const;
  // The path by which PostgreSQL's programs reach `name` in the folder.
  std::string Inside(const std::string& name) const;
  absl::Status Failure(const std::string& what) const;

  const std::filesystem::path folder_;
  const std::filesystem::path log_;
  std::filesystem::path programs_;
  std::optional<Account> account_;
  int port_ = 0;
  Process server_;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_LAUNCHER_POSTGRES_H_

// The servers of a user's home: those that `serve` runs, or else a set started on demand. Both use
// the home's one database, so a match goes on from either to the other.
#ifndef YEARWORM_CLIENT_LAUNCHER_LOCAL_SERVERS_H_
#define YEARWORM_CLIENT_LAUNCHER_LOCAL_SERVERS_H_

#include <filesystem>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/launcher/lease.h"
#include "client/launcher/services.h"

namespace yearworm::client {

// Finds them for a command. Thread-safe. Servers that were started on demand run at least as long
// as this object.
class LocalServers {
 public:
  explicit LocalServers(const std::filesystem::path& home);

  // The addresses of the "game" or the "deck" service. If no servers run, it starts them where
  // `start` says so, and otherwise returns none.
  absl::StatusOr<std::vector<std::string>> Find(const std::string& kind, bool start);

  // The token to send to the servers last found, given the one that the user has set, if any.
  std::string AdminToken(const std::string& chosen) const;

  // The URL of the database that the servers last found use, unless that is the home's own.
  std::string OtherDatabase() const;

  // Whether the servers last found were started on demand.
  bool FoundOnDemand() const;

 private:
  const RunFiles serve_;
  mutable std::mutex mutex_;
  Lease on_demand_;
  Record found_;
};

bool IsLoopback(absl::string_view host);

// The files by which commands share the home's own database. Its notice has the "url".
RunFiles DatabaseFiles(const std::filesystem::path& home);

// Without one, the first start takes some seconds.
bool HasDatabase(const std::filesystem::path& home);

// The secret of that name, which is made when it is first asked for.
absl::StatusOr<std::string> SecretOfHome(const std::filesystem::path& home,
                                         const std::string& name);

// Who can call the services. Their default limits, and whether previews play, follow from it.
enum class Reach { kThisComputer, kHomeNetwork, kAnyone };

struct ServeOptions {
  // Its variables count where the environment does not set them.
  ServicesOptions services;
  Reach reach = Reach::kAnyone;
  // The name under which a proxy on this computer serves them with HTTPS. Empty: there is none.
  std::string domain;
  // Empty: the home's own database.
  std::string database_url;
};

struct ServeReport {
  std::vector<Endpoint> games;
  Endpoint deck;
  // Where this computer reaches the deck service without TLS.
  std::string inner_deck_address;
  std::string database_url;
  std::string admin_token;
};

// Runs the services until a stop signal comes. They get this process's environment, and so any
// setting that is made there. Call it before any thread starts.
absl::Status Serve(const std::filesystem::path& home, ServeOptions options,
                   const std::function<void(const ServeReport&)>& on_ready,
                   const std::function<void(const std::string&)>& on_news);

// The whole of a keeper process: see lease.h.
void RunKeeper(const std::string& name, const std::filesystem::path& home);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_LAUNCHER_LOCAL_SERVERS_H_

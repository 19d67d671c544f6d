// What every command works with: its output, its servers and its credentials.
#ifndef YEARWORM_CLIENT_CLI_ENVIRONMENT_H_
#define YEARWORM_CLIENT_CLI_ENVIRONMENT_H_

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "api/channel.h"
#include "client/cli/command.h"
#include "client/cli/output.h"
#include "client/cli/saved_matches.h"
#include "client/rpc/replicas.h"

namespace yearworm::client {

class GameClient;
class LocalServers;

// What to do when no server is named and the local one is not running.
enum class IfStopped {
  kFail,   // With exit status 3.
  kStart,  // It then runs at least until the Environment is destroyed, or the process dies.
};

// Not thread-safe; what it returns is.
class Environment {
 public:
  // The flags that every command takes: --json, --server, --deck-server, --token, --tls, --tls-ca.
  static std::vector<Parameter> Parameters();

  explicit Environment(const Arguments& arguments);
  // Waits for the local servers to stop, if this was their last user.
  ~Environment();

  const Output& output() const { return output_; }
  const std::filesystem::path& home() const { return home_; }
  SavedMatches saved() const { return SavedMatches(home_, server_); }
  TlsOptions tls() const { return TlsFor(server_); }
  TlsOptions deck_tls() const { return TlsFor(deck_server_); }

  // --server as it was given. Empty for the local one.
  const std::string& server() const { return server_; }
  void set_server(std::string server) { server_ = std::move(server); }
  // --token. Empty if it was not given.
  const std::string& token() const { return token_; }
  // YEARWORM_APP_KEY, secret or public. Empty if it is not set.
  const std::string& app_key() const { return app_key_; }
  // Whether YEARWORM_ADMIN_TOKEN is set. The local servers' own token does not count.
  bool has_admin_token() const { return !admin_token_.empty(); }
  // Whether the commands that either an app or the operator could run are the app's.
  bool acts_as_app() const { return !app_key_.empty() && !has_admin_token(); }

  // A client without a token, on connections of its own.
  absl::StatusOr<GameClient> Game(IfStopped if_stopped);
  absl::StatusOr<std::vector<std::string>> GameAddresses(IfStopped if_stopped);
  // The HTTP port of each of those. For a server that is not a local one it is the same address,
  // which is right for a proxy.
  absl::StatusOr<std::vector<std::string>> GameHttpAddresses();

  // If --server names a server that is not the local one, --deck-server is needed too.
  absl::StatusOr<std::shared_ptr<Replicas>> Deck(IfStopped if_stopped);

  // YEARWORM_ADMIN_TOKEN. Failing that, the local servers' token if Game or Deck has connected to
  // them, and otherwise nothing. Servers that were started on demand know only their own.
  std::string AdminToken() const;
  // The app key if acts_as_app(), and otherwise AdminToken().
  std::string OwnerToken() const { return acts_as_app() ? app_key_ : AdminToken(); }

  // Says that the home's database is about to be made, if it is, since that takes a while.
  void AnnounceFirstStart() const;

  // `outcome`, with advice added if it may come of an app key that the servers cannot know.
  absl::Status WithKeyAdvice(const absl::Status& outcome) const;

 private:
  // The local servers always have ports without TLS.
  TlsOptions TlsFor(const std::string& named) const { return named.empty() ? TlsOptions() : tls_; }
  // `kind` is "game" or "deck", and `named` its flag's value.
  absl::StatusOr<std::vector<std::string>> Locate(const std::string& kind, const std::string& named,
                                                  IfStopped if_stopped);
  absl::StatusOr<std::shared_ptr<Replicas>> Connect(const std::string& kind,
                                                    const std::string& named, IfStopped if_stopped);

  Output output_;
  std::filesystem::path home_;
  TlsOptions tls_;
  std::string server_;
  std::string deck_server_;
  std::string token_;
  std::string app_key_;
  std::string admin_token_;
  std::shared_ptr<LocalServers> local_;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_CLI_ENVIRONMENT_H_

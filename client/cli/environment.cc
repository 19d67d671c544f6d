#include "client/cli/environment.h"

#include <pwd.h>
#include <unistd.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "api/refusal.h"
#include "client/launcher/local_servers.h"
#include "client/rpc/game_client.h"

namespace yearworm::client {
namespace {

namespace fs = std::filesystem;

std::string Variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

// From the variable, or from the file that NAME_FILE names, as for the services.
std::string Secret(const std::string& name) {
  std::string secret = Variable(name);
  if (secret.empty()) secret = ReadFile(Variable(name + "_FILE"));
  absl::StripAsciiWhitespace(&secret);
  return secret;
}

fs::path FindHome() {
  std::error_code error;
  if (const fs::path chosen = Variable("YEARWORM_HOME"); !chosen.empty()) {
    return fs::absolute(chosen, error);
  }
  // The XDG specification says to ignore a relative path.
  if (const fs::path data = Variable("XDG_DATA_HOME"); data.is_absolute()) return data / "yearworm";
  fs::path user_home = Variable("HOME");
  if (const passwd* account = user_home.empty() ? getpwuid(geteuid()) : nullptr) {
    user_home = account->pw_dir;
  }
  return fs::absolute(user_home / ".local/share/yearworm", error);
}

}  // namespace

std::vector<Parameter> Environment::Parameters() {
  return {
      {.name = "--json", .help = "Print one JSON object a line", .type = Type::kSwitch},
      {.name = "--server",
       .help = "The game service; several, with commas, to fail over. Default: the local one",
       .value_name = "HOST:PORT",
       .variable = "YEARWORM_SERVER"},
      {.name = "--deck-server",
       .help = "The deck service, likewise",
       .value_name = "HOST:PORT",
       .variable = "YEARWORM_DECK_SERVER"},
      {.name = "--token",
       .help = "A match's access token. Default: the one saved at create or join",
       .value_name = "TOKEN",
       .variable = "YEARWORM_TOKEN"},
      {.name = "--tls",
       .help = "Connect with TLS, trusting the system's authorities",
       .type = Type::kSwitch,
       .variable = "YEARWORM_TLS"},
      {.name = "--tls-ca",
       .help = "Connect with TLS, trusting the authorities in this PEM file",
       .type = Type::kPath,
       .variable = "YEARWORM_TLS_CA"},
  };
}

Environment::Environment(const Arguments& arguments)
    : output_(arguments.Has("--json")),
      home_(FindHome()),
      tls_{.enabled = arguments.Has("--tls"), .ca_file = arguments.Text("--tls-ca")},
      server_(arguments.Text("--server")),
      deck_server_(arguments.Text("--deck-server")),
      token_(absl::StripAsciiWhitespace(arguments.Text("--token"))),
      app_key_(Secret("YEARWORM_APP_KEY")),
      admin_token_(Secret("YEARWORM_ADMIN_TOKEN")),
      local_(std::make_shared<LocalServers>(home_)) {}

Environment::~Environment() = default;

absl::StatusOr<GameClient> Environment::Game(IfStopped if_stopped) {
  ASSIGN_OR_RETURN(std::shared_ptr<Replicas> connection, Connect("game", server_, if_stopped));
  return GameClient(std::move(connection));
}

absl::StatusOr<std::vector<std::string>> Environment::GameAddresses(IfStopped if_stopped) {
  return Locate("game", server_, if_stopped);
}

absl::StatusOr<std::vector<std::string>> Environment::GameHttpAddresses() {
  ASSIGN_OR_RETURN(std::vector<std::string> addresses, GameAddresses(IfStopped::kFail));
  ASSIGN_OR_RETURN(const auto local, local_->Find("game", /*start=*/false));
  ASSIGN_OR_RETURN(const auto local_http, local_->Find("game_http", /*start=*/false));
  for (std::string& address : addresses) {
    const size_t index = std::ranges::find(local, DialAddress(address)) - local.begin();
    if (index < local_http.size()) address = local_http[index];
  }
  return addresses;
}

absl::StatusOr<std::shared_ptr<Replicas>> Environment::Deck(IfStopped if_stopped) {
  if (deck_server_.empty() && !server_.empty()) {
    // A deck changed here would never reach a game service elsewhere.
    ASSIGN_OR_RETURN(const auto local, local_->Find("game", /*start=*/false));
    ASSIGN_OR_RETURN(const auto named, GameAddresses(if_stopped));
    if (std::find(local.begin(), local.end(), DialAddress(named.front())) == local.end()) {
      return UsageError(absl::StrCat("The game service is at ", server_,
                                     ", so name its deck service too, with --deck-server."));
    }
  }
  return Connect("deck", deck_server_, if_stopped);
}

std::string Environment::AdminToken() const { return local_->AdminToken(admin_token_); }

void Environment::AnnounceFirstStart() const {
  if (output_.json() || HasDatabase(home_)) return;
  output_.Note("Setting up the database. This takes a few seconds, and only the first time.");
}

absl::Status Environment::WithKeyAdvice(const absl::Status& outcome) const {
  if (!absl::IsUnauthenticated(outcome) || !acts_as_app() || !local_->FoundOnDemand())
    return outcome;
  return Reworded(
      outcome,
      absl::StrCat(
          outcome.message(),
          " Servers that start on demand know only the keys of `yearworm app create`: unset "
          "YEARWORM_APP_KEY, or run `yearworm serve` with YEARWORM_APP_KEYS."));
}

absl::StatusOr<std::vector<std::string>> Environment::Locate(const std::string& kind,
                                                             const std::string& named,
                                                             IfStopped if_stopped) {
  std::vector<std::string> addresses;
  if (named.empty()) {
    if (if_stopped == IfStopped::kStart &&
        local_->Find(kind, /*start=*/false).value_or(addresses).empty())
      AnnounceFirstStart();
    ASSIGN_OR_RETURN(addresses, local_->Find(kind, if_stopped == IfStopped::kStart));
    if (!addresses.empty()) return addresses;
    return Refusal(absl::StatusCode::kUnavailable, kUnreachable,
                   "The local server is not running: start it with `yearworm serve`, or name "
                   "another with --server.");
  }
  addresses = absl::StrSplit(named, absl::ByAnyChar(", \t\r\n"), absl::SkipEmpty());
  if (addresses.empty()) return UsageError(absl::StrCat("\"", named, "\" is not HOST:PORT."));
  return addresses;
}

absl::StatusOr<std::shared_ptr<Replicas>> Environment::Connect(const std::string& kind,
                                                               const std::string& named,
                                                               IfStopped if_stopped) {
  ASSIGN_OR_RETURN(std::vector<std::string> addresses, Locate(kind, named, if_stopped));
  Replicas::Relocate relocate;
  if (named.empty()) {
    relocate = [local = std::weak_ptr(local_), kind, if_stopped] {
      std::vector<std::string> none;
      const std::shared_ptr<LocalServers> servers = local.lock();
      return servers ? servers->Find(kind, if_stopped == IfStopped::kStart).value_or(none) : none;
    };
  }
  return Replicas::Open(kind + " service", std::move(addresses), TlsFor(named),
                        std::move(relocate));
}

}  // namespace yearworm::client

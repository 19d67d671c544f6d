#include "client/launcher/local_servers.h"

#include <sys/file.h>

#include <cstdio>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "api/refusal.h"
#include "client/launcher/postgres.h"

namespace yearworm::client {
namespace {

namespace fs = std::filesystem;

// The things that are shared.
constexpr char kDatabase[] = "database";
constexpr char kOnDemand[] = "services";
constexpr char kServe[] = "serve";

constexpr char kOtherDatabase[] = "other_database";

constexpr char kAdminToken[] = "YEARWORM_ADMIN_TOKEN";
constexpr char kServiceToken[] = "YEARWORM_SERVICE_TOKEN";
constexpr char kDatabaseUrl[] = "YEARWORM_DATABASE_URL";

void EraseWithPrefixes(Variables& variables, std::initializer_list<const char*> prefixes) {
  for (const char* prefix : prefixes) {
    std::erase_if(variables,
                  [&](const auto& entry) { return absl::StartsWith(entry.first, prefix); });
  }
}

// For services that only this computer can reach. Every caller has the same address, also in a load
// run.
void LiftAddressLimits(Variables& variables) {
  variables.try_emplace("YEARWORM_CREATES_PER_MINUTE", "0");
  variables.try_emplace("YEARWORM_ADDRESS_MEGABYTES_PER_DAY", "0");
}

// For services that only a household and its guests can reach.
void AddPrivateDefaults(Variables& variables) {
  variables.try_emplace("YEARWORM_DEEZER_PREVIEWS", "true");
  variables.try_emplace("YEARWORM_SAVE_CORRECTIONS", "true");
}

// A match that is saved in a home waits for its players however long they take, and keeps its
// songs.
void AddHomeDefaults(Variables& variables) {
  const std::string ten_years = absl::StrCat(10 * 365 * 24 * 3600);
  variables.try_emplace("YEARWORM_IDLE_MATCH_SECONDS", "0");
  variables.try_emplace("YEARWORM_REVISION_KEEP_SECONDS", ten_years);
  variables.try_emplace("YEARWORM_CLIP_ADDRESS_SECONDS", ten_years);
}

void AddProxyDefaults(const std::string& domain, Variables& variables) {
  variables.try_emplace("YEARWORM_ADDRESS_HEADER", "x-forwarded-for");
  variables.try_emplace("YEARWORM_CLIP_URL", "https://" + domain);
  variables.try_emplace("YEARWORM_WEB_URL", "https://" + domain);
  variables.try_emplace("YEARWORM_ALLOWED_ORIGINS", "*");
}

// Adds the tokens that are not set, from those made once for this home.
absl::Status AddTokens(const fs::path& home, Variables& variables) {
  for (const std::string name : {kAdminToken, kServiceToken}) {
    if (variables.contains(name) || variables.contains(name + "_FILE")) continue;
    ASSIGN_OR_RETURN(variables[name], SecretOfHome(home, name));
  }
  return absl::OkStatus();
}

// The deck service's port for phones, which serves only clips. It is open to the network even if
// the other ports are not. Its number follows from the home's path, so that the QR codes of a match
// still work when the match is resumed by a later run.
std::string ClipAddress(const fs::path& home, const std::string& host) {
  // Below the ports that Linux gives to outgoing connections.
  constexpr int kFirstPort = 20'000;
  constexpr int kPorts = 10'000;
  constexpr int kTries = 100;
  const std::string listen = IsLoopback(host) ? "0.0.0.0" : host;
  int port = kFirstPort + static_cast<int>(fs::hash_value(fs::absolute(home)) % kPorts);
  for (int tries = 1; tries < kTries && !ProbePort(listen, port).ok(); ++tries) ++port;
  return AddressOf(listen, port);
}

// The services with their database. For one thread of a process that has called DeferStopSignals.
class Stack {
 public:
  explicit Stack(const fs::path& home) : home_(home), database_(DatabaseFiles(home)) {}

  absl::Status Start(ServeOptions all) {
    auto& [options, reach, domain, database_url] = all;
    Variables& variables = options.variables;
    RETURN_IF_ERROR(AddTokens(home_, variables));
    own_database_ = database_url.empty();
    if (own_database_) {
      ASSIGN_OR_RETURN(Record notice, database_.Hold(/*start=*/true));
      database_url = notice["url"];
      EraseWithPrefixes(variables, {"PG", "YEARWORM_DATABASE_"});
    }
    variables[kDatabaseUrl] = database_url;
    if (reach == Reach::kThisComputer) LiftAddressLimits(variables);
    if (reach != Reach::kAnyone) AddPrivateDefaults(variables);
    if (own_database_ && domain.empty()) AddHomeDefaults(variables);
    variables.try_emplace("YEARWORM_DRAIN_SECONDS", "3");
    if (options.party_address.empty() && domain.empty()) {
      variables.try_emplace("YEARWORM_CLIP_LISTEN", ClipAddress(home_, options.host));
    }
    report_.database_url = database_url;
    report_.admin_token = variables.contains(kAdminToken)
                              ? variables[kAdminToken]
                              : std::string(absl::StripAsciiWhitespace(
                                    ReadFile(variables[absl::StrCat(kAdminToken, "_FILE")])));
    services_ = std::make_unique<Services>(std::move(options));
    RETURN_IF_ERROR(services_->Start());
    report_.games = services_->games();
    report_.deck = services_->deck();
    report_.inner_deck_address = DialAddress(services_->inner_deck().address);
    return absl::OkStatus();
  }

  // Starts again whatever has died, and returns a sentence for each service.
  std::vector<std::string> Tend() {
    if (own_database_ && absl::Now() > next_database_check_) {
      database_.Hold(/*start=*/true).IgnoreError();
      next_database_check_ = absl::Now() + absl::Seconds(1);
    }
    return services_->Tend();
  }

  const ServeReport& report() const { return report_; }

  Record Notice() const {
    Record notice = {{"deck", report_.inner_deck_address},
                     {"admin_token", report_.admin_token},
                     {kOtherDatabase, own_database_ ? "" : report_.database_url}};
    for (const Endpoint& game : services_->inner_games()) {
      notice["game"] += DialAddress(game.address) + ",";
      if (game.http_url.empty()) continue;
      notice["game_http"] += DialAddress(game.http_url.substr(game.http_url.rfind('/') + 1)) + ",";
    }
    return notice;
  }

 private:
  const fs::path home_;
  // Before the services, so that it outlasts them.
  Lease database_;
  std::unique_ptr<Services> services_;
  bool own_database_ = false;
  absl::Time next_database_check_;
  ServeReport report_;
};

// Makes a `serve` the one that commands find, unless another is. The result is then closed.
absl::StatusOr<File> Register(const RunFiles& files, const Record& notice) {
  ASSIGN_OR_RETURN(const File gate, files.Lock("gate", LOCK_EX));
  ASSIGN_OR_RETURN(File ownership, files.ClaimOwnership());
  if (ownership.is_open()) {
    RETURN_IF_ERROR(WriteRecord(files.notice(), notice, Durability::kUntilReboot));
  }
  return ownership;
}

void KeepDatabase(const RunFiles& files) {
  Postgres postgres(files.home(), files.log());
  const absl::Status status = postgres.Start();
  if (!status.ok()) return Keep(files, status, {});
  Keep(files, Record{{"url", postgres.url()}}, [&] { postgres.Tend(); });
}

void KeepServices(const RunFiles& files) {
  // They stop when no caller is left, and the last one is waiting for its prompt.
  ServicesOptions options = {.drain = false, .variables = CurrentVariables(), .log = files.log()};
  // Commands with other environments will share these services, so they must open to any of them.
  EraseWithPrefixes(options.variables,
                    {kAdminToken, kServiceToken, "YEARWORM_APP_KEYS", "YEARWORM_PUBLIC_APP_KEYS",
                     "YEARWORM_TLS", "YEARWORM_DECK_TLS"});
  options.variables["YEARWORM_OPEN_TO_ALL"] = "true";
  Stack stack(files.home());
  const absl::Status status =
      stack.Start({.services = std::move(options), .reach = Reach::kThisComputer});
  if (!status.ok()) return Keep(files, status, {});
  Record notice = stack.Notice();
  notice["on_demand"] = "true";
  Keep(files, notice, [&] {
    for (const std::string& news : stack.Tend()) std::fprintf(stderr, "%s\n", news.c_str());
  });
}

}  // namespace

bool IsLoopback(absl::string_view host) {
  return absl::StartsWith(host, "127.") || host == "::1" || host == "localhost";
}

RunFiles DatabaseFiles(const fs::path& home) { return {home, kDatabase}; }

bool HasDatabase(const fs::path& home) {
  std::error_code error;
  return fs::exists(home / kDatabase, error);
}

absl::StatusOr<std::string> SecretOfHome(const fs::path& home, const std::string& name) {
  ASSIGN_OR_RETURN(const File gate, RunFiles(home, "secrets").Lock("gate", LOCK_EX));
  Record secrets = ReadRecord(home / "secrets");
  if (secrets[name].empty()) {
    secrets[name] = NewSecret();
    RETURN_IF_ERROR(WriteRecord(home / "secrets", secrets, Durability::kOnDisk));
  }
  return secrets[name];
}

LocalServers::LocalServers(const fs::path& home)
    : serve_(home, kServe), on_demand_(RunFiles(home, kOnDemand)) {}

absl::StatusOr<std::vector<std::string>> LocalServers::Find(const std::string& kind, bool start) {
  const std::lock_guard lock(mutex_);
  Record notice = serve_.ReadLiveNotice();
  // Servers started on demand would not know the matches in another database.
  if (notice.empty() && found_[kOtherDatabase].empty()) {
    ASSIGN_OR_RETURN(notice, on_demand_.Hold(start));
  }
  if (notice.empty()) return std::vector<std::string>();
  found_ = notice;
  return std::vector<std::string>(absl::StrSplit(notice[kind], ',', absl::SkipEmpty()));
}

std::string LocalServers::AdminToken(const std::string& chosen) const {
  const std::lock_guard lock(mutex_);
  const auto own = found_.find("admin_token");
  const bool use_own = own != found_.end() && (chosen.empty() || found_.contains("on_demand"));
  return use_own ? own->second : chosen;
}

std::string LocalServers::OtherDatabase() const {
  const std::lock_guard lock(mutex_);
  return found_.contains(kOtherDatabase) ? found_.at(kOtherDatabase) : "";
}

bool LocalServers::FoundOnDemand() const {
  const std::lock_guard lock(mutex_);
  return found_.contains("on_demand");
}

absl::Status Serve(const fs::path& home, ServeOptions options,
                   const std::function<void(const ServeReport&)>& on_ready,
                   const std::function<void(const std::string&)>& on_news) {
  DeferStopSignals();
  Variables variables = CurrentVariables();
  variables.merge(options.services.variables);
  options.services.variables = std::move(variables);
  options.services.http = true;
  if (!options.domain.empty()) AddProxyDefaults(options.domain, options.services.variables);
  // So that a page under development, on this machine, can call.
  options.services.variables.try_emplace("YEARWORM_ALLOWED_ORIGINS",
                                         "http://localhost:*,http://127.0.0.1:*");
  Stack stack(home);
  const absl::Status status = stack.Start(std::move(options));
  if (!status.ok()) return absl::IsCancelled(status) ? absl::OkStatus() : status;

  const RunFiles files(home, kServe);
  ASSIGN_OR_RETURN(File registration, Register(files, stack.Notice()));
  on_ready(stack.report());
  while (!AwaitStopSignal(absl::Milliseconds(100))) {
    for (const std::string& news : stack.Tend()) on_news(news);
    if (!registration.is_open()) registration = Register(files, stack.Notice()).value_or(File());
  }
  return absl::OkStatus();
}

void RunKeeper(const std::string& name, const fs::path& home) {
  DeferStopSignals();
  if (name == kDatabase) KeepDatabase(RunFiles(home, name));
  if (name == kOnDemand) KeepServices(RunFiles(home, name));
}

}  // namespace yearworm::client

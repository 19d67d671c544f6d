#include "services/common/server/server.h"

#include <sodium.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "api/refusal.h"
#include "services/common/app_store.h"
#include "services/common/log.h"

namespace yearworm {
namespace {

sigset_t StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

bool PrepareProcess(const std::string& name, const std::string& log_level) {
  const sigset_t signals = StopSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  StartLogging(name, log_level);
  return sodium_init() >= 0;
}

std::string WithPort(const std::string& address, int port) {
  return absl::StrCat(address.substr(0, address.rfind(':')), ":", port);
}

void AddServerFlags(Flags& flags, ServerOptions& options) {
  flags.Add("listen", options.grpc.listen, "HOST:PORT for gRPC; port 0 picks a free one");
  flags.Add("metrics-listen", options.metrics_listen, "IP:PORT for /metrics");
  flags.Add("http-listen", options.http.listen,
            "HOST:PORT for the same calls over HTTP and WebSocket; unset: there is no such port");
  flags.Add("allowed-origins", options.http.allowed_origins,
            "The web pages that may call over HTTP, like https://example.com,http://localhost:*");
  flags.Add("http-for-players", options.http.for_players,
            "Offer no operator's call on the HTTP port, and take no admin token there");
  flags.Add("max-grpc-connections", options.grpc.max_connections, 1,
            "Open connections to the gRPC port");
  flags.Add("max-http-connections", options.http.max_connections, 1,
            "Open connections to the HTTP port");
  flags.Add("http-idle-seconds", options.http.idle_seconds, 1,
            "Closes an HTTP connection after this long between requests");
  flags.Add("database-url", options.database.url,
            "PostgreSQL's URL; one with a password belongs in the variable");
  flags.Add("database-pooled", options.database.pooled,
            "The URL leads to a pooler in transaction mode, such as PgBouncer");
  flags.Add("tls-cert", options.tls_cert, "A PEM certificate chain, to serve TLS");
  flags.Add("tls-key", options.tls_key, "The certificate's PEM private key");
  flags.Add("plaintext-admin", options.credentials.remote_admin,
            "Take the admin token from other computers without TLS, as behind a proxy that has it");
  flags.Add("address-header", options.address_header,
            "The header in which your proxy gives the caller's address, for its limits");
  flags.AddChoice("log-level", options.log_level, {"debug", "info", "warning", "error"},
                  "The least that is logged");
  flags.Add("drain-delay-seconds", options.drain_delay_seconds, 0,
            "How long to go on serving after SIGTERM, while load balancers notice");
  flags.Add("drain-seconds", options.drain_seconds, 1, "How long calls then have to finish");
  flags.Add("max-connection-age-seconds", options.grpc.max_connection_age_seconds, 0,
            "Makes clients reconnect after this long, and so find new replicas; 0: never");
  flags.AddSecret("service-token", options.credentials.service_token,
                  "Required. What the game service shows to the deck service.");
  flags.AddSecret("admin-token", options.credentials.admin_token,
                  "Opens the operators' calls. Unset: they are refused.");
  flags.AddSecret(
      "app-keys", options.app_keys,
      "NAME:KEY[:CREATES_PER_MINUTE[:LIVE_MATCHES]],... These come beside the stored keys.");
  flags.AddSecret(
      "public-app-keys", options.public_app_keys,
      "NAME:KEY,... Keys that may sit in a web page. They create matches and list decks.");
}

absl::Status CompleteOptions(ServerOptions& options) {
  Credentials& credentials = options.credentials;
  if (options.database.url.empty()) {
    return absl::InvalidArgumentError("Set YEARWORM_DATABASE_URL, or give --database-url.");
  }
  if (credentials.service_token.size() < kMinSecretLength) {
    return absl::InvalidArgumentError(
        "Set YEARWORM_SERVICE_TOKEN to a secret of at least 16 characters, the same for both "
        "services.");
  }
  if (!credentials.admin_token.empty() && credentials.admin_token.size() < kMinSecretLength) {
    return absl::InvalidArgumentError("YEARWORM_ADMIN_TOKEN needs at least 16 characters.");
  }
  if (options.tls_cert.empty() != options.tls_key.empty()) {
    return absl::InvalidArgumentError("--tls-cert and --tls-key go together.");
  }
  credentials.remote_admin |= !options.tls_cert.empty();
  absl::AsciiStrToLower(&options.address_header);
  ASSIGN_OR_RETURN(options.environment_keys,
                   ParseAppKeys(options.app_keys, options.public_app_keys));
  return absl::OkStatus();
}

}  // namespace

Server::Server(const std::string& name, ServerOptions options)
    : options_(std::move(options)),
      has_randomness_(PrepareProcess(name, options_.log_level)),
      credentials_(options_.credentials),
      dispatcher_(loop_, credentials_, metrics_, &options_.database),
      health_(dispatcher_,
              metrics_.Gauge("yearworm_ready", "1 while the replica is ready for calls.")),
      grpc_(loop_, dispatcher_, options_.grpc, options_.address_header),
      http_(loop_, dispatcher_, options_.http, options_.address_header, metrics_,
            [this] { return health_.ready(); }) {
  credentials_.apps = Apps(options_.environment_keys);
  credentials_.awaits_stored_apps = true;
  AddReflection(dispatcher_);
}

absl::Status Server::Run(Service& service) {
  loop_.Start();
  absl::Status status = Listen();
  if (status.ok()) status = Serve(service);
  Drain(service);
  return status;
}

absl::Status Server::Listen() {
  if (!has_randomness_) return absl::InternalError("The system has no source of randomness.");
  ASSIGN_OR_RETURN(const int port, grpc_.Start(options_.tls_cert, options_.tls_key));
  address_ = WithPort(options_.grpc.listen, port);
  ASSIGN_OR_RETURN(const int metrics_port, metrics_.Serve(options_.metrics_listen, port));
  metrics_url_ =
      absl::StrCat("http://", WithPort(options_.metrics_listen, metrics_port), "/metrics");
  if (options_.http.listen.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const int http_port, http_.Start(options_.tls_cert, options_.tls_key));
  http_url_ = absl::StrCat(options_.tls_cert.empty() ? "http://" : "https://",
                           WithPort(options_.http.listen, http_port));
  return absl::OkStatus();
}

absl::Status Server::Prepare(Service& service) {
  Connection database(options_.database);
  const auto prepare = [&]() -> absl::Status {
    RETURN_IF_ERROR(MigrateApps(database, options_.environment_keys));
    RETURN_IF_ERROR(service.Prepare(database));
    return FollowApps(database);
  };
  absl::Status prepared = prepare();
  for (absl::Duration pause = absl::Milliseconds(20); absl::IsUnavailable(prepared);
       pause = std::min(2 * pause, absl::Seconds(1))) {
    if (AwaitStopSignal(pause)) return absl::CancelledError("Stopped while starting.");
    prepared = prepare();
  }
  return prepared;
}

absl::Status Server::FollowApps(Connection& database) {
  ASSIGN_OR_RETURN(std::optional<StoredApps> stored, LoadChangedApps(database, apps_version_));
  if (!stored) return absl::OkStatus();
  loop_.Post([this, apps = Apps(options_.environment_keys, *std::move(stored))]() mutable {
    credentials_.apps = std::move(apps);
    credentials_.awaits_stored_apps = false;
    dispatcher_.ReviewKeys();
  });
  return absl::OkStatus();
}

absl::Status Server::Serve(Service& service) {
  RETURN_IF_ERROR(Prepare(service));
  apps_follower_.emplace(options_.database, [this](Connection& database) {
    FollowApps(database).IgnoreError();
    return kAppsPollInterval;
  });
  service.Start([this](bool ready) { loop_.Post([this, ready] { NoteReady(ready); }); });
  do {
    service.Tick();
  } while (!AwaitStopSignal(absl::Seconds(1)));
  return absl::OkStatus();
}

void Server::NoteReady(bool ready) {
  health_.SetReady(ready);
  if (std::exchange(announced_, true)) return;
  LogInfo("serving", {{"address", address_}, {"version", YEARWORM_VERSION}});
  std::cout << absl::StrFormat(
                   R"({"address":"%s","metrics_url":"%s"%s})", address_, metrics_url_,
                   http_url_.empty() ? "" : absl::StrFormat(R"(,"http_url":"%s")", http_url_))
            << '\n'
            << std::flush;
}

bool Server::AwaitStopSignal(absl::Duration timeout) {
  const sigset_t signals = StopSignals();
  const timespec wait = absl::ToTimespec(timeout);
  return stop_signalled_ = sigtimedwait(&signals, nullptr, &wait) > 0;
}

void Server::Drain(Service& service) {
  if (!address_.empty()) LogInfo("draining");
  loop_.Await([this] { health_.BeginDrain(); });
  if (stop_signalled_) absl::SleepFor(absl::Seconds(options_.drain_delay_seconds));
  // A thread that waits for a frozen database cannot be joined, so SIGALRM has the last word.
  alarm(options_.drain_seconds + 5);
  const absl::Duration patience = absl::Seconds(options_.drain_seconds);
  const absl::Time deadline = absl::Now() + patience;
  http_.BeginDrain();
  service.Drain();
  grpc_.Drain(patience);
  http_.Stop(deadline);
  apps_follower_.reset();
  service.Stop();
  grpc_.Stop();
  // The last calls are told that they have closed, and let go of what they hold.
  loop_.Await([] {});
  loop_.Stop();
  dispatcher_.Stop();
}

int RunService(int argc, char** argv, const std::string& name, Flags& flags, ServerOptions options,
               const std::function<absl::StatusOr<std::unique_ptr<Service>>(Server&)>& make) {
  AddServerFlags(flags, options);
  if (const std::optional<int> early = flags.Parse(argc, argv)) return *early;
  const absl::Status status = [&]() -> absl::Status {
    RETURN_IF_ERROR(CompleteOptions(options));
    Server server(name, std::move(options));
    ASSIGN_OR_RETURN(const std::unique_ptr<Service> service, make(server));
    return server.Run(*service);
  }();
  if (status.ok() || absl::IsCancelled(status)) {
    LogInfo("stopped");
    return 0;
  }
  LogError(status.message());
  return absl::IsInvalidArgument(status) ? 2 : 1;
}

}  // namespace yearworm

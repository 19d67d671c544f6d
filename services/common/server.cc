#include "services/common/server.h"

#include <sodium.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "api/channel.h"
#include "api/refusal.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/grpcpp.h"
#include "services/common/caller.h"
#include "services/common/health_service.h"
#include "services/common/log.h"

namespace yearworm {
namespace {

// Only health and reflection use gRPC's thread for each call.
constexpr int kMaxSynchronousThreads = 48;
constexpr int kMaxStreamsPerConnection = 10'000;

sigset_t StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

void RaiseOpenFileLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

absl::Status CheckOptions(const ServerOptions& options) {
  if (options.database.url.empty()) {
    return absl::InvalidArgumentError("Set YEARWORM_DATABASE_URL, or give --database-url.");
  }
  if (options.service_token.size() < kMinSecretLength) {
    return absl::InvalidArgumentError(
        "Set YEARWORM_SERVICE_TOKEN to a secret of at least 16 characters, the same for both "
        "services.");
  }
  if (!options.admin_token.empty() && options.admin_token.size() < kMinSecretLength) {
    return absl::InvalidArgumentError("YEARWORM_ADMIN_TOKEN needs at least 16 characters.");
  }
  if (options.tls_cert.empty() != options.tls_key.empty()) {
    return absl::InvalidArgumentError("--tls-cert and --tls-key go together.");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> Credentials(const ServerOptions& options) {
  if (options.tls_cert.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions ssl;
  auto& pair = ssl.pem_key_cert_pairs.emplace_back();
  ASSIGN_OR_RETURN(pair.cert_chain, ReadPemFile(options.tls_cert));
  ASSIGN_OR_RETURN(pair.private_key, ReadPemFile(options.tls_key));
  return grpc::SslServerCredentials(ssl);
}

void Configure(const ServerOptions& options, grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(options.max_request_bytes);
  // With gRPC's default, a second server would share a taken port unnoticed.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, kMaxStreamsPerConnection);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_COMPRESSION, 0);
  // See decompress.h.
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  // Probing for a larger window costs pings and timers on every connection. Uploads are rare.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, options.max_request_bytes > (1 << 20));
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 900);
  if (options.max_connection_age_seconds > 0) {
    constexpr int kMaxSeconds = 24 * 3600;
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS,
                               std::min(options.max_connection_age_seconds, kMaxSeconds) * 1000);
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_GRACE_MS, 60'000);
  }
}

std::string WithPort(const std::string& address, int port) {
  return absl::StrCat(address.substr(0, address.rfind(':')), ":", port);
}

}  // namespace

void AddServerFlags(Flags& flags, ServerOptions& options) {
  flags.Add("listen", options.listen, "HOST:PORT for gRPC; port 0 picks a free one");
  flags.Add("metrics-listen", options.metrics_listen, "IP:PORT for /metrics");
  flags.Add("http-listen", options.http.listen,
            "HOST:PORT for the same calls over HTTP and WebSocket; unset: there is no such port");
  flags.Add("allowed-origins", options.http.allowed_origins,
            "The web pages that may call over HTTP, like https://example.com,http://localhost:*");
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
  flags.Add("plaintext-admin", options.plaintext_admin,
            "Take the admin token from other computers without TLS, as behind a proxy that has it");
  flags.AddChoice("log-level", options.log_level, {"debug", "info", "warning", "error"},
                  "The least that is logged");
  flags.Add("drain-delay-seconds", options.drain_delay_seconds, 0,
            "How long to go on serving after SIGTERM, while load balancers notice");
  flags.Add("drain-seconds", options.drain_seconds, 1, "How long calls then have to finish");
  flags.Add("max-connection-age-seconds", options.max_connection_age_seconds, 0,
            "Makes clients reconnect after this long, and so find new replicas; 0: never");
  flags.AddSecret("service-token", options.service_token,
                  "Required. What the game service shows to the deck service.");
  flags.AddSecret("admin-token", options.admin_token,
                  "Opens the operators' calls. Unset: they are refused.");
}

Server::Server(const std::string& name, ServerOptions options)
    : options_(std::move(options)),
      http_(options_.http, metrics_, [this] { return health_->ready(); }) {
  const sigset_t signals = StopSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  RaiseOpenFileLimit();
  StartLogging(name, options_.log_level);
  health_ = std::make_unique<HealthService>(
      metrics_.Gauge("yearworm_ready", "1 while the replica is ready for calls."));
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  builder_ = std::make_unique<grpc::ServerBuilder>();
  Configure(options_, *builder_);
  quota_ = std::make_unique<grpc::ResourceQuota>();
  builder_->SetResourceQuota(
      quota_->SetMaxThreads(kMaxSynchronousThreads).Resize(options_.transport_memory_bytes));
}

Server::~Server() = default;

grpc::Service* Server::DetachHealthService() {
  health_detached_ = true;
  return health_.get();
}

absl::Status Server::Start() {
  if (sodium_init() < 0) return absl::InternalError("The system has no source of randomness.");
  RETURN_IF_ERROR(CheckOptions(options_));
  ASSIGN_OR_RETURN(const auto credentials, Credentials(options_));
  builder_->AddListeningPort(options_.listen, credentials, &port_);
  if (!health_detached_) builder_->RegisterService(health_.get());
  server_ = builder_->BuildAndStart();
  if (!server_) {
    return absl::FailedPreconditionError(absl::StrCat(
        "Cannot listen on ", options_.listen,
        ": the port is taken, or the address is not HOST:PORT",
        options_.tls_cert.empty() ? "." : ", or the key does not fit the certificate."));
  }
  ASSIGN_OR_RETURN(metrics_port_, metrics_.Serve(options_.metrics_listen, port_));
  if (options_.http.listen.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const int http_port, http_.Start(options_.tls_cert, options_.tls_key));
  http_url_ = absl::StrCat(options_.tls_cert.empty() ? "http://" : "https://",
                           WithPort(options_.http.listen, http_port));
  return absl::OkStatus();
}

absl::Status Server::RetryWhileUnavailable(const std::function<absl::Status()>& attempt) {
  for (absl::Duration pause = absl::Milliseconds(20);;
       pause = std::min(2 * pause, absl::Seconds(1))) {
    if (absl::Status status = attempt(); !absl::IsUnavailable(status)) return status;
    if (AwaitStopSignal(pause)) return absl::CancelledError("Stopped while starting.");
  }
}

void Server::Announce() {
  const std::string address = WithPort(options_.listen, port_);
  LogInfo("serving", {{"address", address}, {"version", YEARWORM_VERSION}});
  std::cout << absl::StrFormat(
                   R"({"address":"%s","metrics_url":"http://%s/metrics"%s})", address,
                   WithPort(options_.metrics_listen, metrics_port_),
                   http_url_.empty() ? "" : absl::StrFormat(R"(,"http_url":"%s")", http_url_))
            << '\n'
            << std::flush;
}

void Server::AddTransportMemory(size_t bytes) {
  quota_->Resize(options_.transport_memory_bytes + bytes);
}

void Server::SetReady(bool ready) { health_->SetReady(ready); }

bool Server::AwaitStopSignal(absl::Duration timeout) {
  const sigset_t signals = StopSignals();
  const timespec wait = absl::ToTimespec(std::min(timeout, absl::Hours(1)));
  while (!stop_signalled_) {
    stop_signalled_ = sigtimedwait(&signals, nullptr, &wait) > 0;
    if (timeout != absl::InfiniteDuration()) break;
  }
  return stop_signalled_;
}

void Server::Drain(const std::function<void()>& end_streams) {
  if (!server_) return;
  LogInfo("draining");
  health_->BeginDrain();
  if (stop_signalled_) absl::SleepFor(absl::Seconds(options_.drain_delay_seconds));
  // A thread that waits for a frozen database cannot be joined, so SIGALRM has the last word.
  alarm(options_.drain_seconds + 5);
  const absl::Time deadline = absl::Now() + absl::Seconds(options_.drain_seconds);
  http_.BeginDrain();
  if (end_streams) end_streams();
  server_->Shutdown(gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                                 gpr_time_from_seconds(options_.drain_seconds, GPR_TIMESPAN)));
  http_.Stop(deadline);
}

int ExitStatus(const absl::Status& status) {
  if (status.ok() || absl::IsCancelled(status)) {
    LogInfo("stopped");
    return 0;
  }
  LogError(status.message());
  return absl::IsInvalidArgument(status) ? 2 : 1;
}

}  // namespace yearworm

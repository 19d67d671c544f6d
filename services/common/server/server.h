// What runs a service: its settings, ports, health, and orderly start and stop.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_SERVER_H_
#define YEARWORM_SERVICES_COMMON_SERVER_SERVER_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "services/common/chore.h"
#include "services/common/credentials.h"
#include "services/common/database.h"
#include "services/common/flags.h"
#include "services/common/metrics.h"
#include "services/common/server/event_loop.h"
#include "services/common/server/grpc/grpc_port.h"
#include "services/common/server/health.h"
#include "services/common/server/http/http_server.h"

namespace yearworm {

struct ServerOptions {
  GrpcOptions grpc;
  std::string metrics_listen;
  http::HttpOptions http;
  DatabaseOptions database;
  // Its `remote_admin` follows from the other options, and so do the keys.
  Credentials credentials;
  std::vector<EnvironmentKey> environment_keys;
  std::string app_keys;
  std::string public_app_keys;
  std::string address_header;
  std::string tls_cert;
  std::string tls_key;
  std::string log_level = "info";
  int drain_delay_seconds = 0;
  int drain_seconds = 10;
};

// What a server asks of a service, in this order, on the program's main thread. The service adds
// its methods to the dispatcher when it is constructed.
class Service {
 public:
  virtual ~Service() = default;
  // Migrates its schema. Called again for as long as it gives UNAVAILABLE, so that a service may
  // start before its database.
  virtual absl::Status Prepare(Connection& database) = 0;
  // `set_ready` is thread-safe, and is for each change of readiness.
  virtual void Start(std::function<void(bool)> set_ready) = 0;
  // About once a second. It may block.
  virtual void Tick() {}
  // Ends the streams, and whatever else calls could wait for without end.
  virtual void Drain() = 0;
  // The calls have ended, and the event loop is about to.
  virtual void Stop() = 0;
};

// Serves gRPC's health and reflection beside the service's methods.
class Server {
 public:
  // Starts logging, and blocks SIGINT and SIGTERM for Run(). Construct it before any thread starts.
  Server(const std::string& name, ServerOptions options);

  const ServerOptions& options() const { return options_; }
  // For the event loop. Its apps follow the database.
  const Credentials& credentials() const { return credentials_; }
  Metrics& metrics() { return metrics_; }
  EventLoop& loop() { return loop_; }
  Dispatcher& dispatcher() { return dispatcher_; }
  GrpcPort& grpc() { return grpc_; }
  // It listens only if the options say where.
  http::HttpServer& http() { return http_; }
  // Known from Service::Prepare() on. Empty without HTTP.
  const std::string& http_url() const { return http_url_; }

  // Serves until SIGINT or SIGTERM. Once the service has said whether it is ready, it prints
  // {"address", "metrics_url"} as a line on standard output, with "http_url" if there is one. To
  // stop, it reports not ready, serves on for the drain delay, and gives the calls in flight until
  // the drain's limit. Fails with a sentence for the operator.
  absl::Status Run(Service& service);

 private:
  absl::Status Listen();
  absl::Status Serve(Service& service);
  absl::Status Prepare(Service& service);
  absl::Status FollowApps(Connection& database);
  void NoteReady(bool ready);
  void Drain(Service& service);
  // Whether SIGINT or SIGTERM has come, or comes within `timeout`.
  bool AwaitStopSignal(absl::Duration timeout);

  const ServerOptions options_;
  // Setting it also blocks the signals, so it stands before all that has threads.
  const bool has_randomness_;
  Credentials credentials_;
  std::string apps_version_;
  Metrics metrics_;
  EventLoop loop_;
  Dispatcher dispatcher_;
  Health health_;
  GrpcPort grpc_;
  http::HttpServer http_;
  std::string address_;
  std::string metrics_url_;
  std::string http_url_;
  bool stop_signalled_ = false;
  // For the event loop.
  bool announced_ = false;
  std::optional<Chore> apps_follower_;
};

// A service's main(). `flags` has the service's own already, and `options` its defaults.
int RunService(int argc, char** argv, const std::string& name, Flags& flags, ServerOptions options,
               const std::function<absl::StatusOr<std::unique_ptr<Service>>(Server&)>& make);

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_SERVER_H_

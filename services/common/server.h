// What both services do around their own work: settings, listening, health, and stopping.
//
//   ServerOptions options{.listen = ..., .metrics_listen = ...};
//   AddServerFlags(flags, options);
//   Server server("yearworm-x", options);       // before any thread starts
//   server.builder().RegisterService(&service);
//   server.http().Add(method, handler);
//   server.Start();                             // alive, and not ready
//   server.RetryWhileUnavailable(migrate);
//   server.Announce();
//   server.SetReady(true);
//   server.AwaitStopSignal();
//   server.Drain();
#ifndef YEARWORM_SERVICES_COMMON_SERVER_H_
#define YEARWORM_SERVICES_COMMON_SERVER_H_

#include <functional>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "services/common/database.h"
#include "services/common/flags.h"
#include "services/common/http/http_server.h"
#include "services/common/metrics.h"

namespace grpc {
class ResourceQuota;
class Server;
class ServerBuilder;
class Service;
}  // namespace grpc

namespace yearworm {

struct ServerOptions {
  std::string listen;
  std::string metrics_listen;
  http::HttpOptions http;
  int max_request_bytes = 16 << 10;
  // What gRPC may hold for calls and for messages that are still arriving, before it cancels calls.
  size_t transport_memory_bytes = 512 << 20;
  DatabaseOptions database;
  std::string admin_token;
  std::string service_token;
  std::string tls_cert;
  std::string tls_key;
  bool plaintext_admin = false;
  std::string log_level = "info";
  int drain_delay_seconds = 0;
  int drain_seconds = 10;
  int max_connection_age_seconds = 0;

  // Whether the admin token counts when it comes from another computer.
  bool AdmitsRemoteAdmin() const { return plaintext_admin || !tls_cert.empty(); }
};

void AddServerFlags(Flags& flags, ServerOptions& options);

class HealthService;

// Serves gRPC health and reflection beside the registered services. The health of "liveness" is
// SERVING while the process runs; that of "" and of every service is its readiness.
class Server {
 public:
  // Starts logging, and blocks SIGINT and SIGTERM for AwaitStopSignal(). Construct it before any
  // thread starts.
  Server(const std::string& name, ServerOptions options);
  ~Server();

  Metrics& metrics() { return metrics_; }
  grpc::ServerBuilder& builder() { return *builder_; }
  // It listens only if the options say where.
  http::HttpServer& http() { return http_; }
  // Known once Start() has succeeded. Empty without HTTP.
  const std::string& http_url() const { return http_url_; }

  // Leaves the health service for the caller to serve, which a server that takes large requests
  // must do behind a smaller limit. Call it before Start(). The service lives as long as this
  // object.
  grpc::Service* DetachHealthService();

  // Checks the options, and listens. Fails with a sentence for the operator.
  absl::Status Start();

  // Calls `attempt` until it gives something other than UNAVAILABLE, so that a service may start
  // before its database. Gives CANCELLED after a stop signal.
  absl::Status RetryWhileUnavailable(const std::function<absl::Status()>& attempt);

  // Prints {"address", "metrics_url"} as a line on standard output, for whoever started us. With
  // HTTP, it has "http_url" too.
  void Announce();

  // Lets gRPC hold `bytes` beyond the options' transport_memory_bytes, until the next call.
  void AddTransportMemory(size_t bytes);

  // Thread-safe. Has no effect once the drain has begun.
  void SetReady(bool ready);

  // Whether SIGINT or SIGTERM has come, or comes within `timeout`.
  bool AwaitStopSignal(absl::Duration timeout = absl::InfiniteDuration());

  // Reports not ready, goes on serving for the drain delay, calls `end_streams`, and gives the
  // calls in flight until the drain's limit before cancelling them.
  void Drain(const std::function<void()>& end_streams = {});

 private:
  const ServerOptions options_;
  Metrics metrics_;
  std::unique_ptr<HealthService> health_;
  http::HttpServer http_;
  std::unique_ptr<grpc::ResourceQuota> quota_;
  std::unique_ptr<grpc::ServerBuilder> builder_;
  std::unique_ptr<grpc::Server> server_;
  int port_ = 0;
  int metrics_port_ = 0;
  std::string http_url_;
  bool health_detached_ = false;
  bool stop_signalled_ = false;
};

// Logs why a service cannot run, and returns its exit status: 0 for OK and for CANCELLED.
int ExitStatus(const absl::Status& status);

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_H_

// A server's gRPC port.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_GRPC_GRPC_PORT_H_
#define YEARWORM_SERVICES_COMMON_SERVER_GRPC_GRPC_PORT_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "services/common/server/dispatcher.h"
#include "services/common/server/event_loop.h"

namespace grpc {
class CompletionQueue;
}  // namespace grpc

namespace yearworm {

struct GrpcOptions {
  // HOST:PORT.
  std::string listen;
  // What gRPC may hold for messages that are still arriving, before it cancels calls. Each open
  // call adds to that.
  size_t memory_bytes = 512 << 20;
  int max_connections = 20'000;
  int max_connection_age_seconds = 0;
};

// For the thread that starts and stops the server.
class GrpcPort {
 public:
  // For `address_header`, see CallerOf().
  GrpcPort(EventLoop& loop, Dispatcher& dispatcher, GrpcOptions options,
           std::string address_header);
  ~GrpcPort();

  // For calls to other servers. Each tag is a std::function<void(bool)>*, which runs on gRPC's
  // thread.
  grpc::CompletionQueue& queue();

  // Serves the dispatcher's methods, and returns the port. The files are in PEM, or empty for no
  // TLS. Fails with a sentence for the operator.
  absl::StatusOr<int> Start(const std::string& tls_cert, const std::string& tls_key);
  // Takes no more calls, and waits for those that it has. After `patience`, it cancels them.
  void Drain(absl::Duration patience);
  // Only after Drain(), while the loop runs, and once nobody starts calls on queue().
  void Stop();

 private:
  struct State;
  const std::unique_ptr<State> state_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_GRPC_GRPC_PORT_H_

// The HTTP port: accepts connections, keeps their number and their time limits, and drains them.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_HTTP_LISTENER_H_
#define YEARWORM_SERVICES_COMMON_SERVER_HTTP_LISTENER_H_

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "services/common/metrics.h"
#include "services/common/server/event_loop.h"
#include "services/common/server/http/connection.h"

namespace yearworm::http {

struct ListenerOptions {
  // HOST:PORT.
  std::string address;
  // PEM files. Empty: no TLS.
  std::string tls_cert;
  std::string tls_key;
  int max_connections = 0;
};

// Thread-safe. Its connections are served on the event loop. Destroy it once that has stopped.
class Listener {
 public:
  Listener(EventLoop& loop, ConnectionContext context, Metrics& metrics);
  ~Listener();

  // Returns the port, which matters if 0 was asked for. Fails with a sentence for the operator.
  absl::StatusOr<int> Start(const ListenerOptions& options);

  // Accepts no more connections, and closes each once it has no request under way.
  void BeginDrain();
  // Drains, closes the connections that are left at `deadline`, and waits until all are closed.
  void Stop(absl::Time deadline);

 private:
  struct State;
  const std::unique_ptr<State> state_;
};

}  // namespace yearworm::http

#endif  // YEARWORM_SERVICES_COMMON_SERVER_HTTP_LISTENER_H_

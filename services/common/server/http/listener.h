// The HTTP port: accepts connections, keeps their number and their time limits, and drains them.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_HTTP_LISTENER_H_
#define YEARWORM_SERVICES_COMMON_SERVER_HTTP_LISTENER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "services/common/metrics.h"
#include "services/common/server/event_loop.h"
#include "services/common/server/http/connection.h"

namespace yearworm::http {

// Thread-safe. Its connections are served on the event loop. Destroy it once that has stopped.
class Listener {
 public:
  Listener(EventLoop& loop, ConnectionContext context, Metrics& metrics);
  ~Listener();

  // `address` is HOST:PORT. The files are in PEM, or empty for no TLS. Returns the port, which
  // matters if 0 was asked for. Fails with a sentence for the operator.
  absl::StatusOr<int> Start(const std::string& address, int max_connections,
                            const std::string& tls_cert = "", const std::string& tls_key = "");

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

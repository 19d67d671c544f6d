// Passes requests on to another HTTP server, so that a browser needs only one port.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_HTTP_RELAY_H_
#define YEARWORM_SERVICES_COMMON_SERVER_HTTP_RELAY_H_

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "services/common/server/event_loop.h"
#include "services/common/server/http/http_server.h"

namespace yearworm::http {

struct RelayOptions {
  // http://HOST:PORT
  std::string url;
  size_t max_request_bytes = size_t{16} << 10;
  // For a request to arrive, and again for its response.
  absl::Duration time_limit = absl::Seconds(30);
};

// The other server gets each request whole, with the caller's address in x-forwarded-for. It is
// marked as coming from outside, unless the caller was authenticated as the operator.
// Fails if the URL has another form.
absl::StatusOr<HttpServer::PageHandler> RelayTo(EventLoop& loop, const RelayOptions& options);

}  // namespace yearworm::http

#endif  // YEARWORM_SERVICES_COMMON_SERVER_HTTP_RELAY_H_

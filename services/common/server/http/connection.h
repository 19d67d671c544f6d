// HTTP/1.1 on one connection: reads its requests one at a time, and writes their responses.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_HTTP_CONNECTION_H_
#define YEARWORM_SERVICES_COMMON_SERVER_HTTP_CONNECTION_H_

#include <functional>
#include <memory>
#include <string>

#include "services/common/server/http/exchange.h"

namespace yearworm::http {

class Socket;

// What all the connections of a server share.
struct ConnectionContext {
  std::function<void(const std::shared_ptr<Exchange>&)> on_request;
  // Answers bytes that are not a request within the limits, with an HTTP status and a sentence.
  std::function<void(Exchange&, int status, absl::string_view why)> on_bad_request;
  // How long a connection may wait between requests.
  absl::Duration idle_limit;
  // Makes each connection close after the response that it is working on.
  bool draining = false;
};

// `context` must last until the socket is closed.
void ServeConnection(const ConnectionContext& context, std::shared_ptr<Socket> socket,
                     std::string peer);

}  // namespace yearworm::http

#endif  // YEARWORM_SERVICES_COMMON_SERVER_HTTP_CONNECTION_H_

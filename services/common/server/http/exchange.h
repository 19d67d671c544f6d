// What the HTTP server offers to the code above it, with none of Boost's types. All of it is for
// the event loop only, and every callback runs there.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_HTTP_EXCHANGE_H_
#define YEARWORM_SERVICES_COMMON_SERVER_HTTP_EXCHANGE_H_

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "services/common/server/wire.h"

namespace yearworm::http {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct RequestHead {
  // The value of the last header with this name, which is in lower case. Empty if there is none.
  absl::string_view Header(absl::string_view name) const {
    for (auto header = headers.rbegin(); header != headers.rend(); ++header) {
      if (header->first == name) return header->second;
    }
    return {};
  }

  std::string method;
  // Without the query.
  std::string path;
  // The names are in lower case.
  Headers headers;
  bool wants_websocket = false;
  // The other end of the connection, as CallerOf() takes it.
  std::string peer;
};

struct ResponseHead {
  int status = 200;
  Headers headers;
};

// One request, of which only the head has been read, and its response.
class Exchange {
 public:
  // Gets what was read, RESOURCE_EXHAUSTED if that is too large, or CANCELLED if the client has
  // gone or has been cut off. It runs exactly once.
  using Receiver = std::function<void(absl::StatusOr<std::string>)>;

  virtual ~Exchange() = default;

  // `over` runs once, when the last byte has been sent or the connection has closed. Do not use
  // this object afterwards.
  virtual void WhenOver(std::function<void()> over) = 0;
  // Closes the connection.
  virtual void Abort() = 0;

  virtual const RequestHead& request() const = 0;
  // A client that takes longer than `time_limit` is cut off.
  virtual void ReadBody(size_t max_bytes, absl::Duration time_limit, Receiver receiver) = 0;

  // There are three ways to answer. The first sends the whole response.
  virtual void Respond(const ResponseHead& head, std::string body) = 0;

  // The second sends it in parts, one at a time. Only the first part's `head` is used, and
  // `written` does not run if the connection closes first.
  virtual void WritePart(const ResponseHead& head, std::string part,
                         std::function<void()> written) = 0;
  virtual void WriteLastPart(std::string part) = 0;

  // The third turns the connection into a WebSocket, whose messages are `json` or binary. `opened`
  // does not run if the handshake fails.
  virtual void Upgrade(const std::string& subprotocol, bool json,
                       std::function<void(const std::shared_ptr<Wire>&)> opened) = 0;
};

}  // namespace yearworm::http

#endif  // YEARWORM_SERVICES_COMMON_SERVER_HTTP_EXCHANGE_H_

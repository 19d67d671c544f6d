// What the HTTP server offers to the code above it, with none of Boost's types. All of it is for
// the server's thread only, and every callback runs there.
#ifndef YEARWORM_SERVICES_COMMON_HTTP_EXCHANGE_H_
#define YEARWORM_SERVICES_COMMON_HTTP_EXCHANGE_H_

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace yearworm::http {

using Headers = std::vector<std::pair<std::string, std::string>>;
using Bytes = std::shared_ptr<const std::string>;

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
  // The other end of the connection.
  std::string address;
  int port = 0;
};

struct ResponseHead {
  int status = 200;
  Headers headers;
};

// What an exchange and a WebSocket have in common.
class Conversation {
 public:
  // Gets what was read, RESOURCE_EXHAUSTED if that is too large, or CANCELLED if the client has
  // gone or has been cut off. It runs exactly once.
  using Receiver = std::function<void(absl::StatusOr<std::string>)>;

  virtual ~Conversation() = default;

  // `over` runs once, when the last byte has been sent or the connection has closed. Do not use
  // this object afterwards.
  virtual void WhenOver(std::function<void()> over) = 0;
  // Counts `bytes` as waiting to be sent, until the next write ends. If the client's address has
  // too many waiting already, it closes the connection and gives false.
  [[nodiscard]] virtual bool Hold(size_t bytes) = 0;
  // Closes the connection.
  virtual void Abort() = 0;
};

// At most one read and one write may be under way.
class WebSocket : public Conversation {
 public:
  virtual void Read(size_t max_bytes, Receiver receiver) = 0;
  // `written` may run before this returns. It does not run if the connection closes first.
  virtual void Write(Bytes message, std::function<void()> written) = 0;
  // No write may be under way.
  virtual void Close(int code, const std::string& reason) = 0;
};

// One request, of which only the head has been read, and its response.
class Exchange : public Conversation {
 public:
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

  // The third turns the connection into a WebSocket, whose frames are `text` or binary. `opened`
  // does not run if the handshake fails.
  virtual void Upgrade(const std::string& subprotocol, bool text,
                       std::function<void(std::shared_ptr<WebSocket>)> opened) = 0;
};

}  // namespace yearworm::http

#endif  // YEARWORM_SERVICES_COMMON_HTTP_EXCHANGE_H_

// One row of a server's table of methods: who may call it, how large its request may be, where it
// runs, and its function. Every transport serves exactly the rows of that table.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_METHOD_H_
#define YEARWORM_SERVICES_COMMON_SERVER_METHOD_H_

#include <functional>
#include <memory>
#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "api/calls.h"
#include "google/protobuf/message.h"
#include "services/common/caller.h"
#include "services/common/server/memory_budget.h"
#include "services/common/server/request_limits.h"

namespace yearworm {

class Call;
class Connection;

// Serves one stream, on the event loop. Its call keeps it until OnClosed().
class StreamHandler {
 public:
  virtual ~StreamHandler() = default;
  virtual void OnOpen() = 0;
  // Once for each Call::Read(): OK, CANCELLED if the caller sends no more, or a refusal.
  virtual void OnMessage(const absl::Status& status) = 0;
  virtual void OnWritten() = 0;
  // The stream is over, for whatever reason. Its call must not be used after this.
  virtual void OnClosed() = 0;
};

struct Method {
  using Message = google::protobuf::Message;
  // Refuses a caller by their headers alone.
  using Gate = absl::Status (*)(const Caller&);

  // The three kinds of function. The first must not block, and ends its call now or later. It may
  // take the request's contents.
  using OnLoop = std::function<void(const std::shared_ptr<Call>&, Message& request)>;
  // This one runs on a thread of the lane, and may block.
  using InLane = std::function<absl::StatusOr<std::unique_ptr<Message>>(
      const Call&, const Message& request, Connection&)>;
  using Stream = std::function<std::shared_ptr<StreamHandler>(Call&)>;

  // Null for a web page, which is held to limits like a call.
  const google::protobuf::MethodDescriptor* descriptor = nullptr;
  // Its name in the metrics. Empty: it is not counted.
  std::string name;
  // An empty message of the request's type.
  const Message* request = nullptr;
  // Null: anyone may call.
  Gate gate = nullptr;
  RequestLimits limits;
  const LaneLimits* lane = &kLoopLane;
  std::variant<OnLoop, InLane, Stream> function;
};

// Completes the row of the call that takes a `Request`.
template <typename Request>
Method MethodFor(Method row) {
  if constexpr (requires { CallTypes<Request>::kMethod; }) {
    row.descriptor = &MethodOf<Request>();
    row.name = row.descriptor->name();
  }
  row.request = &Request::default_instance();
  return row;
}

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_METHOD_H_

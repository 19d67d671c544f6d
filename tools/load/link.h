// One connection of the load driver, which carries calls.
#ifndef YEARWORM_TOOLS_LOAD_LINK_H_
#define YEARWORM_TOOLS_LOAD_LINK_H_

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "api/refusal.h"
#include "client/rpc/replicas.h"

namespace yearworm::client {

struct CallHead {
  std::string path;
  // Either may be empty. The match's id is for a proxy to route by.
  std::string token;
  std::string match_id;
};

struct CallHandlers {
  std::function<void(absl::string_view message)> on_message;
  // Runs last. A failure that no service sent is Unreachable().
  std::function<void(const absl::Status&)> on_close;
};

inline absl::Status Unreachable() {
  return Refusal(absl::StatusCode::kUnavailable, kUnreachable,
                 "The game service cannot be reached.");
}

// Not thread-safe. Handlers run only from the event loop, never inside one of these functions.
class Link {
 public:
  virtual ~Link() = default;

  // These two do nothing to a call that has closed.
  virtual void Send(int call, absl::string_view message) = 0;
  virtual void Cancel(int call) = 0;
};

}  // namespace yearworm::client

#endif  // YEARWORM_TOOLS_LOAD_LINK_H_

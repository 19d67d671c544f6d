// A listening TCP port, for either of a server's protocols.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_ACCEPTOR_H_
#define YEARWORM_SERVICES_COMMON_SERVER_ACCEPTOR_H_

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "services/common/server/event_loop.h"

namespace yearworm {

// Destroy it once the loop has stopped.
class Acceptor {
 public:
  // Runs on the event loop, and has to close `socket`, which does not block. `peer` is as
  // CallerOf() takes it. `listener` is the socket that accepted it.
  using Accepted = std::function<void(int socket, std::string peer, int listener)>;

  Acceptor(EventLoop& loop, Accepted accepted);
  ~Acceptor();

  // `address` is HOST:PORT, from the flag of that name. Returns the port, which matters if 0 was
  // asked for. Fails with a sentence for the operator.
  absl::StatusOr<int> Listen(const std::string& address, absl::string_view flag);
  // Both are for the event loop.
  void Start();
  void Close();

 private:
  struct Door;
  struct State;
  const std::unique_ptr<State> state_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_ACCEPTOR_H_

// Cuts off gRPC requests that are too slow or too large while they are still arriving.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_GRPC_ARRIVAL_WATCH_H_
#define YEARWORM_SERVICES_COMMON_SERVER_GRPC_ARRIVAL_WATCH_H_

#include <functional>
#include <list>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "services/common/server/grpc/open_sockets.h"
#include "services/common/server/wire.h"

namespace yearworm {

// Once asked to read a message, gRPC collects all of it, up to 4 GiB, before it tells its size or
// applies any limit. Nearly every request is there at once, and costs nothing here. For one that is
// late, this asks the kernel every few milliseconds how much its connection has brought, and cuts
// the call off if that is far more than the request may have. Not thread-safe.
class ArrivalWatch {
 public:
  struct Arrival {
    // gRPC's name for the other end.
    std::string peer;
    ReadLimits limits;
    // Gets a failure as Wire::Listener::OnRead() does. The arrival is then no longer watched.
    std::function<void(absl::Status)> cut_off;
    absl::Duration start;
    // What its connection had brought when it was first found to be late.
    std::optional<uint64_t> bytes_before;
  };
  using Handle = std::list<Arrival>::iterator;

  explicit ArrivalWatch(const OpenSockets& sockets) : sockets_(sockets) {}

  Handle Begin(Arrival arrival);
  void End(Handle arrival) { arrivals_.erase(arrival); }

  // Call it at the uptime that it gave last, or sooner.
  absl::Duration Look(absl::Duration now);

 private:
  const OpenSockets& sockets_;
  std::list<Arrival> arrivals_;
  absl::Duration next_look_ = absl::InfiniteDuration();
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_GRPC_ARRIVAL_WATCH_H_

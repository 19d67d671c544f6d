#include "services/common/server/grpc/arrival_watch.h"

#include <linux/tcp.h>
#include <netinet/in.h>

#include "absl/container/flat_hash_map.h"
#include "services/common/server_refusals.h"
#include "services/common/uptime.h"

namespace yearworm {
namespace {

constexpr absl::Duration kLookPeriod = absl::Milliseconds(4);
// What a connection may bring beyond a request's limit, since it carries other calls too. Many
// slow requests divide the second figure among them.
constexpr size_t kMaxSlackBytes = size_t{1} << 20;
constexpr size_t kMaxTotalSlackBytes = size_t{64} << 20;

uint64_t BytesReceived(int socket) {
  tcp_info info{};
  socklen_t size = sizeof info;
  return getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size) == 0 ? info.tcpi_bytes_received
                                                                      : 0;
}

}  // namespace

ArrivalWatch::Handle ArrivalWatch::Begin(Arrival arrival) {
  arrival.start = Uptime();
  next_look_ = std::min(next_look_, arrival.start + kLookPeriod);
  return arrivals_.insert(arrivals_.end(), std::move(arrival));
}

absl::Duration ArrivalWatch::Look(absl::Duration now) {
  if (arrivals_.empty()) return next_look_ = absl::InfiniteDuration();
  if (now < next_look_) return next_look_;
  struct Link {
    int arrivals = 0;
    std::optional<uint64_t> bytes;
  };
  absl::flat_hash_map<absl::string_view, Link> links;
  for (const Arrival& arrival : arrivals_) ++links[arrival.peer].arrivals;
  const size_t slack = std::min(kMaxSlackBytes, kMaxTotalSlackBytes / arrivals_.size());
  const auto check = [&](Arrival& arrival) -> absl::Status {
    if (now > arrival.start + arrival.limits.time) {
      return absl::DeadlineExceededError("The request took too long to arrive.");
    }
    if (arrival.limits.trusted || now - arrival.start < kLookPeriod) return absl::OkStatus();
    Link& link = links[arrival.peer];
    if (!link.bytes) link.bytes = BytesReceived(sockets_.Find(arrival.peer));
    if (!arrival.bytes_before) arrival.bytes_before = link.bytes;
    if (link.bytes <= *arrival.bytes_before + arrival.limits.bytes + slack) return absl::OkStatus();
    // Among several on one connection there is no telling whose the bytes are, so each may retry.
    return link.arrivals == 1 ? absl::ResourceExhaustedError("") : Overloaded();
  };
  std::list<Arrival> cut;
  for (auto next = arrivals_.begin(); next != arrivals_.end();) {
    const auto arrival = next++;
    if (absl::Status refusal = check(*arrival); !refusal.ok()) {
      cut.splice(cut.end(), arrivals_, arrival);
      arrival->cut_off(std::move(refusal));
    }
  }
  return next_look_ = now + kLookPeriod;
}

}  // namespace yearworm

#include "services/common/server/grpc/arrival_watch.h"

#include <arpa/inet.h>
#include <linux/tcp.h>

#include <array>
#include <fstream>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "services/common/caller.h"
#include "services/common/server_refusals.h"
#include "services/common/uptime.h"

namespace yearworm {
namespace {

constexpr absl::Duration kLookPeriod = absl::Milliseconds(4);
// What a connection may bring beyond a request's limit, since it carries other calls too. Many
// slow requests divide the second figure among them.
constexpr size_t kMaxSlackBytes = size_t{1} << 20;
constexpr size_t kMaxTotalSlackBytes = size_t{64} << 20;

int PortOf(absl::string_view peer) {
  int port = 0;
  return absl::SimpleAtoi(peer.substr(peer.rfind(':') + 1), &port) ? port : 0;
}

struct OtherEnd {
  explicit OtherEnd(int socket) {
    socklen_t size = sizeof address;
    if (getpeername(socket, &address.any, &size) != 0) address.any.sa_family = AF_UNSPEC;
  }

  bool is_v4() const { return address.any.sa_family == AF_INET; }
  // -1 unless it is a TCP connection.
  int port() const {
    if (is_v4()) return ntohs(address.v4.sin_port);
    return address.any.sa_family == AF_INET6 ? ntohs(address.v6.sin6_port) : -1;
  }
  bool Is(absl::string_view peer) const {
    std::array<char, INET6_ADDRSTRLEN> host{};
    inet_ntop(address.any.sa_family,
              is_v4() ? static_cast<const void*>(&address.v4.sin_addr) : &address.v6.sin6_addr,
              host.data(), host.size());
    return port() == PortOf(peer) &&
           NetworkOf(absl::StripPrefix(host.data(), "::ffff:")) == NetworkOf(peer);
  }

  union {
    sockaddr any;
    sockaddr_in v4;
    sockaddr_in6 v6;
  } address{};
};

// No file descriptor of this process has as high a number.
int DescriptorLimit() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "FDSize:") continue;
  int limit = 0;
  status >> limit;
  return limit;
}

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
  FindSockets(now);
  struct Link {
    int arrivals = 0;
    std::optional<uint64_t> bytes;
  };
  absl::flat_hash_map<absl::string_view, Link> links;
  for (const Arrival& arrival : arrivals_) ++links[arrival.peer].arrivals;
  const size_t slack = std::min(kMaxSlackBytes, kMaxTotalSlackBytes / arrivals_.size());
  const auto check = [&](const Arrival& arrival) -> absl::Status {
    if (now > arrival.start + arrival.limits.time) {
      return absl::DeadlineExceededError("The request took too long to arrive.");
    }
    if (arrival.socket.value_or(-1) < 0) return absl::OkStatus();
    Link& link = links[arrival.peer];
    if (!link.bytes) link.bytes = BytesReceived(*arrival.socket);
    if (link.bytes <= arrival.bytes_before + arrival.limits.bytes + slack) return absl::OkStatus();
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

// gRPC does not tell a call's socket, so all of the process's are asked for their other ends.
void ArrivalWatch::FindSockets(absl::Duration now) {
  absl::flat_hash_map<int, std::vector<Arrival*>> by_port;
  for (Arrival& arrival : arrivals_) {
    if (arrival.socket || arrival.limits.trusted || now - arrival.start < kLookPeriod) continue;
    arrival.socket = -1;
    by_port[PortOf(arrival.peer)].push_back(&arrival);
  }
  for (int socket = 0, limit = by_port.empty() ? 0 : DescriptorLimit(); socket < limit; ++socket) {
    const OtherEnd other_end(socket);
    const auto late = by_port.find(other_end.port());
    if (late == by_port.end()) continue;
    const uint64_t bytes = BytesReceived(socket);
    for (Arrival* arrival : late->second) {
      if (!other_end.Is(arrival->peer)) continue;
      arrival->socket = socket;
      arrival->bytes_before = bytes;
    }
  }
}

}  // namespace yearworm

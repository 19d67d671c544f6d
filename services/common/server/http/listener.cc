#include "services/common/server/http/listener.h"

// clang-format off: It has to come before Boost's headers.
#include "services/common/server/http/socket.h"
// clang-format on

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <future>
#include <optional>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "api/refusal.h"
#include "services/common/caller.h"
#include "services/common/uptime.h"

namespace yearworm::http {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

// How often the time limits are looked at.
constexpr std::chrono::milliseconds kSweepPeriod{250};
constexpr std::chrono::milliseconds kDrainSweepPeriod{10};
constexpr size_t kMaxUnsentBytes = size_t{256} << 20;
// What one address may hold before it has to leave some for others.
constexpr size_t kConnectionAllowance = 256;

// In gRPC's form. An IPv4 client has the same on an IPv6 socket.
std::string NameOf(const tcp::endpoint& peer) {
  asio::ip::address address = peer.address();
  if (address.is_v6() && address.to_v6().is_v4_mapped()) {
    address = asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6());
  }
  return absl::StrCat(address.is_v6() ? "ipv6:" : "ipv4:", address.to_string(), ":", peer.port());
}

prometheus::Counter& Dropped(Metrics& metrics, const std::string& cause) {
  return metrics.Counter("yearworm_http_dropped_connections_total",
                         "HTTP connections that were closed at a limit, by cause.",
                         {{"cause", cause}});
}

}  // namespace

// Once it listens, this is for the event loop only.
struct Listener::State {
  State(asio::io_context& io, ConnectionContext shared, Metrics& metrics)
      : network(io),
        context(std::move(shared)),
        open(metrics.Gauge("yearworm_http_connections", "Open connections to the HTTP port.")),
        too_many(Dropped(metrics, "too_many")),
        too_slow(Dropped(metrics, "too_slow")) {}

  absl::StatusOr<int> Listen(const std::string& address) {
    const size_t colon = address.rfind(':');
    int port = -1;
    if (colon == std::string::npos || !absl::SimpleAtoi(address.substr(colon + 1), &port) ||
        port < 0 || port > 0xffff) {
      return absl::InvalidArgumentError("--http-listen takes HOST:PORT, such as 127.0.0.1:7412.");
    }
    const std::string host(
        absl::StripSuffix(absl::StripPrefix(address.substr(0, colon), "["), "]"));
    try {
      const auto found = tcp::resolver(network).resolve(host, "0", tcp::resolver::passive);
      acceptor = tcp::acceptor(network, tcp::endpoint(found.begin()->endpoint().address(), port));
      return acceptor.local_endpoint().port();
    } catch (const boost::system::system_error& error) {
      return absl::FailedPreconditionError(absl::StrCat("Cannot listen for HTTP on ", address, ": ",
                                                        error.code().message(),
                                                        ". Choose another --http-listen."));
    }
  }

  void Accept() {
    if (context.draining || std::exchange(accepting, true)) return;
    acceptor.async_accept(network.get_executor(), peer,
                          [this](error_code error, TcpSocket accepted) {
                            accepting = false;
                            // There may be no file left. The next sweep tries again.
                            if (error) return;
                            Admit(std::move(accepted));
                            Accept();
                          });
  }

  void Admit(TcpSocket accepted) {
    std::string address = NameOf(peer);
    const std::string owner = NetworkOf(address);
    FairPool::Lease place = places->Open(owner);
    if (!place.Resize(1)) return too_many.Increment();
    sockets.push_back(std::make_shared<Socket>(std::move(accepted), tls.get(), std::move(place),
                                               unsent.Open(owner)));
    open.Set(places->used());
    ServeConnection(context, sockets.back(), std::move(address));
  }

  void Sweep() {
    const absl::Duration now = Uptime();
    std::erase_if(sockets, [&](const std::shared_ptr<Socket>& socket) {
      if (!socket->closed() && socket->IsOverdue(now)) {
        if (!socket->idle()) too_slow.Increment();
        socket->Close();
      }
      if (now >= stop_time || (context.draining && socket->idle())) socket->Close();
      return socket->closed();
    });
    open.Set(places->used());
    // Posted, so that the closed sockets' callbacks run first.
    if (context.draining && sockets.empty())
      return asio::post(network, [this] { all_closed.set_value(); });
    Accept();
    timer.expires_after(context.draining ? kDrainSweepPeriod : kSweepPeriod);
    timer.async_wait([this](error_code) { Sweep(); });
  }

  asio::io_context& network;
  ConnectionContext context;
  prometheus::Gauge& open;
  prometheus::Counter& too_many;
  prometheus::Counter& too_slow;
  std::shared_ptr<TlsSetup> tls;
  // Both by network address.
  std::optional<FairPool> places;
  FairPool unsent{kMaxUnsentBytes, /*allowance=*/0};

  tcp::acceptor acceptor{network};
  tcp::endpoint peer;
  bool accepting = false;
  asio::steady_timer timer{network};
  std::vector<std::shared_ptr<Socket>> sockets;
  absl::Duration stop_time = absl::InfiniteDuration();

  std::promise<void> all_closed;
  // Valid from Start() until Stop().
  std::future<void> closing;
};

Listener::Listener(EventLoop& loop, ConnectionContext context, Metrics& metrics)
    : state_(std::make_unique<State>(loop.io(), std::move(context), metrics)) {}

Listener::~Listener() = default;

absl::StatusOr<int> Listener::Start(const std::string& address, int max_connections,
                                    const std::string& tls_cert, const std::string& tls_key) {
  State& state = *state_;
  if (!tls_cert.empty()) {
    ASSIGN_OR_RETURN(state.tls, LoadTls(tls_cert, tls_key));
  }
  ASSIGN_OR_RETURN(const int port, state.Listen(address));
  state.places.emplace(max_connections, kConnectionAllowance);
  state.closing = state.all_closed.get_future();
  asio::post(state.network, [&state] { state.Sweep(); });
  return port;
}

void Listener::BeginDrain() {
  asio::post(state_->network, [&state = *state_] {
    if (std::exchange(state.context.draining, true)) return;
    error_code ignored;
    state.acceptor.close(ignored);
    state.timer.cancel();
  });
}

void Listener::Stop(absl::Time deadline) {
  State& state = *state_;
  if (!state.closing.valid()) return;
  BeginDrain();
  asio::post(state.network,
             [&state, left = deadline - absl::Now()] { state.stop_time = Uptime() + left; });
  state.closing.get();
}

}  // namespace yearworm::http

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

#include "absl/time/clock.h"
#include "api/refusal.h"
#include "services/common/caller.h"
#include "services/common/log.h"
#include "services/common/server/acceptor.h"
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

prometheus::Counter& Dropped(Metrics& metrics, const std::string& cause) {
  return metrics.Counter("yearworm_http_dropped_connections_total",
                         "HTTP connections that were closed at a limit, by cause.",
                         {{"cause", cause}});
}

}  // namespace

// Once it listens, this is for the event loop only.
struct Listener::State {
  State(EventLoop& loop, ConnectionContext shared, Metrics& metrics)
      : network(loop.io()),
        acceptor(loop, std::bind_front(&State::Admit, this)),
        context(std::move(shared)),
        open(metrics.Gauge("yearworm_http_connections", "Open connections to the HTTP port.")),
        too_many(Dropped(metrics, "too_many")),
        too_slow(Dropped(metrics, "too_slow")) {}

  void Admit(int socket, std::string address, int /*listener*/) {
    // Asio needs the family only to open a socket.
    TcpSocket accepted(network, tcp::v4(), socket);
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
    timer.expires_after(context.draining ? kDrainSweepPeriod : kSweepPeriod);
    timer.async_wait([this](error_code) { Sweep(); });
  }

  asio::io_context& network;
  Acceptor acceptor;
  ConnectionContext context;
  prometheus::Gauge& open;
  prometheus::Counter& too_many;
  prometheus::Counter& too_slow;
  std::shared_ptr<TlsSetup> tls;
  // Both by network address.
  std::optional<FairPool> places;
  FairPool unsent{kMaxUnsentBytes, /*allowance=*/0};

  asio::steady_timer timer{network};
  std::vector<std::shared_ptr<Socket>> sockets;
  absl::Duration stop_time = absl::InfiniteDuration();

  std::promise<void> all_closed;
  // Valid from Start() until Stop().
  std::future<void> closing;
};

Listener::Listener(EventLoop& loop, ConnectionContext context, Metrics& metrics)
    : state_(std::make_unique<State>(loop, std::move(context), metrics)) {}

Listener::~Listener() = default;

absl::StatusOr<int> Listener::Start(const std::string& address, int max_connections,
                                    const std::string& tls_cert, const std::string& tls_key) {
  State& state = *state_;
  if (!tls_cert.empty()) {
    ASSIGN_OR_RETURN(state.tls, LoadTls(tls_cert, tls_key));
  }
  ASSIGN_OR_RETURN(const int port, state.acceptor.Listen(address, "--http-listen"));
  state.places.emplace(max_connections, kConnectionAllowance);
  state.closing = state.all_closed.get_future();
  asio::post(state.network, [&state] {
    state.acceptor.Start();
    state.Sweep();
  });
  return port;
}

void Listener::BeginDrain() {
  asio::post(state_->network, [&state = *state_] {
    if (std::exchange(state.context.draining, true)) return;
    state.acceptor.Close();
    state.timer.cancel();
  });
}

void Listener::Stop(absl::Time deadline) {
  State& state = *state_;
  if (!state.closing.valid()) return;
  BeginDrain();
  asio::post(state.network,
             [&state, left = deadline - absl::Now()] { state.stop_time = Uptime() + left; });
  while (state.closing.wait_for(std::chrono::seconds(1)) == std::future_status::timeout) {
    LogInfo("waiting for HTTP requests and WebSockets to end");
  }
  state.closing.get();
}

}  // namespace yearworm::http

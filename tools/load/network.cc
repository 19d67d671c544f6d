#include "tools/load/network.h"

#include <sys/epoll.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "api/routing.h"
#include "client/rpc/connection.h"
#include "tools/load/websocket_link.h"

namespace yearworm::client {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr char kService[] = "/yearworm.game.v1.GameService/";
constexpr int kTrickle = 8;
constexpr auto kGatheringPause = std::chrono::microseconds(100);
constexpr absl::Duration kFirstPause = absl::Milliseconds(40);
constexpr absl::Duration kLongestPause = absl::Milliseconds(400);
constexpr auto kTryTimeout = seconds(10);
constexpr auto kPatience = seconds(30);
constexpr auto kPatienceAtFirst = seconds(2);

}  // namespace

struct Network::PendingCall {
  const char* method;
  Route route;
  std::string token;
  std::string request;
  Reply reply;
  Instant start = Now();
  int failures = 0;
  std::string response;
  // Set while the try has time left.
  std::optional<decltype(timers_)::iterator> timeout;
};

Network::Network(const LoadPlan& plan, TlsContext tls, LoadResult& result)
    : plan_(plan),
      tls_(std::move(tls)),
      result_(result),
      poller_(epoll_create1(EPOLL_CLOEXEC)),
      links_(std::max<size_t>(plan.connections, plan.addresses.size())),
      run_id_(client::NewRequestId()) {
  std::signal(SIGPIPE, SIG_IGN);
}

Network::~Network() { close(poller_); }

void Network::RunUntil(Instant deadline, const std::function<bool()>& done) {
  while (true) {
    const Instant now = Now();
    while (!timers_.empty() && timers_.begin()->first <= now) {
      timers_.extract(timers_.begin()).mapped()();
    }
    Flush();
    std::erase_if(retired_, [](const auto& link) { return !link->has_calls(); });
    closed_websockets_.clear();
    if (now >= deadline || (done && done())) return;
    Poll(timers_.empty() ? deadline : std::min(deadline, timers_.begin()->first));
  }
}

void Network::Poll(Instant deadline) {
  std::array<epoll_event, 64> events;
  const auto wait = std::chrono::ceil<milliseconds>(deadline - Now());
  // A server on the same machine pays for each time that it wakes the driver, so a trickle of
  // messages is left to gather. The pause counts toward the latencies.
  if (trickling_) std::this_thread::sleep_for(kGatheringPause);
  const int count =
      epoll_wait(poller_, events.data(), events.size(), std::max<int>(wait.count(), 0));
  trickling_ = count > 0 && count < kTrickle;
  for (int i = 0; i < count; ++i) {
    auto* link = static_cast<Link*>(events[i].data.ptr);
    link->Receive();
    // The last bytes and the end of the connection can come as one event.
    if ((events[i].events & EPOLLRDHUP) != 0) link->Receive();
    unflushed_.push_back(link);
    Flush();
  }
}

void Network::Flush() {
  while (!unflushed_.empty()) {
    Link* link = unflushed_.back();
    unflushed_.pop_back();
    link->Flush();
  }
}

const std::shared_ptr<GrpcLink>& Network::LinkWithRoom(size_t connection) {
  connection %= links_.size();
  std::vector<std::shared_ptr<GrpcLink>>& links = links_[connection];
  // A name's addresses are used in turn at first. After a failure, any other may be better.
  for (std::shared_ptr<GrpcLink>& link : links) {
    if (!link->usable()) retired_.push_back(std::exchange(link, Connect(connection, random_())));
    if (link->has_room()) return link;
  }
  if (!links.empty()) ++result_.extra_connections;
  return links.emplace_back(
      Connect(connection, connection / plan_.addresses.size() + links.size()));
}

std::shared_ptr<GrpcLink> Network::Connect(size_t connection, size_t choice) {
  const std::string address(
      absl::StripPrefix(plan_.addresses[connection % plan_.addresses.size()], "dns:///"));
  auto link = std::make_shared<GrpcLink>(address, choice, tls_, stream_limit_);
  Register(*link);
  return link;
}

void Network::Register(Link& link) {
  epoll_event event{.events = EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, .data = {.ptr = &link}};
  epoll_ctl(poller_, EPOLL_CTL_ADD, link.descriptor(), &event);
}

Route Network::RouteTo(const std::string& match_id, size_t connection) const {
  if (!plan_.routed) return {connection};
  const size_t replicas = plan_.addresses.size();
  return {RankReplicas(match_id, replicas)[0] + connection % (links_.size() / replicas) * replicas,
          match_id};
}

CallHandle Network::Open(const char* method, const Route& route, const std::string& token,
                         absl::string_view request, bool two_way, CallHandlers handlers) {
  const CallHead head{absl::StrCat(kService, method), token, route.match_id};
  if (two_way && plan_.over_websocket()) {
    return OpenWebSocket(route.connection, head, request, std::move(handlers));
  }
  const std::shared_ptr<GrpcLink>& link = LinkWithRoom(route.connection);
  unflushed_.push_back(link.get());
  return {link, link->Open(head, request, two_way, std::move(handlers))};
}

CallHandle Network::OpenWebSocket(size_t connection, const CallHead& head,
                                  absl::string_view request, CallHandlers handlers) {
  const std::vector<std::string>& addresses = plan_.websocket_addresses;
  const auto place = websockets_.emplace(websockets_.end());
  handlers.on_close = [this, place, on_close = std::move(handlers.on_close)](const auto& status) {
    closed_websockets_.splice(closed_websockets_.end(), websockets_, place);
    on_close(status);
  };
  *place = std::make_shared<WebSocketLink>(addresses[connection % addresses.size()], random_(),
                                           tls_, random_, head, request, std::move(handlers));
  Register(**place);
  unflushed_.push_back(place->get());
  return {*place};
}

void Network::Send(const CallHandle& call, absl::string_view message) {
  if (const auto link = call.link.lock()) {
    link->Send(call.id, message);
    unflushed_.push_back(link.get());
  }
}

void Network::Cancel(const CallHandle& call) {
  if (const auto link = call.link.lock()) {
    link->Cancel(call.id);
    unflushed_.push_back(link.get());
  }
}

void Network::Nudge(const CallHandle& call) {
  if (const auto link = call.link.lock()) {
    link->Nudge(call.id);
    unflushed_.push_back(link.get());
  }
}

void Network::Call(const char* method, const Route& route, const std::string& token,
                   const google::protobuf::Message& request, Reply reply) {
  Try(std::make_shared<PendingCall>(
      PendingCall{method, route, token, request.SerializeAsString(), std::move(reply)}));
}

void Network::Try(const std::shared_ptr<PendingCall>& call) {
  const auto on_close = [this, call](const absl::Status& status) {
    if (call->timeout) timers_.erase(*call->timeout);
    if (!absl::IsUnavailable(status)) {
      ever_answered_ = true;
    } else if (Now() - call->start < (ever_answered_ ? kPatience : kPatienceAtFirst)) {
      ++call->route.connection;
      return At(RetryTime(status, call->failures++), [this, call] { Try(call); });
    }
    call->reply(status, call->response);
  };
  const CallHandle handle = Open(
      call->method, call->route, call->token, call->request, /*two_way=*/false,
      {[call](absl::string_view message) { call->response = std::string{message}; }, on_close});
  call->timeout = timers_.emplace(Now() + kTryTimeout, [this, call, handle] {
    call->timeout.reset();
    Cancel(handle);
  });
}

Instant Network::RetryTime(const absl::Status& failure, int failures) {
  ++result_.retries;
  const absl::Duration pause = std::min(kFirstPause * (1 << std::min(failures, 8)), kLongestPause) *
                               std::uniform_real_distribution(0.5, 1.0)(random_);
  return Now() +
         absl::ToChronoNanoseconds(RetryDelayOf(failure).value_or(absl::Duration()) + pause);
}

std::string Network::NewRequestId() { return absl::StrCat(run_id_, "-", ++requests_); }

}  // namespace yearworm::client

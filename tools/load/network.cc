#include "tools/load/network.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "api/routing.h"
#include "client/rpc/replicas.h"
#include "tools/load/grpc_link.h"
#include "tools/load/websocket_link.h"

namespace yearworm::client {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr char kService[] = "/yearworm.game.v1.GameService/";
constexpr size_t kMostHandlersAtOnce = 128;
constexpr absl::Duration kFirstPause = absl::Milliseconds(40);
constexpr absl::Duration kLongestPause = absl::Milliseconds(400);
constexpr auto kTryTimeout = seconds(10);
constexpr auto kPatience = seconds(30);
constexpr auto kPatienceAtFirst = seconds(2);

}  // namespace

absl::StatusOr<TlsContext> MakeTlsContext(const TlsOptions& options) {
  namespace ssl = boost::asio::ssl;
  if (!options.enabled && options.ca_file.empty()) return nullptr;
  auto context = std::make_shared<ssl::context>(ssl::context::tls_client);
  context->set_verify_mode(ssl::verify_peer);
  // With no authority to trust, every handshake fails, and the run says so.
  boost::system::error_code ignored;
  if (options.ca_file.empty()) {
    context->set_default_verify_paths(ignored);
  } else {
    RETURN_IF_ERROR(ReadPemFile(options.ca_file).status());
    context->load_verify_file(options.ca_file, ignored);
  }
  return context;
}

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
      io_(std::make_unique<boost::asio::io_context>(BOOST_ASIO_CONCURRENCY_HINT_UNSAFE)),
      links_(std::max<size_t>(plan.connections, plan.addresses.size())),
      run_id_(client::NewRequestId()) {
  // So that the loop waits even when no connection is open.
  io_->get_executor().on_work_started();
}

Network::~Network() = default;

void Network::RunUntil(Instant deadline, const std::function<bool()>& done) {
  while (true) {
    const Instant now = Now();
    while (!timers_.empty() && timers_.begin()->first <= now) {
      timers_.extract(timers_.begin()).mapped()();
    }
    if (now >= deadline || (done && done())) return;
    Poll(timers_.empty() ? deadline : std::min(deadline, timers_.begin()->first));
  }
}

void Network::Poll(Instant deadline) {
  size_t count = io_->run_one_until(deadline);
  while (count > 0 && count < kMostHandlersAtOnce && io_->poll_one() > 0) ++count;
}

const std::shared_ptr<GrpcLink>& Network::LinkWithRoom(size_t connection) {
  connection %= links_.size();
  std::vector<std::shared_ptr<GrpcLink>>& links = links_[connection];
  // A name's addresses are used in turn at first. After a failure, any other may be better.
  for (std::shared_ptr<GrpcLink>& link : links) {
    if (!link->usable()) link = Connect(connection, random_());
    if (link->has_room()) return link;
  }
  if (!links.empty()) ++result_.extra_connections;
  return links.emplace_back(
      Connect(connection, connection / plan_.addresses.size() + links.size()));
}

std::shared_ptr<GrpcLink> Network::Connect(size_t connection, size_t choice) {
  const std::string address(
      absl::StripPrefix(plan_.addresses[connection % plan_.addresses.size()], "dns:///"));
  auto link =
      std::make_shared<GrpcLink>(*io_, Destination{address, choice, tls_.get()}, stream_limit_);
  link->Connect();
  return link;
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
    const std::vector<std::string>& addresses = plan_.websocket_addresses;
    const Destination to{addresses[route.connection % addresses.size()], random_(), tls_.get()};
    return {OpenWebSocket(*io_, to, head, request, std::move(handlers))};
  }
  const std::shared_ptr<GrpcLink>& link = LinkWithRoom(route.connection);
  return {link, link->Open(head, request, two_way, std::move(handlers))};
}

void Network::Send(const CallHandle& call, absl::string_view message) {
  if (const auto link = call.link.lock()) link->Send(call.id, message);
}

void Network::Cancel(const CallHandle& call) {
  if (const auto link = call.link.lock()) link->Cancel(call.id);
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

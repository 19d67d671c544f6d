#include "services/common/server/http/relay.h"

// clang-format off: Boost 1.74 uses <utility> without including it.
#include <utility>
// clang-format on

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "services/common/fair_pool.h"
#include "services/common/server/http/wire_format.h"
#include "services/common/server_refusals.h"
#include "services/common/text/is_one_of.h"

namespace yearworm::http {
namespace {

namespace messages = boost::beast::http;

// More than a clip, or the report of the largest import.
constexpr size_t kMaxRelayedBytes = size_t{128} << 20;

// For the bodies of all requests that one relay holds.
constexpr size_t kRelayedRequestsBytes = size_t{192} << 20;

// Such a header is about one connection, and each side writes its own.
bool IsAboutConnection(absl::string_view name) {
  return IsOneOf(name, {"connection", "content-length", "expect", "keep-alive", "transfer-encoding",
                        "upgrade"});
}

void RefuseWith(Exchange& exchange, const absl::Status& refusal) {
  Response response = EmptyResponse(kConnectJson, refusal);
  exchange.Respond(response.head, std::move(response.body));
}

struct HostAndPortOfUrl {
  std::string host;
  std::string port;
};

class RelayedRequest : public std::enable_shared_from_this<RelayedRequest> {
 public:
  RelayedRequest(EventLoop& loop, std::shared_ptr<Exchange> exchange,
                 std::shared_ptr<FairPool::Lease> memory)
      : exchange_(std::move(exchange)),
        memory_(std::move(memory)),
        resolver_(loop.io()),
        stream_(loop.io()) {}

  void Send(const HostAndPortOfUrl& server, const Caller& caller, std::string body,
            absl::Duration time_limit) {
    const RequestHead& head = exchange_->request();
    request_.method_string(head.method);
    request_.target(head.path);
    for (const auto& [name, value] : head.headers) {
      if (!IsAboutConnection(name)) request_.insert(name, value);
    }
    request_.erase("x-forwarded-for");
    if (caller.role != Caller::Role::kOperator) {
      request_.set(kFromOutsideHeader, "true");
      // An IPv6 network is eight bytes of any value.
      request_.set("x-forwarded-for", absl::CEscape(caller.network));
    }
    request_.keep_alive(false);
    request_.content_length(body.size());
    request_.body() = std::move(body);
    response_.body_limit(kMaxRelayedBytes);
    response_.skip(head.method == "HEAD");

    exchange_->WhenOver([self = shared_from_this()] {
      self->exchange_ = nullptr;
      self->stream_.close();
    });
    stream_.expires_after(absl::ToChronoSeconds(time_limit));
    resolver_.async_resolve(
        server.host, server.port,
        [next = Then(&RelayedRequest::Connect)](boost::system::error_code error, auto addresses) {
          next.self->addresses_ = std::move(addresses);
          next(error);
        });
  }

 private:
  // What to do when a step has ended, unless it has failed or the caller has gone.
  struct Next {
    std::shared_ptr<RelayedRequest> self;
    void (RelayedRequest::*step)();

    void operator()(boost::system::error_code error, const auto&... /*result*/) const {
      if (self->exchange_ == nullptr) return;
      error ? self->Fail() : (*self.*step)();
    }
  };
  Next Then(void (RelayedRequest::*step)()) { return {shared_from_this(), step}; }

  void Connect() { stream_.async_connect(addresses_, Then(&RelayedRequest::Write)); }

  void Write() { messages::async_write(stream_, request_, Then(&RelayedRequest::Read)); }

  void Read() { messages::async_read(stream_, input_, response_, Then(&RelayedRequest::Answer)); }

  void Answer() {
    auto response = response_.release();
    ResponseHead head{static_cast<int>(response.result_int())};
    for (const auto& field : response) {
      const std::string name = absl::AsciiStrToLower(std::string(field.name_string()));
      if (!IsAboutConnection(name)) head.headers.emplace_back(name, std::string(field.value()));
    }
    exchange_->Respond(head, std::move(response.body()));
  }

  void Fail() {
    RefuseWith(*exchange_,
               Refusal(REASON_DECK_UNAVAILABLE, "The songs are out of reach. Try again."));
  }

  // Null once its exchange is over.
  std::shared_ptr<Exchange> exchange_;
  const std::shared_ptr<FairPool::Lease> memory_;
  boost::asio::ip::tcp::resolver resolver_;
  boost::asio::ip::tcp::resolver::results_type addresses_;
  boost::beast::tcp_stream stream_;
  messages::request<messages::string_body> request_;
  boost::beast::flat_buffer input_;
  messages::response_parser<messages::string_body> response_;
};

absl::StatusOr<HostAndPortOfUrl> ServerAt(const std::string& url) {
  absl::string_view rest = absl::StripSuffix(url, "/");
  const bool is_http = absl::ConsumePrefix(&rest, "http://");
  const size_t colon = rest.rfind(':');
  const std::string port(rest.substr(colon + 1));
  if (int number = 0;
      !is_http || !absl::SimpleAtoi(port, &number) || number < 1 || number > 0xffff) {
    return absl::InvalidArgumentError(absl::StrCat("Requests cannot be passed on to \"", url,
                                                   "\". Give a URL like http://127.0.0.1:7422."));
  }
  return HostAndPortOfUrl{
      std::string(absl::StripSuffix(absl::StripPrefix(rest.substr(0, colon), "["), "]")), port};
}

}  // namespace

absl::StatusOr<HttpServer::PageHandler> RelayTo(EventLoop& loop, const RelayOptions& options) {
  ASSIGN_OR_RETURN(const auto server, ServerAt(options.url));
  const auto pool = std::make_shared<FairPool>(kRelayedRequestsBytes, 0);
  return [&loop, server, options, pool](const std::shared_ptr<Exchange>& exchange,
                                        const Caller& caller) {
    const RequestHead& head = exchange->request();
    size_t bytes = head.Header("transfer-encoding").empty() ? 0 : options.max_request_bytes;
    if (bytes == 0 && !absl::SimpleAtoi(head.Header("content-length"), &bytes)) bytes = 0;
    const auto memory = std::make_shared<FairPool::Lease>(pool->Open(AccountOf(caller)));
    if (!memory->Resize(std::min(bytes, options.max_request_bytes)))
      return RefuseWith(*exchange, Overloaded());
    const auto pass_on = [=, &loop](absl::StatusOr<std::string> body) {
      if (absl::IsCancelled(body.status())) return;
      if (!body.ok()) return RefuseWith(*exchange, RequestTooLarge(options.max_request_bytes));
      std::make_shared<RelayedRequest>(loop, exchange, memory)
          ->Send(server, caller, *std::move(body), options.time_limit);
    };
    exchange->ReadBody(options.max_request_bytes, options.time_limit, pass_on);
  };
}

}  // namespace yearworm::http

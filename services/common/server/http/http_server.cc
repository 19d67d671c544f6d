#include "services/common/server/http/http_server.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "api/refusal.h"
#include "services/common/server/http/post_wire.h"
#include "services/common/text/is_one_of.h"

namespace yearworm::http {
namespace {

constexpr char kJsonSubprotocol[] = "yearworm.v1.json";
constexpr char kBinarySubprotocol[] = "yearworm.v1.proto";

absl::Status BadRequest(absl::string_view why) { return Refusal(REASON_BAD_HTTP_REQUEST, why); }

absl::Status BadContentType(bool streams) {
  return Refusal(REASON_BAD_CONTENT_TYPE,
                 streams ? "This call is a stream, so its Content-Type is application/connect+json "
                           "or application/connect+proto. ListUpdates needs no stream."
                         : "Set the header Content-Type to application/json or application/proto.");
}

// What every response has. `origin` is that of an allowed page, or empty.
Headers CommonHeaders(absl::string_view origin) {
  Headers headers = {{"cache-control", "no-store"}, {"x-content-type-options", "nosniff"}};
  if (origin.empty()) return headers;
  headers.emplace_back("access-control-allow-origin", origin);
  headers.emplace_back("access-control-expose-headers",
                       "yearworm-reason, retry-after, grpc-status, grpc-message, "
                       "grpc-status-details-bin");
  return headers;
}

// A browser asks this before it lets a page make a call to another origin.
void AnswerPreflight(Exchange& exchange, Headers headers) {
  headers.emplace_back("access-control-allow-methods", "POST, GET");
  headers.emplace_back("access-control-allow-headers",
                       exchange.request().Header("access-control-request-headers"));
  headers.emplace_back("access-control-max-age", "7200");
  exchange.Respond({204, std::move(headers)}, "");
}

// The first of ours that the client offers. Empty if there is none.
std::string ChooseSubprotocol(absl::string_view offers) {
  for (absl::string_view offer : absl::StrSplit(offers, ',')) {
    offer = absl::StripAsciiWhitespace(offer);
    if (offer == kJsonSubprotocol || offer == kBinarySubprotocol) return std::string{offer};
  }
  return "";
}

}  // namespace

Caller CallerOf(const RequestHead& request, absl::string_view address_header) {
  return yearworm::CallerOf(
      request.peer, [&](absl::string_view name) { return request.Header(name); }, address_header);
}

HttpServer::HttpServer(EventLoop& loop, Dispatcher& dispatcher, HttpOptions options,
                       std::string address_header, Metrics& metrics, std::function<bool()> is_ready)
    : dispatcher_(dispatcher),
      options_(std::move(options)),
      address_header_(std::move(address_header)),
      metrics_(metrics),
      is_ready_(std::move(is_ready)),
      listener_(loop,
                {.on_request = [this](const auto& exchange) { OnRequest(exchange); },
                 .on_bad_request =
                     [this](Exchange& exchange, int status, absl::string_view why) {
                       Refuse(exchange, status, BadRequest(why), CommonHeaders({}));
                     },
                 .idle_limit = absl::Seconds(options_.idle_seconds)},
                metrics) {}

void HttpServer::AddPages(const std::string& prefix, PageHandler handler) {
  folders_[prefix] = std::move(handler);
}

void HttpServer::AddPage(const std::string& path, PageHandler handler) {
  pages_[path] = std::move(handler);
}

Caller HttpServer::Identify(const RequestHead& request) const {
  Caller caller = CallerOf(request, address_header_);
  caller.from_outside |= options_.for_players;
  return caller;
}

absl::StatusOr<int> HttpServer::Start(const std::string& tls_cert, const std::string& tls_key) {
  for (const Route& route : dispatcher_.routes()) {
    // gRPC's own services are for its port alone.
    const auto* method = route.method.descriptor;
    if (method == nullptr || absl::StartsWith(method->full_name(), "grpc.")) continue;
    if (options_.for_players && method->service()->name() == "AdminService") continue;
    routes_[PathOf(*method)] = &route;
  }
  ASSIGN_OR_RETURN(origins_, AllowedOrigins::Parse(options_.allowed_origins));
  return listener_.Start(options_.listen, options_.max_connections, tls_cert, tls_key);
}

void HttpServer::OnRequest(const std::shared_ptr<Exchange>& exchange) {
  const RequestHead& request = exchange->request();
  if (const auto page = pages_.find(request.path); page != pages_.end()) {
    return page->second(exchange, Identify(request));
  }
  for (const auto& [prefix, handler] : folders_) {
    if (absl::StartsWith(request.path, prefix)) return handler(exchange, Identify(request));
  }
  const absl::string_view origin = request.Header("origin");
  if (!origin.empty() && !origins_.Allows(origin, request.Header("host"))) {
    return Refuse(*exchange, 403,
                  Refusal(REASON_ORIGIN_NOT_ALLOWED,
                          "Pages from this origin may not call the server. Its operator can add "
                          "the origin to --allowed-origins."),
                  CommonHeaders({}));
  }
  Headers headers = CommonHeaders(origin);
  if (request.method == "OPTIONS") return AnswerPreflight(*exchange, std::move(headers));
  if (request.path == "/ready") {
    const bool ready = is_ready_();
    headers.emplace_back("content-type", "text/plain");
    return exchange->Respond({ready ? 200 : 503, std::move(headers)},
                             ready ? "ready\n" : "not ready\n");
  }
  const auto route = routes_.find(request.path);
  if (route == routes_.end()) {
    return Refuse(*exchange, 404,
                  Refusal(REASON_UNKNOWN_CALL,
                          absl::StrCat("This service has no call at that path. Its calls are at "
                                       "paths like ",
                                       routes_.rbegin()->first, ".")),
                  headers);
  }
  if (route->second->method.descriptor->client_streaming()) {
    return ServeWebSocket(*route->second, *exchange, headers);
  }
  ServePost(*route->second, exchange, std::move(headers));
}

void HttpServer::ServePost(const Route& route, const std::shared_ptr<Exchange>& exchange,
                           Headers headers) {
  const RequestHead& request = exchange->request();
  if (request.method != "POST") {
    headers.emplace_back("allow", "POST");
    return Refuse(*exchange, 405, BadRequest("This call takes a POST."), headers);
  }
  const bool streams = route.method.descriptor->server_streaming();
  const std::optional<WireFormat> format = WireFormatOf(request.Header("content-type"), streams);
  if (!format) return Refuse(*exchange, 415, BadContentType(streams), headers);
  const auto [named_by, offered_by] = EncodingHeaders(*format);
  if (!IsOneOf(request.Header(named_by), {"", "identity", "gzip", "deflate"})) {
    const absl::Status refusal =
        Refusal(REASON_UNKNOWN_ENCODING, "Send the message in gzip or deflate, or as it is.");
    headers.emplace_back(offered_by, "gzip,deflate");
    return Refuse(*exchange, EmptyResponse(*format, refusal), refusal, headers);
  }
  dispatcher_.Serve(route, Identify(request), WireOverPost(exchange, *format, std::move(headers)));
}

void HttpServer::ServeWebSocket(const Route& route, Exchange& exchange, const Headers& headers) {
  const RequestHead& request = exchange.request();
  if (!request.wants_websocket) {
    return Refuse(exchange, 400,
                  BadRequest("Over HTTP, this call is a WebSocket: open one at this path."),
                  headers);
  }
  const absl::string_view offers = request.Header("sec-websocket-protocol");
  const std::string subprotocol = ChooseSubprotocol(offers);
  if (subprotocol.empty() && !offers.empty()) {
    return Refuse(exchange, 400,
                  BadRequest(absl::StrCat("The WebSocket's subprotocol must be ", kJsonSubprotocol,
                                          " or ", kBinarySubprotocol, ".")),
                  headers);
  }
  exchange.Upgrade(
      subprotocol, /*json=*/subprotocol != kBinarySubprotocol,
      [&dispatcher = dispatcher_, &route, caller = Identify(request)](
          const std::shared_ptr<Wire>& wire) { dispatcher.Serve(route, caller, wire); });
}

void HttpServer::Refuse(Exchange& exchange, int status, const absl::Status& refusal,
                        const Headers& headers) {
  Response response = EmptyResponse(kConnectJson, refusal);
  response.head.status = status;
  Refuse(exchange, std::move(response), refusal, headers);
}

void HttpServer::Refuse(Exchange& exchange, Response response, const absl::Status& refusal,
                        const Headers& headers) {
  metrics_
      .Counter("yearworm_http_refused_requests_total",
               "HTTP requests that were refused before they reached a call, by reason.",
               {{"reason", ReasonOf(refusal)}})
      .Increment();
  response.head.headers.insert(response.head.headers.end(), headers.begin(), headers.end());
  exchange.Respond(response.head, std::move(response.body));
}

}  // namespace yearworm::http

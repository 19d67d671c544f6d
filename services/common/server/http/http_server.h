// A server's HTTP side: finds the method that a request is for, and hands it to the dispatcher.
// docs/http.md describes what clients see.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_HTTP_HTTP_SERVER_H_
#define YEARWORM_SERVICES_COMMON_SERVER_HTTP_HTTP_SERVER_H_

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "services/common/server/dispatcher.h"
#include "services/common/server/http/allowed_origins.h"
#include "services/common/server/http/listener.h"
#include "services/common/server/http/wire_format.h"

namespace yearworm::http {

struct HttpOptions {
  // HOST:PORT. Empty: there is no HTTP.
  std::string listen;
  // See AllowedOrigins::Parse().
  std::string allowed_origins;
  // Whether every caller counts as coming from outside, and AdminService is left out.
  bool for_players = false;
  int max_connections = 10'000;
  // Longer than the 90 seconds for which proxies commonly keep a connection for reuse.
  int idle_seconds = 120;
};

Caller CallerOf(const RequestHead& request, absl::string_view address_header);

class HttpServer {
 public:
  // Answers what is not a call of the API. It runs on the event loop, with only the request's head
  // read.
  using PageHandler = std::function<void(const std::shared_ptr<Exchange>&, Caller)>;

  // It serves each method of `dispatcher` at /PACKAGE.Service/Method: as a WebSocket if the client
  // streams too, and otherwise by POST. `is_ready` gives the answer to GET /ready. For
  // `address_header`, see CallerOf().
  HttpServer(EventLoop& loop, Dispatcher& dispatcher, HttpOptions options,
             std::string address_header, Metrics& metrics, std::function<bool()> is_ready);

  // Gives `handler` every request whose path begins with `prefix`, from any origin. Call it before
  // Start().
  void AddPages(const std::string& prefix, PageHandler handler);

  // The same for one path.
  void AddPage(const std::string& path, PageHandler handler);

  // Returns the port. The files are in PEM, or empty for no TLS. Fails with a sentence for the
  // operator.
  absl::StatusOr<int> Start(const std::string& tls_cert, const std::string& tls_key);

  // See Listener.
  void BeginDrain() { listener_.BeginDrain(); }
  void Stop(absl::Time deadline) { listener_.Stop(deadline); }

 private:
  Caller Identify(const RequestHead& request) const;
  void OnRequest(const std::shared_ptr<Exchange>& exchange);
  void ServePost(const Route& route, const std::shared_ptr<Exchange>& exchange, Headers headers);
  void ServeWebSocket(const Route& route, Exchange& exchange, const Headers& headers);
  // For a request that reaches no call.
  void Refuse(Exchange& exchange, int status, const absl::Status& refusal, const Headers& headers);
  void Refuse(Exchange& exchange, Response response, const absl::Status& refusal,
              const Headers& headers);

  Dispatcher& dispatcher_;
  const HttpOptions options_;
  const std::string address_header_;
  Metrics& metrics_;
  const std::function<bool()> is_ready_;
  AllowedOrigins origins_;
  // By path.
  std::map<std::string, const Route*> routes_;
  std::map<std::string, PageHandler> pages_;
  // By prefix.
  std::map<std::string, PageHandler> folders_;
  Listener listener_;
};

}  // namespace yearworm::http

#endif  // YEARWORM_SERVICES_COMMON_SERVER_HTTP_HTTP_SERVER_H_

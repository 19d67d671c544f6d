// A service's HTTP side: finds the call that a request is for, and hands it to the service.
// docs/http.md describes what clients see.
#ifndef YEARWORM_SERVICES_COMMON_HTTP_HTTP_SERVER_H_
#define YEARWORM_SERVICES_COMMON_HTTP_HTTP_SERVER_H_

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "services/common/http/allowed_origins.h"
#include "services/common/http/call.h"
#include "services/common/http/listener.h"

namespace yearworm::http {

struct HttpOptions {
  // HOST:PORT. Empty: there is no HTTP.
  std::string listen;
  // See AllowedOrigins::Parse().
  std::string allowed_origins;
  int max_connections = 10'000;
  // Longer than the 90 seconds for which proxies commonly keep a connection for reuse.
  int idle_seconds = 120;
};

class HttpServer {
 public:
  // Runs on the server's thread, and must not block. Only the request's head has been read.
  using Handler = std::function<void(const RequestHead&, std::shared_ptr<Call>)>;
  // The same for what is not a call of the API. It answers by itself, on the listener's thread.
  using PageHandler = std::function<void(Listener&, const std::shared_ptr<Exchange>&)>;

  // `is_ready` gives the answer to GET /ready, on the server's thread.
  HttpServer(HttpOptions options, Metrics& metrics, std::function<bool()> is_ready);

  // Serves `method` at /PACKAGE.Service/Method: as a WebSocket if the client streams too, and
  // otherwise by POST. Call it before Start().
  void Add(const google::protobuf::MethodDescriptor& method, Handler handler);

  // Gives `handler` every request whose path begins with `prefix`, from any origin. Call it before
  // Start().
  void AddPages(const std::string& prefix, PageHandler handler);

  // Returns the port. The files are in PEM, or empty for no TLS. Fails with a sentence for the
  // operator.
  absl::StatusOr<int> Start(const std::string& tls_cert, const std::string& tls_key);

  // See Listener.
  void BeginDrain() { listener_.BeginDrain(); }
  void Stop(absl::Time deadline) { listener_.Stop(deadline); }

 private:
  struct Route {
    const google::protobuf::MethodDescriptor* method;
    Handler handler;
  };

  void OnRequest(const std::shared_ptr<Exchange>& exchange);
  void ServePost(const Route& route, const std::shared_ptr<Exchange>& exchange, Headers headers);
  void ServeWebSocket(const Route& route, Exchange& exchange, const Headers& headers);
  // For a request that reaches no call.
  void Refuse(Exchange& exchange, int status, const absl::Status& refusal, const Headers& headers);

  const HttpOptions options_;
  Metrics& metrics_;
  const std::function<bool()> is_ready_;
  AllowedOrigins origins_;
  // By path.
  std::map<std::string, Route> routes_;
  // By prefix.
  std::map<std::string, PageHandler> pages_;
  // Last, so that its threads end first.
  Listener listener_;
};

}  // namespace yearworm::http

#endif  // YEARWORM_SERVICES_COMMON_HTTP_HTTP_SERVER_H_

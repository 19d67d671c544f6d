#include "services/deck/http/http_transport.h"

#include "absl/strings/str_cat.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::deck {
namespace {

class HttpExchange final : public Exchange {
 public:
  explicit HttpExchange(std::shared_ptr<http::Call> call) : call_(std::move(call)) {}

  void Hold(std::shared_ptr<MemoryBudget::Share> share) override {
    call_->WhenOver([share = std::move(share)] {});
  }
  void Receive(size_t max_bytes, bool trusted, Receiver receiver) override {
    call_->Receive(max_bytes, ArrivalTimeLimit(max_bytes, trusted), std::move(receiver));
  }
  void Answer(absl::StatusOr<std::string> response) override { call_->Answer(std::move(response)); }
  bool cancelled() const override { return call_->over(); }

 private:
  const std::shared_ptr<http::Call> call_;
};

}  // namespace

// A proxy opens a connection for each call that is under way, so there the client is the address
// that the proxy gives, whichever connection it uses.
Origin OriginOf(const http::RequestHead& request) {
  const absl::string_view forwarded = request.Header("x-forwarded-for");
  return {.caller = http::CallerOf(request),
          .client = forwarded.empty()
                        ? absl::StrCat(request.address, " port ", request.port)
                        : absl::StrCat(request.address, " for ", ForwardedNetwork(forwarded)),
          .from_outside = !request.Header(kFromOutsideHeader).empty()};
}

void ServeOverHttp(http::HttpServer& server, const std::weak_ptr<Dispatcher>& dispatcher) {
  const auto& service = *v1::DealRequest::descriptor()->file()->service(0);
  for (const Method& method : Methods()) {
    server.Add(*service.FindMethodByName(method.name),
               [dispatcher, &method](const http::RequestHead& request,
                                     const std::shared_ptr<http::Call>& call) {
                 const std::shared_ptr<Dispatcher> running = dispatcher.lock();
                 if (!running) return call->Cancel();
                 running->Serve(method, OriginOf(request), std::make_shared<HttpExchange>(call));
               });
  }
}

}  // namespace yearworm::deck

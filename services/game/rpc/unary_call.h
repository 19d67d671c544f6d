// A call with one request and one response, on the event loop.
#ifndef YEARWORM_SERVICES_GAME_RPC_UNARY_CALL_H_
#define YEARWORM_SERVICES_GAME_RPC_UNARY_CALL_H_

#include <memory>

#include "api/grpc_status.h"
#include "services/game/rpc/edge.h"
#include "services/game/rpc/requests.h"

namespace yearworm::game {

// It owns itself, and lives until after Finish().
template <typename Request, typename Response>
class UnaryCall {
 public:
  // Either returns a refusal, or returns OK and sees to it that Finish() is called, now or later.
  using Handler = absl::Status (*)(Edge&, UnaryCall&);

  // Accepts the calls of one method from now on. `request_call` is the service's RequestNAME.
  template <typename Service, typename RequestCall>
  static void Serve(Edge& edge, const char* name, Service& service, RequestCall request_call,
                    Handler handler) {
    const auto method = std::make_shared<Method>(edge, name, handler);
    method->request_call = [&edge, &service, request_call](UnaryCall& call) {
      (service.*request_call)(&call.context, &call.request, &call.writer_, &edge.queue, &edge.queue,
                              &call.on_arrival_);
    };
    for (int i = 0; i < kOpenCallSlots; ++i) Await(method);
  }

  // Sends `response`, or the refusal.
  void Finish(const absl::Status& status = absl::OkStatus()) {
    method_->metrics.Record(status.code(), EventLoop::Since(arrival_));
    if (status.ok()) return writer_.Finish(response, grpc::Status::OK, &on_finish_);
    method_->edge.metrics.CountRefusal(status);
    writer_.FinishWithError(ToGrpc(status, context), &on_finish_);
  }

  // Makes a callback for an absl::StatusOr. A failure finishes the call. A value goes to `next`,
  // which is bound as a handler is.
  template <typename Next>
  auto Then(Next next) {
    return [this, next = std::move(next)](const auto& result) {
      const absl::Status status = result.ok() ? next(*result) : result.status();
      if (!status.ok()) Finish(status);
    };
  }

  // The same for the last step: `fill` completes the response.
  template <typename Fill>
  auto Finally(Fill fill) {
    return [this, fill = std::move(fill)](const auto& result) {
      if (result.ok()) fill(*result);
      Finish(result.status());
    };
  }

  grpc::ServerContext context;
  Request request;
  Response response;

 private:
  struct Method {
    Method(Edge& edge, const char* name, Handler handler)
        : edge(edge), metrics(edge.metrics.registry, name), handler(handler) {}
    Edge& edge;
    MethodMetrics metrics;
    Handler handler;
    std::function<void(UnaryCall&)> request_call;
  };

  explicit UnaryCall(std::shared_ptr<Method> method) : method_(std::move(method)) {}

  static void Await(const std::shared_ptr<Method>& method) {
    method->request_call(*new UnaryCall(method));
  }

  void OnArrival(bool ok) {
    if (!ok) {
      delete this;
      return;
    }
    Await(method_);
    arrival_ = EventLoop::Now();
    absl::Status status = CheckSize(request.ByteSizeLong());
    if (status.ok()) status = method_->handler(method_->edge, *this);
    if (!status.ok()) Finish(status);
  }

  const std::shared_ptr<Method> method_;
  grpc::ServerAsyncResponseWriter<Response> writer_{&context};
  EventLoop::Instant arrival_;
  EventLoop::Completion on_arrival_ = [this](bool ok) { OnArrival(ok); };
  EventLoop::Completion on_finish_ = [this](bool) { delete this; };
};

// Lets the handler's type choose the call's.
template <typename Service, typename RequestCall, typename Call>
void ServeUnary(Edge& edge, const char* name, Service& service, RequestCall request_call,
                absl::Status (*handler)(Edge&, Call&)) {
  Call::Serve(edge, name, service, request_call, handler);
}

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_RPC_UNARY_CALL_H_

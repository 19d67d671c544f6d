// A call with one request and one response, as the functions of calls.h see it.
#ifndef YEARWORM_SERVICES_GAME_APP_UNARY_CALL_H_
#define YEARWORM_SERVICES_GAME_APP_UNARY_CALL_H_

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "api/refusal.h"
#include "services/common/server/call.h"
#include "services/game/app/handler_context.h"
#include "services/game/rules/wire.h"

namespace yearworm::game {

// The function for a call takes a shared pointer to one of these. It either returns a refusal, or
// returns OK and sees to it that Finish() is called once, now or later.
template <typename Request>
struct UnaryCall {
  UnaryCall(HandlerContext& context, std::shared_ptr<Call> served)
      : app(context), call(std::move(served)) {}

  void Finish(absl::Status status = absl::OkStatus()) {
    if (review) review(status);
    if (!status.ok()) return call->Finish(status);
    std::string bytes = response.SerializeAsString();
    if constexpr (requires { response.match(); }) {
      rules::BeginField(response.kMatchFieldNumber, view.size(), bytes);
      bytes += view;
    }
    call->Answer(std::move(bytes));
  }

  HandlerContext& app;
  const std::shared_ptr<Call> call;
  const Caller& caller = call->caller();
  Request request;
  ResponseOf<Request> response;
  // The response's `match`, as rules::AppendView() writes it.
  std::string view;
  // Of a read that has waited for a change. See LongPolls.
  FairPool::Lease place_of_wait;
  // If set, it sees how the call ends, and may change that.
  std::function<void(absl::Status&)> review;
};

template <typename Request>
using CallPtr = std::shared_ptr<UnaryCall<Request>>;

// Makes a callback for an absl::StatusOr, which keeps the call alive. A failure finishes the call.
// A value goes to `next`, which is bound as the function for a call is.
template <typename AnyCall, typename Next>
auto Then(std::shared_ptr<AnyCall> call, Next next) {
  return [call = std::move(call), next = std::move(next)](const auto& result) {
    const absl::Status status = result.ok() ? next(*result) : result.status();
    if (!status.ok()) call->Finish(status);
  };
}

// The same for the last step: `fill` gets the value and the response, which it completes.
template <typename AnyCall, typename Fill>
auto Finally(std::shared_ptr<AnyCall> call, Fill fill) {
  return [call = std::move(call), fill = std::move(fill)](auto&& result) {
    if (result.ok()) fill(*result, call->response);
    call->Finish(result.status());
  };
}

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_APP_UNARY_CALL_H_

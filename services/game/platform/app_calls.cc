#include "services/game/platform/app_calls.h"

#include <memory>
#include <utility>

#include "services/common/server/call.h"
#include "services/game/app/admission_control.h"
#include "services/game/platform/registry.h"
#include "services/game/platform/usage.h"
#include "yearworm/game/v1/admin_service.pb.h"
#include "yearworm/game/v1/game_service.pb.h"

namespace yearworm::game {
namespace {

constexpr RequestLimits kAppRequest = {.bytes = 16 << 10, .fields = 100};

// The operator's calls wait for the replicas, and the apps' reads must not wait behind them.
constexpr LaneLimits kRegistryLane = {1, size_t{64} << 20, kUnreadCallBytes};
constexpr LaneLimits kUsageLane = {1, size_t{32} << 20, kUnreadCallBytes};

// `answer` takes the caller, the request and a connection.
template <typename Request, typename Answer>
void AddInLane(Dispatcher& dispatcher, Method::Gate gate, const LaneLimits& lane, Answer answer) {
  const auto run = [answer](
                       const Call& call, const Method::Message& request,
                       Connection& database) -> absl::StatusOr<std::unique_ptr<Method::Message>> {
    ASSIGN_OR_RETURN(auto response,
                     answer(call.caller(), static_cast<const Request&>(request), database));
    return std::make_unique<ResponseOf<Request>>(std::move(response));
  };
  dispatcher.Add(MethodFor<Request>(
      {.gate = gate, .limits = kAppRequest, .lane = &lane, .function = Method::InLane(run)}));
}

template <typename... Requests>
void AddForOperator(Dispatcher& dispatcher, const std::vector<EnvironmentKey>& environment) {
  const auto answer = [&environment](const Caller&, const auto& request, Connection& database) {
    return Registry(database, environment).Answer(request);
  };
  (AddInLane<Requests>(dispatcher, RequireAdmin, kRegistryLane, answer), ...);
}

}  // namespace

void AddAppMethods(Dispatcher& dispatcher, const std::vector<EnvironmentKey>& environment) {
  AddForOperator<v1::CreateAppRequest, v1::ListAppsRequest, v1::UpdateAppRequest,
                 v1::DeleteAppRequest, v1::IssueKeyRequest, v1::RevokeKeyRequest,
                 v1::SetWebhookRequest, v1::GetAppUsageRequest>(dispatcher, environment);
  AddInLane<v1::GetUsageRequest>(
      dispatcher, RequireApp, kUsageLane,
      [](const Caller& caller, const v1::GetUsageRequest& request, Connection& database) {
        return SelectUsage(database, *caller.app(), request.first_day(), request.last_day());
      });
}

}  // namespace yearworm::game

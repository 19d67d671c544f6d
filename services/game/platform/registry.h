// The operator's changes to apps, in PostgreSQL. Each function answers one call, and fails as
// Connection does.
#ifndef YEARWORM_SERVICES_GAME_PLATFORM_REGISTRY_H_
#define YEARWORM_SERVICES_GAME_PLATFORM_REGISTRY_H_

#include <vector>

#include "absl/status/statusor.h"
#include "services/common/apps.h"
#include "services/common/database.h"
#include "yearworm/game/v1/app.pb.h"

namespace yearworm::game {

class Registry {
 public:
  Registry(Connection& connection, const std::vector<EnvironmentKey>& environment)
      : connection_(connection), environment_(environment) {}

  absl::StatusOr<v1::CreateAppResponse> Answer(const v1::CreateAppRequest& request);
  absl::StatusOr<v1::ListAppsResponse> Answer(const v1::ListAppsRequest& request);
  absl::StatusOr<v1::UpdateAppResponse> Answer(const v1::UpdateAppRequest& request);
  absl::StatusOr<v1::DeleteAppResponse> Answer(const v1::DeleteAppRequest& request);
  absl::StatusOr<v1::IssueKeyResponse> Answer(const v1::IssueKeyRequest& request);
  absl::StatusOr<v1::RevokeKeyResponse> Answer(const v1::RevokeKeyRequest& request);
  absl::StatusOr<v1::SetWebhookResponse> Answer(const v1::SetWebhookRequest& request);
  absl::StatusOr<v1::GetAppUsageResponse> Answer(const v1::GetAppUsageRequest& request);

 private:
  // Refuses with APP_NOT_FOUND unless the app is there, and is not being deleted.
  absl::Status CheckExists(const std::string& app);
  // Runs a change that gives a row if it has found the app, and waits for the replicas to follow.
  absl::Status Change(absl::string_view what, const std::string& app, const char* sql,
                      std::vector<Parameter> parameters);
  bool IsInEnvironment(absl::string_view app) const;

  Connection& connection_;
  const std::vector<EnvironmentKey>& environment_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_PLATFORM_REGISTRY_H_

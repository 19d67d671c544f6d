// The operators' calls about what apps have stored.

#include <map>

#include "services/common/log.h"
#include "services/game/app/calls.h"

namespace yearworm::game {
namespace {

using PurgeCall = CallPtr<v1::PurgeAppRequest>;

constexpr int kMaxPurgedAtOnce = 500;

absl::Status DeleteEach(const PurgeCall& call,
                        const std::shared_ptr<std::vector<DirectoryEntry>>& left) {
  if (left->empty()) {
    LogInfo("purged an app",
            {{"app", call->request.app()}, {"matches", absl::StrCat(call->response.matches())}});
    call->Finish();
    return absl::OkStatus();
  }
  call->app.matches.Delete(left->back().match_id, Then(call, [call, left](bool /*existed*/) {
                             left->pop_back();
                             return DeleteEach(call, left);
                           }));
  return absl::OkStatus();
}

}  // namespace

absl::Status ListApps(const CallPtr<v1::ListAppsRequest>& call) {
  HandlerContext& app = call->app;
  if (!app.shared.database_available) return DatabaseUnavailable();
  app.shared.directory.ListApps(Finally(
      call, [&app](const std::vector<v1::AppSummary>& stored, v1::ListAppsResponse& response) {
        std::map<std::string, v1::AppSummary> by_name;
        for (const v1::AppSummary& summary : stored) by_name[summary.name()] = summary;
        for (const AppKey& key : app.admission.app_keys()) {
          by_name[key.name].set_name(key.name);
          by_name[key.name].set_has_key(true);
        }
        for (const auto& [name, summary] : by_name) *response.add_apps() = summary;
      }));
  return absl::OkStatus();
}

absl::Status PurgeApp(const PurgeCall& call) {
  HandlerContext& app = call->app;
  const std::string& name = call->request.app();
  if (!rules::IsUsableId(name)) {
    return Refusal(REASON_BAD_APP, "Name the app to purge, as ListApps gives it.");
  }
  if (app.admission.HasKey(name)) {
    return Refusal(REASON_APP_HAS_KEY,
                   "That app still has a key. Remove its keys first, and restart the services.");
  }
  if (!app.shared.database_available) return DatabaseUnavailable();
  const auto erase = [call](const std::vector<DirectoryEntry>& matches) {
    call->response.set_matches(matches.size());
    return DeleteEach(call, std::make_shared<std::vector<DirectoryEntry>>(matches));
  };
  // The groups go first, since it is by the matches that they are found.
  app.shared.groups.DeleteGroupsOfApp(
      name, Then(call, [call, erase](bool /*had_standings*/) {
        call->app.shared.directory.ListMatches(
            kOperator, {.scope = {.app = call->request.app()}, .limit = kMaxPurgedAtOnce},
            Then(call, erase));
        return absl::OkStatus();
      }));
  return absl::OkStatus();
}

}  // namespace yearworm::game

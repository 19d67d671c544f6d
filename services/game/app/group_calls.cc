// The calls about a group's standings and its memory of songs.

#include "absl/strings/numbers.h"
#include "services/common/paging.h"
#include "services/game/app/calls.h"

namespace yearworm::game {

absl::Status ListStandings(const CallPtr<v1::ListStandingsRequest>& call) {
  const v1::ListStandingsRequest& request = call->request;
  ASSIGN_OR_RETURN(const Scope scope, call->app.admission.ScopeFor(call->caller, request.group(),
                                                                   request.person_id()));
  if (scope.group_id.empty() && scope.person_id.empty()) {
    return BadGroup("Say whose standings to list: a group's, or a person's.");
  }
  ASSIGN_OR_RETURN(const int page_size, PageSize(request.page_size()));
  int skip = 0;
  if (!request.page_token().empty() &&
      (!absl::SimpleAtoi(request.page_token(), &skip) || skip < 0)) {
    return BadPageToken();
  }
  if (!call->app.shared.database_available) return DatabaseUnavailable();
  const auto fill = [=](const std::vector<v1::Standing>& standings, auto& response) {
    const int found = static_cast<int>(standings.size());
    for (int i = 0; i < std::min(found, page_size); ++i) *response.add_standings() = standings[i];
    if (found > page_size) response.set_next_page_token(absl::StrCat(skip + page_size));
  };
  // One more than a page tells whether another follows.
  call->app.shared.groups.ListStandings(AccountOf(call->caller), scope, skip, page_size + 1,
                                        Finally(call, fill));
  return absl::OkStatus();
}

absl::Status ResetGroup(const CallPtr<v1::ResetGroupRequest>& call) {
  const v1::ResetGroupRequest& request = call->request;
  ASSIGN_OR_RETURN(const Scope scope,
                   call->app.admission.ScopeFor(call->caller, request.group(), ""));
  if (scope.group_id.empty()) return BadGroup("Say which group to reset.");
  if (!request.heard_songs() && !request.standings()) {
    return BadGroup("Say what to reset: the heard songs, the standings, or both.");
  }
  if (!call->app.shared.database_available) return DatabaseUnavailable();
  GroupRecords& groups = call->app.shared.groups;
  const std::string owner = AccountOf(call->caller);
  const auto reset_standings = [=, &groups](bool /*had_songs*/) {
    if (call->request.standings()) {
      groups.DeleteStandings(owner, scope, Finally(call, [](bool, const auto&) {}));
    } else {
      call->Finish();
    }
    return absl::OkStatus();
  };
  if (!request.heard_songs()) return reset_standings(false);
  groups.DeleteHeardSongs(owner, scope.group_id, Then(call, reset_standings));
  return absl::OkStatus();
}

}  // namespace yearworm::game

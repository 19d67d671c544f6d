// The calls that erase a player.

#include "services/game/app/calls.h"
#include "services/game/match/erasure.h"

namespace yearworm::game {
namespace {

using Place = std::shared_ptr<FairPool::Lease>;

absl::StatusOr<Place> TakePlace(HandlerContext& app, const std::string& owner) {
  if (!app.shared.database_available) return DatabaseUnavailable();
  auto place = std::make_shared<FairPool::Lease>(app.erasures.Open(owner));
  if (!place->Resize(1)) return Overloaded();
  return place;
}

}  // namespace

absl::Status ErasePerson(const CallPtr<v1::ErasePersonRequest>& call) {
  HandlerContext& app = call->app;
  const std::string& app_name = *call->caller.app();
  RETURN_IF_ERROR(rules::CheckPersonId(call->request.person_id()));
  const std::string owner = AccountOf(call->caller);
  ASSIGN_OR_RETURN(const Place place, TakePlace(app, owner));
  ErasePersonEverywhere(app.matches, owner, app_name, call->request.person_id(),
                        Finally(call, [place](int changed, v1::ErasePersonResponse& response) {
                          response.set_matches(changed);
                        }));
  return absl::OkStatus();
}

absl::Status ErasePlayer(const CallPtr<v1::ErasePlayerRequest>& call) {
  HandlerContext& app = call->app;
  ASSIGN_OR_RETURN(const Place place, TakePlace(app, kOperator));
  const auto report = [call, place](int changed) {
    if (changed == 0) {
      return Refusal(
          REASON_PLAYER_NOT_FOUND,
          "Nobody in that match or its rematches has that name. It may be erased already.");
    }
    call->response.set_matches(changed);
    call->Finish();
    return absl::OkStatus();
  };
  const auto erase = [call, report, &app](const CurrentMatch& current) {
    EraseNameFromRematches(app.matches, kOperator, current.match->position().match_id,
                           call->request.name(), Then(call, report));
    return absl::OkStatus();
  };
  app.matches.Submit(call->request.match_id(),
                     ReadRequest{AsTrusted(call->caller), Then(call, erase)});
  return absl::OkStatus();
}

}  // namespace yearworm::game

#include "services/game/match/match_request.h"

#include "api/refusal.h"

namespace yearworm::game {

void Refuse(MatchRequest& request, const absl::Status& refusal) {
  std::visit([&](auto& kind) { kind.done(refusal); }, request);
}

absl::Status MatchNotFound() {
  return Refusal(REASON_MATCH_NOT_FOUND, "There is no match with that id.");
}

absl::Status BadToken() {
  return Refusal(REASON_BAD_TOKEN, "The access token is missing, or is not one of this match's.");
}

absl::Status PlayerRemoved() {
  return Refusal(REASON_PLAYER_DEPARTED, "You were removed from this match.");
}

}  // namespace yearworm::game

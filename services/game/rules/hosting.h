// How the host keeps order among strangers (A11). All of it stays open after the end, since a
// finished match can still be watched, and leads to its rematch.
#ifndef YEARWORM_SERVICES_GAME_RULES_HOSTING_H_
#define YEARWORM_SERVICES_GAME_RULES_HOSTING_H_

#include "absl/status/status.h"
#include "services/game/rules/draft.h"

namespace yearworm::game::rules {

absl::Status DecideHosting(Draft& draft, int access_id, const Lock& lock);
absl::Status DecideHosting(Draft& draft, int access_id, const ChangeJoinCode& change);
absl::Status DecideHosting(Draft& draft, int access_id, ChangeWatchCode change);
absl::Status DecideHosting(Draft& draft, int access_id, const RevokeAccess& revoke);
absl::Status DecideHosting(Draft& draft, int access_id, const TransferHost& transfer);
absl::Status DecideHosting(Draft& draft, int access_id, const ReissueHostToken& reissue);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_HOSTING_H_

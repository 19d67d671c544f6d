// Who has reached the target, and who wins (W1 to W4).
#ifndef YEARWORM_SERVICES_GAME_RULES_STANDINGS_H_
#define YEARWORM_SERVICES_GAME_RULES_STANDINGS_H_

#include "services/game/rules/draft.h"

namespace yearworm::game::rules {

// Whether a remaining player holds at least the target.
bool TargetReached(const Draft& draft);

// Whether the match ends with this round (W1, G4).
bool IsLastRound(const State& state);

// Ends the match, and ranks the remaining players. A card that is still face down must have been
// discarded first.
void DeclareWinners(Draft& draft, v1::EndReason reason);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_STANDINGS_H_

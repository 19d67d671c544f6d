// The part of Apply() that changes timelines and tallies. Stored matches are loaded through it, so
// what it does must never change.
#ifndef YEARWORM_SERVICES_GAME_RULES_HOLDINGS_H_
#define YEARWORM_SERVICES_GAME_RULES_HOLDINGS_H_

#include "services/game/rules/state.h"

namespace yearworm::game::rules {

void AddStarter(const v1::Card& card, Player& player);

// Gives `card` to whoever `result` names, and counts the attempts in their players' tallies.
void AddResult(const v1::Result& result, const v1::Card& card, State& state);

// Takes both back.
void UndoResult(const v1::Result& result, State& state);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_HOLDINGS_H_

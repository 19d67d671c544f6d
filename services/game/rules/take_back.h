// The host's way to undo a slip (A9).
#ifndef YEARWORM_SERVICES_GAME_RULES_TAKE_BACK_H_
#define YEARWORM_SERVICES_GAME_RULES_TAKE_BACK_H_

#include <optional>

#include "services/game/rules/draft.h"

namespace yearworm::game::rules {

// The seat whose turn a take-back would undo. Nothing if there is no such turn.
std::optional<int> SeatToTakeBack(const State& state);

// The caller has checked that the move is legal.
void TakeBack(Draft& draft);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_TAKE_BACK_H_

// Turns a Move message into what it does: who makes it, whether they may, and then the move.
#ifndef YEARWORM_SERVICES_GAME_RULES_MOVE_H_
#define YEARWORM_SERVICES_GAME_RULES_MOVE_H_

#include "absl/status/status.h"
#include "services/game/rules/draft.h"

namespace yearworm::game::rules {

absl::Status DecideMove(Draft& draft, int access_id, const v1::Move& move);

// The refusal for a command that was meant for an earlier card.
absl::Status StaleDraw();

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_MOVE_H_

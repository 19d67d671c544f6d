// Where the moves of Together differ from those of a turn: who may make them, when, and what they
// do.
#ifndef YEARWORM_SERVICES_GAME_RULES_ROUND_MOVES_H_
#define YEARWORM_SERVICES_GAME_RULES_ROUND_MOVES_H_

#include <span>
#include <vector>

#include "services/game/rules/move_table.h"

namespace yearworm::game::rules {

// The whole table for Together, in the same order as `turn_rules`.
std::vector<MoveRule> TogetherRules(std::span<const MoveRule> turn_rules);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_ROUND_MOVES_H_

// The host's way to undo a slip (A9).
#ifndef YEARWORM_SERVICES_GAME_RULES_TAKE_BACK_H_
#define YEARWORM_SERVICES_GAME_RULES_TAKE_BACK_H_

#include "absl/container/inlined_vector.h"
#include "services/game/rules/draft.h"

namespace yearworm::game::rules {

// A round of Together is the turn of all.
inline constexpr int kEverySeat = -1;

struct TurnOfSeat {
  int number;
  int seat;
};

// The turns that a take-back could undo, the later one first.
absl::InlinedVector<TurnOfSeat, 2> TurnsWithinReach(const State& state);

// Undoes the turn of this number, or for 0 the latest within reach. The caller has checked that the
// move is legal.
void TakeBack(Draft& draft, int number);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_TAKE_BACK_H_

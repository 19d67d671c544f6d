// How a card comes out for every seat of a Together match (E5, E6). The caller has checked that the
// move is legal.
#ifndef YEARWORM_SERVICES_GAME_RULES_ROUND_RESULT_H_
#define YEARWORM_SERVICES_GAME_RULES_ROUND_RESULT_H_

#include "services/game/rules/draft.h"

namespace yearworm::game::rules {

// It counts an answer or a departure that is in the same row.
void RevealRound(Draft& draft);
void OverrideInRound(Draft& draft, int author);
void CorrectRoundYear(Draft& draft, int year);

inline bool HasAnswered(const stored::Answer& answer) {
  return answer.has_slot() || answer.has_guess() || answer.bought();
}

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_ROUND_RESULT_H_

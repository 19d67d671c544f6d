// What one slot and guess are worth under a match's settings, in a turn and in Together alike.
#ifndef YEARWORM_SERVICES_GAME_RULES_JUDGING_H_
#define YEARWORM_SERVICES_GAME_RULES_JUDGING_H_

#include "services/game/rules/timeline.h"
#include "yearworm/game/v1/match.pb.h"

namespace yearworm::game::rules {

// Sets `name_right` and `near_miss` from the verdicts.
void JudgeName(const v1::Settings& settings, bool challenger, v1::Attempt& attempt);

// Sets `slot_right` and `year_right`, and gives whether the attempt is good enough for the card.
bool JudgeForCard(const v1::Settings& settings, RightSlots right, int year, v1::Attempt& attempt);

// Whether the name is good enough for a token.
bool NamedForBonus(const v1::Settings& settings, const v1::Attempt& attempt);

// Whether a name was typed, and counts as wrong (N5).
inline bool IsOverridable(const v1::Attempt& attempt) {
  return !attempt.name_right() && (attempt.title_verdict() != v1::VERDICT_UNSPECIFIED ||
                                   attempt.artist_verdict() != v1::VERDICT_UNSPECIFIED);
}

void MarkOverridden(v1::Attempt& attempt);

// Gives the card to `seat`, at `index` of its timeline.
void Award(v1::CardFate fate, int seat, int index, v1::Result& result);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_JUDGING_H_

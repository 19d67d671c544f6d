// The course of a round of Together, from the draw to the next card (E1 to E9). The caller has
// checked that the move is legal.
#ifndef YEARWORM_SERVICES_GAME_RULES_ROUND_H_
#define YEARWORM_SERVICES_GAME_RULES_ROUND_H_

#include "services/game/rules/draft.h"

namespace yearworm::game::rules {

// Deals everyone the same starter, and begins the first round.
void BeginFirstRound(Draft& draft);

void PlayForAll(Draft& draft);

// These five change one seat's answer. It stays in the secret part of the row (E3).
void PlaceSealed(Draft& draft, int seat, int slot);
// `keeps_part` says that some of it is from the seat's earlier guess.
void GuessSealed(Draft& draft, int seat, v1::Guess guess, bool keeps_part);
void WithdrawSealed(Draft& draft, int seat);
void Commit(Draft& draft, int seat);
void BuySealed(Draft& draft, int seat);

// Turns the card if the others were waiting only for `seat`, which has departed.
void StopAwaiting(Draft& draft, int seat);

// Begins the next round, or ends the match.
void NextRound(Draft& draft);
void ReplaceForAll(Draft& draft);
// Undoes the last card that was revealed.
void TakeRoundBack(Draft& draft);

// What follows when a clock has run out.
void AfterRoundClock(Draft& draft, v1::Clock clock);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_ROUND_H_

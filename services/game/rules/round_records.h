// The part of Apply() for the rounds of Together. Stored matches are loaded through it, so what it
// does with an event must never change.
#ifndef YEARWORM_SERVICES_GAME_RULES_ROUND_RECORDS_H_
#define YEARWORM_SERVICES_GAME_RULES_ROUND_RECORDS_H_

#include "services/game/rules/state.h"

namespace yearworm::game::rules {

// For every seat, or for a latecomer (E1, E8).
void ApplySharedStarter(const v1::Event::StarterDealt& dealt, State& state);

void ApplyRoundStart(int number, State& state);
void ApplyAnswer(const stored::Answer& answer, State& state);
void ClearAnswers(State& state);

// For a reveal, and for settling again. `secret` has the seats whose result is new.
void ApplyRoundResult(const v1::RoundResult& result, const stored::Secret& secret, State& state);
void ApplyRoundTakeBack(int number, State& state);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_ROUND_RECORDS_H_

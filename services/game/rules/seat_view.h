// What a view shows of a seat. Its sealed answer and its result go only to those who may see them.
#ifndef YEARWORM_SERVICES_GAME_RULES_SEAT_VIEW_H_
#define YEARWORM_SERVICES_GAME_RULES_SEAT_VIEW_H_

#include "services/game/rules/rules.h"

namespace yearworm::game::rules {

// Adds the seat's own answer to `view`, as far as this token of the seat may know it (E3, G5).
void ShowOwnAnswer(const State& state, int seat, int access_id, v1::Player& view);

// Adds what anyone in the match may know of a seat in Together.
void ShowInRound(const State& state, int seat, v1::Player& view);

void FillCrowd(const State& state, v1::Crowd& crowd);

// What every view has of them.
void ShowPlayer(const Player& player, v1::Player& view);
void ShowMember(const Person& person, v1::Member& member);

// Takes out of a view what a viewer must not learn (V1).
void HideFromViewers(v1::Match& view);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_SEAT_VIEW_H_

// How people go out of a match (A2, G1). The caller has checked that the move is legal.
#ifndef YEARWORM_SERVICES_GAME_RULES_DEPARTURE_H_
#define YEARWORM_SERVICES_GAME_RULES_DEPARTURE_H_

#include <vector>

#include "services/game/rules/draft.h"

namespace yearworm::game::rules {

// Takes a seat out of the match, with all its members if it is a team.
void Depart(Draft& draft, int seat, bool removed);

// Takes members out of the team in `seat`, and with the last of them the seat.
void DepartFromTeam(Draft& draft, int seat, const std::vector<const Person*>& members,
                    bool removed);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_DEPARTURE_H_

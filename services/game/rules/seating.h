// The part of Apply() that changes who sits where. Stored matches are loaded through it, so what it
// does with an event must never change.
#ifndef YEARWORM_SERVICES_GAME_RULES_SEATING_H_
#define YEARWORM_SERVICES_GAME_RULES_SEATING_H_

#include <string>
#include <vector>

#include "services/game/rules/state.h"

namespace yearworm::game::rules {

// The name of Co-op's one team.
inline constexpr char kCoOpTeamName[] = "Everyone";

void ApplyJoin(const v1::Event::PlayerJoined& join, std::string person_id, State& state);
void ApplyJoin(const v1::Event::MemberJoined& join, std::string person_id, State& state);
void ApplyDeparture(const v1::Event::PlayerDeparted& departure, State& state);
void ApplyDeparture(const v1::Event::MemberDeparted& departure, State& state);
void ApplyReassignment(const v1::Event::SeatReassigned& reassignment, State& state);

// Takes a lobby's new settings. A change to or from Co-op regroups its people (G3).
void ApplySettings(const v1::Settings& chosen, State& state);

// The seats that the people of a Co-op lobby would have in another mode. There may be too many.
std::vector<Player> SeatsAfterCoOp(const State& state);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_SEATING_H_

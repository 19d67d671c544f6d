// What a row means beyond its own match: for the standings, a group's memory of songs, and its app.
#ifndef YEARWORM_SERVICES_GAME_RULES_RECORDS_H_
#define YEARWORM_SERVICES_GAME_RULES_RECORDS_H_

#include <map>
#include <string>

#include "services/game/rules/state.h"
#include "yearworm/game/v1/app_event.pb.h"
#include "yearworm/game/v1/group.pb.h"

namespace yearworm::game::rules {

// The songs that the row takes from the hand and shows or plays, in order (A12).
stored::HeardSongs SongsHeard(const State& before, const stored::Outcome& outcome);

// What tells a player from the others in the standings. Stored standings depend on it.
std::string StandingKey(const Person& person);

// What a finished match adds to the standings, by StandingKey(). Each member of a
// team gets all of its figures. Erased people, and members who have left, are left out. A match
// that expired, or in which no card was revealed, adds nothing (W5).
std::map<std::string, v1::Standing> StandingsOf(const State& finished);

// How many people the row brings into play: all who have a seat at the start, or a latecomer.
int PlayersAdded(const State& before, const stored::Outcome& outcome);

// For the match's app. A team that is named after a person has their person id.
v1::MatchResults ResultsOf(const State& finished);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_RECORDS_H_

// How people come into a match: to a seat of their own, to a team (G1), or to watch.
#ifndef YEARWORM_SERVICES_GAME_RULES_JOINING_H_
#define YEARWORM_SERVICES_GAME_RULES_JOINING_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "services/game/rules/draft.h"

namespace yearworm::game::rules {

absl::Status DecideJoin(Draft& draft, const Join& join);

// People who come with one access token.
struct Newcomers {
  std::vector<std::string> names;
  // One for each name, or none.
  std::vector<std::string> person_ids;
  // The seat that they join, or the team that they form. Empty: each takes a seat.
  std::string team;
  int access_id = 0;
};

// Seats them in a match with these settings, if their names are good and there is room.
absl::Status SeatNewcomers(Draft& draft, const Newcomers& newcomers, const v1::Settings& settings);

// The same for a new match, with the team of each name. An empty one is a seat of one's own.
absl::Status SeatInTeams(Draft& draft, const Newcomers& newcomers,
                         const std::vector<std::string>& teams, const v1::Settings& settings);

// These two check nothing, and give each person a new id.
void SeatPlayer(Draft& draft, const Person& player);
void SeatTeam(Draft& draft, Person team, const std::vector<Person>& members);

// Gives a seat its first card and tokens.
void DealStarter(Draft& draft, int seat);

// The refusal for more seats than a match can have.
absl::Status TooManySeats(const v1::Settings& settings);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_JOINING_H_

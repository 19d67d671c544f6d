// The people in a match's seats: single players, and the members of teams.
#ifndef YEARWORM_CLIENT_TEXT_PEOPLE_H_
#define YEARWORM_CLIENT_TEXT_PEOPLE_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "yearworm/game/v1/match.pb.h"

namespace yearworm::client {

// A team's members, or the single player as if they were one.
std::vector<game::v1::Member> PeopleIn(const game::v1::Player& player);

// A player, a whole team, or one member of a team.
struct Named {
  int seat = 0;
  std::string name;
  int player_id = 0;
  // Of the tokens that may move for them.
  std::vector<int> access_ids;
};

// Seat by seat, each team before its members.
std::vector<Named> EveryoneIn(const game::v1::Match& match);

// Who has this name, in any case. Someone who is still playing is preferred.
std::optional<Named> FindByName(const game::v1::Match& match, absl::string_view name);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_TEXT_PEOPLE_H_

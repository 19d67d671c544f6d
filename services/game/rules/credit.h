// A song's artist credit as a set of names (N2, N7). Pure and thread-safe.
#ifndef YEARWORM_SERVICES_GAME_RULES_CREDIT_H_
#define YEARWORM_SERVICES_GAME_RULES_CREDIT_H_

#include <string>
#include <vector>

#include "services/game/rules/outcome.pb.h"

namespace yearworm::game::rules {

struct Credit {
  // Each is right on its own: the whole credit, the main artist, and the other spellings.
  std::vector<std::string> forms;
  // A person's name that begins the credit, if that is not right on its own.
  std::string first_name;
  // Right only all together, in any order. Two halves of a duo's name count as two.
  std::vector<std::string> names;
  // How many of the first `names` make the main artist.
  size_t main_names = 0;
};

// The song's own main artist holds if someone chose it. Otherwise the credit's punctuation decides,
// so that a deck need not be imported again to have one.
Credit CreditOf(const stored::Song& song);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_CREDIT_H_

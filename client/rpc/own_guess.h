// Which guesses the terminal shows before the reveal.
#ifndef YEARWORM_CLIENT_RPC_OWN_GUESS_H_
#define YEARWORM_CLIENT_RPC_OWN_GUESS_H_

#include "yearworm/game/v1/match.pb.h"

namespace yearworm::client {

// In turns, only a team needs to see its guess. A single player's would show to all who share the
// terminal.
inline void KeepOnlyTeamsGuess(game::v1::Match& view) {
  if (view.has_crowd()) return;
  for (game::v1::Player& player : *view.mutable_players()) {
    if (player.members().empty()) player.clear_answer();
  }
}

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_RPC_OWN_GUESS_H_

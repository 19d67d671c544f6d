// Lets code that knows turns play one seat of Together.
#ifndef YEARWORM_CLIENT_BOTS_FOCUS_H_
#define YEARWORM_CLIENT_BOTS_FOCUS_H_

#include "yearworm/game/v1/match.pb.h"

namespace yearworm::bots {

// Makes a Together view read as if it were the turn of `view.players(index)`: that is the active
// seat, and the turn has its slot, whether it has guessed, and its result.
inline void FocusOn(int index, game::v1::Match& view) {
  const game::v1::Player& player = view.players(index);
  game::v1::Turn& turn = *view.mutable_turn();
  view.set_active_seat(index);
  player.answer().has_slot() ? turn.set_slot(player.answer().slot()) : turn.clear_slot();
  turn.set_has_guess(player.answer().has_guess());
  if (!turn.has_result()) return;
  *turn.mutable_result() = player.result();
  *turn.mutable_result()->mutable_card() = view.crowd().result().card();
}

}  // namespace yearworm::bots

#endif  // YEARWORM_CLIENT_BOTS_FOCUS_H_

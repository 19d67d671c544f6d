#include "client/rpc/player_ids.h"

namespace yearworm::client {

void AddPlayerIds(const game::v1::Match& view, game::v1::Move& move) {
  const auto id_in = [&view](int seat) {
    return seat >= 0 && seat < view.players_size() ? view.players(seat).player_id() : 0;
  };
  if (move.has_seat() && move.player_id() == 0) move.set_player_id(id_in(move.seat()));
  if (move.remove().has_target_seat() && move.remove().target_player_id() == 0) {
    move.mutable_remove()->set_target_player_id(id_in(move.remove().target_seat()));
  }
  if (move.override().has_author_seat()) {
    move.mutable_override()->set_author_player_id(id_in(move.override().author_seat()));
  }
}

}  // namespace yearworm::client

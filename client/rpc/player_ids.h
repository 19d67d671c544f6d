// Makes a move name its players in a way that survives the lobby's seats closing up.
#ifndef YEARWORM_CLIENT_RPC_PLAYER_IDS_H_
#define YEARWORM_CLIENT_RPC_PLAYER_IDS_H_

#include "yearworm/game/v1/match.pb.h"
#include "yearworm/game/v1/move.pb.h"

namespace yearworm::client {

// Beside each seat that `move` names, puts the id of the player who has that seat in `view`, unless
// a team's member is named there. The server goes by the id.
void AddPlayerIds(const game::v1::Match& view, game::v1::Move& move);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_RPC_PLAYER_IDS_H_

// Ends matches that nobody plays, and deletes lobbies that end so, and finished matches after the
// retention.
#ifndef YEARWORM_SERVICES_GAME_MATCH_JANITOR_H_
#define YEARWORM_SERVICES_GAME_MATCH_JANITOR_H_

#include "services/game/match/match_cache.h"

namespace yearworm::game {

struct JanitorOptions {
  // 0 ends none.
  int idle_match_seconds = 7 * 24 * 3600;
  // 0 keeps finished matches for ever.
  int retention_seconds = 0;
};

// Every replica does this work; it is harmless when two do the same.
void StartJanitor(MatchCache& matches, const JanitorOptions& options);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_JANITOR_H_

// Erases a player from the stored matches, and from every replica's copies of them.
#ifndef YEARWORM_SERVICES_GAME_MATCH_ERASURE_H_
#define YEARWORM_SERVICES_GAME_MATCH_ERASURE_H_

#include <string>

#include "services/game/match/match_cache.h"

namespace yearworm::game {

// Both go through the matches one by one, and give the number that they changed. After a failure,
// some may have changed, and running it again does the rest. `owner` is whose turn the statements
// take.

// From all the matches and standings of one of the app's people.
void ErasePersonEverywhere(MatchCache& matches, const std::string& owner, const std::string& app,
                           const std::string& person_id, Done<int> done);

// From a match, the rematches before and after it, and their group's standings.
void EraseNameFromRematches(MatchCache& matches, const std::string& owner,
                            const std::string& match_id, const std::string& name, Done<int> done);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_ERASURE_H_

// Who is at the table: access tokens, the seats that they hold, and the host's role.
#ifndef YEARWORM_SERVICES_GAME_RULES_ROSTER_H_
#define YEARWORM_SERVICES_GAME_RULES_ROSTER_H_

#include <string>

#include "absl/status/status.h"
#include "services/game/rules/draft.h"

namespace yearworm::game::rules {

absl::Status DecideReassignSeat(Draft& draft, int access_id, const ReassignSeat& reassign);

// Adds an access token, if the match has fewer than `limit`, and returns its access id.
absl::StatusOr<int> Grant(Draft& draft, const std::string& token_hash, int limit);

inline int MaxAccessTokens(const State& state) {
  return kMaxAccessTokens + (state.IsTogether() ? kMoreTogetherAccessTokens : 0);
}

// How many of the remaining single players and members have this access token.
int OccupantsWith(const Draft& draft, int access_id);

// The remaining single player or member who has this person id. Null if there is none.
const Person* FindPerson(const State& state, const std::string& person_id);

// Gives a player or a member another access token. Call NoteChangeOfSeats() afterwards.
void HandOver(Draft& draft, Draft::Occupant& occupant, int access_id);

// Keeps what depends on who holds the seats and the host's role up to date.
void NoteChangeOfSeats(Draft& draft, int host_access_id);

// Restarts the stall clock of a lobby in which players wait for the host, and otherwise stops it.
void RestartLobbyClock(Draft& draft, int host_access_id);

// Refuses what would add to the log of a match that is over, or too long.
absl::Status CheckOpen(const Draft& draft);

// Whether the caller has the host's token, or is the match's app.
inline bool ActsAsHost(const State& state, int access_id) {
  return access_id == state.host_access_id || access_id == kAppAccess;
}

// Refuses anyone else, and then as CheckOpen() does.
absl::Status CheckHost(const Draft& draft, int access_id);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_ROSTER_H_

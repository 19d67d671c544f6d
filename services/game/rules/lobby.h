// A match before its first turn, and the rematch that leads to another lobby.
#ifndef YEARWORM_SERVICES_GAME_RULES_LOBBY_H_
#define YEARWORM_SERVICES_GAME_RULES_LOBBY_H_

#include <optional>

#include "absl/status/status.h"
#include "services/game/rules/draft.h"

namespace yearworm::game::rules {

absl::Status DecideCreate(Draft& draft, const Create& create);
absl::Status DecideUpdateLobby(Draft& draft, int access_id, const UpdateLobby& update);
absl::Status DecideStart(Draft& draft, int access_id);
absl::Status DecideCreateRematch(Draft& draft, int access_id, const CreateRematch& rematch);
absl::Status DecideNameRematch(Draft& draft, int access_id, const NameRematch& name);

// How many cards a start deals out.
inline int Starters(const State& state) { return state.IsTogether() ? 1 : state.seats(); }

// Whether the chosen settings name this person or team as the first player.
bool GoesFirst(const State& state, const Person& person);
// The same for a seat, which may also be named by one of its members.
bool SeatGoesFirst(const State& state, const Player& player);

// The seat that the chosen settings put first. Nothing if they name someone who has not joined.
std::optional<int> FirstSeat(const State& state);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_LOBBY_H_

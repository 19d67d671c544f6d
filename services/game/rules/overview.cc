#include "services/game/rules/overview.h"

#include <algorithm>
#include <tuple>

#include "services/game/rules/judging.h"
#include "services/game/rules/state.h"

namespace yearworm::game::rules {
namespace {

// Lower is better.
std::tuple<int, int, int64_t> StandingOf(const State& state, int seat) {
  const Player& player = state.players[seat];
  return {-std::ssize(player.timeline), -player.tokens,
          state.IsTogether() ? state.rounds.sheets(seat).micros() : 0};
}

void RankSeats(const State& state, Overview& overview) {
  const auto standing = [&](int seat) { return StandingOf(state, seat); };
  std::ranges::stable_sort(overview.order, {}, standing);
  for (int index = 0; index < std::ssize(overview.order); ++index) {
    const int seat = overview.order[index];
    const bool tied = index > 0 && standing(overview.order[index - 1]) == standing(seat);
    overview.places[seat] = tied ? overview.places[overview.order[index - 1]] : index + 1;
  }
}

}  // namespace

void Overview::Count(const stored::Rounds::Sheet& sheet, int sign) {
  if (sheet.answer().committed()) committed += sign;
  if (IsAwaited(sheet)) awaited += sign;
  if (IsOverridable(sheet.result().result().placement())) overridable += sign;
}

Overview OverviewOf(const State& state) {
  Overview overview;
  overview.places.resize(state.seats());
  overview.seats_by_access_id.resize(state.token_hashes.size() + 1);
  overview.seats_by_player_id.resize(state.players_joined + 1, -1);
  for (int seat = 0; seat < state.seats(); ++seat) {
    const Player& player = state.players[seat];
    overview.seats_by_player_id[player.id] = seat;
    for (const Person& person : player.people()) {
      overview.seats_by_player_id[person.id] = seat;
      FewSeats& held = overview.seats_by_access_id[person.access_id];
      if (held.empty() || held.back() != seat) held.push_back(seat);
    }
    if (player.departed) continue;
    overview.order.push_back(seat);
    if (seat < state.rounds.sheets_size()) overview.Count(state.rounds.sheets(seat), 1);
  }
  if (state.started) RankSeats(state, overview);
  return overview;
}

}  // namespace yearworm::game::rules

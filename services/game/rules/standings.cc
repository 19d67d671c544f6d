#include "services/game/rules/standings.h"

#include <algorithm>
#include <tuple>

namespace yearworm::game::rules {
namespace {

int Cards(const Draft& draft, int seat) { return draft.state().players[seat].timeline.size(); }

bool AtTarget(const Draft& draft, int seat) {
  return !draft.seat(seat).departed && Cards(draft, seat) >= draft.state().settings.target();
}

// Higher is better. Where the target counts, cards beyond it do not (W2).
std::tuple<int, int> Score(const Draft& draft, int seat, bool target_counts) {
  const int cards =
      target_counts && AtTarget(draft, seat) ? draft.state().settings.target() : Cards(draft, seat);
  return {cards, draft.seat(seat).tokens};
}

int Rank(const Draft& draft, int seat, bool target_counts) {
  if (!draft.state().started || draft.seat(seat).departed) return 0;
  if (draft.state().IsTogether()) return draft.state().overview().places[seat];
  if (draft.state().IsCoOp()) return AtTarget(draft, seat) ? 1 : 0;
  int rank = 1;
  for (int other = 0; other < draft.seats(); ++other) {
    if (draft.seat(other).departed) continue;
    if (Score(draft, other, target_counts) > Score(draft, seat, target_counts)) ++rank;
  }
  return rank;
}

}  // namespace

bool TargetReached(const Draft& draft) {
  for (int seat = 0; seat < draft.state().seats(); ++seat) {
    if (AtTarget(draft, seat)) return true;
  }
  return false;
}

bool IsLastRound(const State& state) {
  if (!state.started || state.finished()) return false;
  if (state.round == state.settings.rounds()) return true;
  const auto at_target = [&](const Player& player) {
    return !player.departed && std::ssize(player.timeline) >= state.settings.target();
  };
  return state.IsCrowd() ? at_target(state.players[state.overview().order.front()])
                         : std::ranges::any_of(state.players, at_target);
}

void DeclareWinners(Draft& draft, v1::EndReason reason) {
  const bool target_counts =
      reason == v1::END_REASON_TARGET_REACHED || reason == v1::END_REASON_DECK_EMPTY;
  auto& event = *draft.AddEvent().mutable_match_finished();
  event.set_reason(reason);
  for (int seat = 0; seat < draft.seats(); ++seat) {
    // In the lobby, a departed player's seat is gone.
    if (!draft.state().started && draft.seat(seat).departed) continue;
    const int rank = Rank(draft, seat, target_counts);
    event.add_ranks(rank);
    if (rank == 1) event.add_winner_seats(seat);
  }
  draft.MarkEnded();
}

}  // namespace yearworm::game::rules

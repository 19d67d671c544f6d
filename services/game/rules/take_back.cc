#include "services/game/rules/take_back.h"

#include "services/game/rules/turn.h"

namespace yearworm::game::rules {
namespace {

// Whether the current turn has anything to undo: a move on the card in play, or a skip.
bool HasBegun(const State& state) {
  const Draw& draw = state.draw;
  const bool played = draw.link_released && state.settings.preview_seconds() > 0;
  return draw.result || draw.placements > 0 || draw.guesses > 0 || played ||
         state.token_changes != TokenChanges{};
}

}  // namespace

absl::InlinedVector<TurnOfSeat, 2> TurnsWithinReach(const State& state) {
  absl::InlinedVector<TurnOfSeat, 2> turns;
  if (state.IsTogether()) {
    if (state.draw.result || state.rounds.has_previous_result()) {
      turns.push_back({state.draw.result ? state.round : state.round - 1, kEverySeat});
    }
    return turns;
  }
  if (HasBegun(state) && state.IsPlaying(state.active_seat)) {
    turns.push_back({state.turn_number, state.active_seat});
  }
  if (const std::optional<PastTurn>& before = state.previous_turn;
      before && state.IsPlaying(before->seat) && !state.draw.result &&
      state.token_changes == TokenChanges{}) {
    turns.push_back({before->number, before->seat});
  }
  return turns;
}

void TakeBack(Draft& draft, int number) {
  const State& state = draft.state();
  const PastTurn turn = (number == 0 ? HasBegun(state) : number == state.turn_number)
                            ? PastTurn{state.active_seat, state.turn_number, state.round,
                                       state.token_changes, state.draw.result}
                            : *state.previous_turn;
  auto& event = *draft.AddEvent().mutable_turn_taken_back();
  event.set_seat(turn.seat);
  event.set_number(turn.number);
  if (turn.result && turn.result->has_owner_seat()) {
    event.set_owner_seat(turn.result->owner_seat());
    event.set_timeline_index(turn.result->timeline_index());
  }
  for (int seat = 0; seat < state.seats(); ++seat) {
    draft.ChangeTokens(seat, -turn.token_changes[seat], v1::TOKEN_REASON_TAKEN_BACK);
  }
  BeginTurnAgain(draft, turn.seat, turn.number);
}

}  // namespace yearworm::game::rules

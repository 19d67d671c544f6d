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

std::optional<int> SeatToTakeBack(const State& state) {
  int seat = state.active_seat;
  if (!HasBegun(state)) seat = state.previous_turn ? state.previous_turn->seat : -1;
  return state.IsPlaying(seat) ? std::optional(seat) : std::nullopt;
}

void TakeBack(Draft& draft) {
  const State& state = draft.state();
  const PastTurn turn = HasBegun(state)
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

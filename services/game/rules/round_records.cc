#include "services/game/rules/round_records.h"

#include "services/game/rules/holdings.h"

namespace yearworm::game::rules {
namespace {

using Sheet = stored::Rounds::Sheet;

// With a `sign` of -1, takes out again what the result had added.
void BookTokensAndTime(const stored::SeatResult& result, int sign, State& state) {
  state.players[result.seat()].tokens += sign * result.token_change();
  Sheet& sheet = *state.rounds.mutable_sheets(result.seat());
  sheet.set_micros(sheet.micros() + sign * result.micros());
}

void UndoSeatResult(const stored::SeatResult& result, State& state) {
  UndoResult(result.result(), state);
  BookTokensAndTime(result, -1, state);
}

}  // namespace

void ApplySharedStarter(const v1::Event::StarterDealt& dealt, State& state) {
  *state.rounds.mutable_starter() = dealt.card();
  const int last = dealt.has_seat() ? dealt.seat() : state.seats() - 1;
  for (int seat = dealt.seat(); seat <= last; ++seat) {
    AddStarter(dealt.card(), state.players[seat]);
    state.players[seat].tokens = state.settings.starting_tokens();
    state.rounds.add_sheets()->set_came_late(state.draw.result.has_value());
  }
}

void ApplyRoundStart(int number, State& state) {
  stored::Rounds& rounds = state.rounds;
  // There is no result before the first round, or after a take-back.
  if (rounds.has_result()) {
    for (Sheet& sheet : *rounds.mutable_sheets()) {
      sheet.set_asleep(!sheet.has_result() && !sheet.came_late());
      sheet.clear_came_late();
      sheet.set_allocated_previous_result(sheet.release_result());
    }
    rounds.set_allocated_previous_result(rounds.release_result());
  }
  state.round = state.turn_number = number;
}

void ApplyAnswer(const stored::Answer& answer, State& state) {
  Sheet& sheet = *state.rounds.mutable_sheets(answer.seat());
  if (state.known_overview) state.known_overview->Count(sheet, -1);
  *sheet.mutable_answer() = answer;
  sheet.clear_asleep();
  if (state.known_overview) state.known_overview->Count(sheet, 1);
}

void ClearAnswers(State& state) {
  for (Sheet& sheet : *state.rounds.mutable_sheets()) sheet.clear_answer();
}

void ApplyRoundResult(const v1::RoundResult& result, const stored::Secret& secret, State& state) {
  for (const stored::SeatResult& own : secret.results()) {
    Sheet& sheet = *state.rounds.mutable_sheets(own.seat());
    if (sheet.has_result()) UndoSeatResult(sheet.result(), state);
    AddResult(own.result(), result.card(), state);
    BookTokensAndTime(own, 1, state);
    *sheet.mutable_result() = own;
  }
  *state.rounds.mutable_result() = result;
  *state.draw.result.emplace().mutable_card() = result.card();
  state.any_card_revealed = true;
}

void ApplyRoundTakeBack(int number, State& state) {
  const bool current = number == state.turn_number;
  for (Sheet& sheet : *state.rounds.mutable_sheets()) {
    if (current ? sheet.has_result() : sheet.has_previous_result()) {
      UndoSeatResult(current ? sheet.result() : sheet.previous_result(), state);
    }
    sheet.clear_result();
    sheet.clear_previous_result();
    sheet.clear_came_late();
    // A card that was turned too soon must not count against those who had yet to answer.
    if (!current) sheet.clear_asleep();
  }
  state.rounds.clear_result();
  state.rounds.clear_previous_result();
}

}  // namespace yearworm::game::rules

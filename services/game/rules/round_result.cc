#include "services/game/rules/round_result.h"

#include <optional>

#include "services/game/rules/judging.h"
#include "services/game/rules/result.h"

namespace yearworm::game::rules {
namespace {

void FillAttempt(const v1::Settings& settings, const stored::Answer& answer, v1::Attempt& attempt) {
  attempt.set_seat(answer.seat());
  if (answer.has_slot()) attempt.set_slot(answer.slot());
  if (!answer.has_guess()) return;
  attempt.mutable_guess()->set_year(answer.guess().year());
  attempt.set_title_verdict(answer.title_verdict());
  attempt.set_artist_verdict(answer.artist_verdict());
  JudgeName(settings, /*challenger=*/false, attempt);
}

void AddToTotals(const v1::Result& own, RightSlots right, v1::RoundResult& totals) {
  const v1::Attempt& attempt = own.placement();
  totals.set_answered(totals.answered() + 1);
  if (own.has_owner_seat()) totals.set_won(totals.won() + 1);
  if (own.fate() == v1::CARD_FATE_BOUGHT) totals.set_bought(totals.bought() + 1);
  if (attempt.name_right()) totals.set_right_names(totals.right_names() + 1);
  if (!attempt.has_slot()) return;
  if (attempt.slot_right()) totals.set_right_slots(totals.right_slots() + 1);
  if (attempt.slot() < right.first) totals.set_too_early(totals.too_early() + 1);
  if (attempt.slot() > right.last) totals.set_too_late(totals.too_late() + 1);
}

// Judges one answer against the card of `totals`, on the seat as it was before the reveal, and adds
// it to them.
stored::SeatResult SettleSeat(const State& state, const stored::Answer& answer, bool overriding,
                              v1::RoundResult& totals) {
  const int seat = answer.seat();
  const int year = totals.card().year();
  const stored::SeatResult& earlier = state.rounds.sheets(seat).result();
  std::optional<int> won;
  if (earlier.result().has_owner_seat()) won = earlier.result().timeline_index();
  const RightSlots right = SlotsFor(year, state.players[seat].timeline, won);

  stored::SeatResult settled;
  settled.set_seat(seat);
  v1::Result& result = *settled.mutable_result();
  if (answer.bought()) {
    Award(v1::CARD_FATE_BOUGHT, seat, right.last, result);
    settled.set_token_change(-kBuyCost);
  } else {
    v1::Attempt& attempt = *result.mutable_placement();
    FillAttempt(state.settings, answer, attempt);
    if (overriding || earlier.result().placement().overridden()) MarkOverridden(attempt);
    result.set_fate(v1::CARD_FATE_DISCARDED);
    if (JudgeForCard(state.settings, right, year, attempt)) {
      Award(v1::CARD_FATE_KEPT, seat, attempt.slot(), result);
    }
    result.set_token_earned(NamedForBonus(state.settings, attempt) &&
                            state.players[seat].tokens - earlier.token_change() < kMaxTokens);
    if (result.token_earned()) settled.set_token_change(1);
  }
  if (result.has_owner_seat()) settled.set_micros(answer.micros());
  AddToTotals(result, right, totals);
  return settled;
}

// With an `author`, only that seat's result can change.
void SettleAgain(Draft& draft, int year, std::optional<int> author) {
  const State& state = draft.state();
  auto& event = *draft.AddEvent().mutable_round_resettled();
  if (author) event.set_author_seat(*author);
  v1::RoundResult& totals = *event.mutable_result();
  *totals.mutable_card() = state.rounds.result().card();
  totals.mutable_card()->set_year(year);
  for (const stored::Rounds::Sheet& sheet : state.rounds.sheets()) {
    if (!sheet.has_result()) continue;
    const bool overriding = sheet.answer().seat() == author;
    stored::SeatResult settled = SettleSeat(state, sheet.answer(), overriding, totals);
    if (overriding || !author) *draft.secret().add_results() = std::move(settled);
  }
}

}  // namespace

void RevealRound(Draft& draft) {
  const State& state = draft.state();
  stored::Secret& secret = draft.secret();
  v1::RoundResult& totals = *draft.AddEvent().mutable_round_revealed()->mutable_result();
  ShowCard(state.draw.song, *totals.mutable_card());
  for (int seat = 0; seat < state.seats(); ++seat) {
    const bool in_this_row = secret.has_answer() && secret.answer().seat() == seat;
    const stored::Answer& answer = in_this_row ? secret.answer() : state.AnswerOf(seat);
    if (draft.seat(seat).departed || !HasAnswered(answer)) continue;
    *secret.add_results() = SettleSeat(state, answer, /*overriding=*/false, totals);
  }
  draft.StopCardClocks();
  // An empty room must not play the deck through (E9).
  if (state.settings.turn_seconds() > 0 && totals.answered() > 0) {
    draft.StartClock(v1::CLOCK_RESULT, state.settings.result_seconds());
  }
}

void OverrideInRound(Draft& draft, int author) {
  SettleAgain(draft, draft.state().rounds.result().card().year(), author);
}

void CorrectRoundYear(Draft& draft, int year) { SettleAgain(draft, year, std::nullopt); }

}  // namespace yearworm::game::rules

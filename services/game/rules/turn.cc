#include "services/game/rules/turn.h"

#include <algorithm>
#include <utility>

#include "services/game/rules/result.h"
#include "services/game/rules/standings.h"

namespace yearworm::game::rules {
namespace {

void DrawCard(Draft& draft, bool same_card = false) {
  const v1::Settings& settings = draft.state().settings;
  const stored::Song song = BringIntoPlay(draft, same_card);
  if (settings.preview_seconds() == 0) ReleaseLink(draft, song);

  // An empty room must not play the deck through (A3).
  const bool round_was_quiet = draft.quiet_turns() > draft.RemainingPlayers();
  if (settings.turn_seconds() > 0 && !round_was_quiet) {
    draft.StartClock(v1::CLOCK_TURN, settings.turn_seconds());
  }
}

void AnnounceTurn(Draft& draft, int seat, int number) {
  auto& event = *draft.AddEvent().mutable_turn_started();
  event.set_seat(seat);
  event.set_number(number);
  ++draft.quiet_turns();
}

// Whether a lost card has left a Co-op team with no token (G3).
bool IsOutOfTokens(const State& state) {
  return state.IsCoOp() && state.active().tokens == 0 && state.draw.result &&
         state.draw.result->fate() == v1::CARD_FATE_DISCARDED;
}

struct Sequel {
  // Whose turn comes next, unless the match ends.
  int seat = 0;
  v1::EndReason end_reason = v1::END_REASON_UNSPECIFIED;
};

Sequel SequelOfTurn(const Draft& draft) {
  const State& state = draft.state();
  if (IsOutOfTokens(state)) return {.end_reason = v1::END_REASON_OUT_OF_TOKENS};
  const std::vector<int>& order = state.turn_order;
  const auto remains = [&draft](int seat) { return !draft.seat(seat).departed; };
  const auto active = std::find(order.begin(), order.end(), state.active_seat);
  auto next = std::find_if(active + 1, order.end(), remains);
  if (next == order.end()) {
    if (TargetReached(draft)) return {.end_reason = v1::END_REASON_TARGET_REACHED};
    if (state.round == state.settings.rounds()) return {.end_reason = v1::END_REASON_ROUNDS_PLAYED};
    next = std::find_if(order.begin(), order.end(), remains);
  }
  if (next == order.end()) return {.end_reason = v1::END_REASON_NOBODY_LEFT};
  if (draft.cards_left() == 0) return {.end_reason = v1::END_REASON_DECK_EMPTY};
  return {.seat = *next};
}

}  // namespace

stored::Song BringIntoPlay(Draft& draft, bool same_card) {
  stored::Song song = same_card ? draft.state().draw.song : draft.TakeCard();
  auto& event = *draft.AddEvent().mutable_card_drawn();
  event.set_draw(draft.state().draw_number + 1);
  event.set_cards_left(draft.cards_left());
  event.set_same_card(same_card);
  draft.StopCardClocks();
  return song;
}

void ReleaseLink(Draft& draft, const stored::Song& song) {
  auto& event = *draft.AddEvent().mutable_link_released();
  event.set_qr_payload(song.qr_payload());
  event.set_qr_payload_is_search(song.qr_payload_is_search());
}

void BeginTurn(Draft& draft, int seat) {
  AnnounceTurn(draft, seat, draft.state().turn_number + 1);
  DrawCard(draft);
}

void BeginTurnAgain(Draft& draft, int seat, int number) {
  AnnounceTurn(draft, seat, number);
  DrawCard(draft, /*same_card=*/!draft.state().draw.result);
}

void PassTurnOn(Draft& draft) {
  const Sequel sequel = SequelOfTurn(draft);
  if (sequel.end_reason == v1::END_REASON_UNSPECIFIED) {
    BeginTurn(draft, sequel.seat);
  } else {
    DeclareWinners(draft, sequel.end_reason);
  }
}

void Play(Draft& draft) {
  ReleaseLink(draft, draft.state().draw.song);
  draft.StartClock(v1::CLOCK_PREVIEW, draft.state().settings.preview_seconds());
}

void Place(Draft& draft, int slot) {
  const State& state = draft.state();
  auto& event = *draft.AddEvent().mutable_card_placed();
  event.set_seat(state.active_seat);
  event.set_slot(slot);
  draft.clocks().Stop(v1::CLOCK_CHALLENGE_WINDOW);
  if (state.settings.challenge_window_seconds() > 0) {
    draft.StartClock(v1::CLOCK_CHALLENGE_WINDOW, state.settings.challenge_window_seconds());
    CloseWindowIfUnwanted(draft, SeatSet());
  }
}

void Guess(Draft& draft, v1::Guess guess, bool keeps_part) {
  if (keeps_part) draft.secret().set_guess_known_to(draft.state().draw.guess_known_to);
  draft.AddEvent().mutable_guess_made()->set_seat(draft.state().active_seat);
  *draft.secret().mutable_guess() = std::move(guess);
}

void WithdrawGuess(Draft& draft) {
  draft.AddEvent().mutable_guess_withdrawn()->set_seat(draft.state().active_seat);
}

void CallChallenge(Draft& draft, int seat) {
  draft.AddEvent().mutable_challenge_called()->set_seat(seat);
  draft.ChangeTokens(seat, -kChallengeCost, v1::TOKEN_REASON_CHALLENGE);
  // A challenge closes all that the preview clock was timing.
  draft.clocks().Stop(v1::CLOCK_PREVIEW);
  draft.clocks().Stop(v1::CLOCK_CHALLENGE_WINDOW);
  draft.StartClock(v1::CLOCK_CHALLENGE_ANSWER, draft.state().settings.challenge_answer_seconds());
}

void AnswerChallenge(Draft& draft, int seat, int slot, std::optional<v1::Guess> guess) {
  auto& event = *draft.AddEvent().mutable_challenge_answered();
  event.set_seat(seat);
  event.set_slot(slot);
  event.set_has_guess(guess.has_value());
  if (guess) *draft.secret().mutable_guess() = *std::move(guess);
  draft.clocks().Stop(v1::CLOCK_CHALLENGE_ANSWER);
}

void Pass(Draft& draft, int seat) {
  draft.AddEvent().mutable_passed()->set_seat(seat);
  CloseWindowIfUnwanted(draft, SeatSet(draft.state().draw.passed).set(seat));
}

void CloseWindowIfUnwanted(Draft& draft, SeatSet passed) {
  for (int seat = 0; seat < draft.seats(); ++seat) {
    const bool can_pay = !draft.seat(seat).departed && draft.seat(seat).tokens >= kChallengeCost;
    if (seat != draft.state().active_seat && can_pay && !passed[seat]) return;
  }
  draft.clocks().Stop(v1::CLOCK_CHALLENGE_WINDOW);
}

void Discard(Draft& draft, v1::DiscardReason reason) {
  const Draw& draw = draft.state().draw;
  auto& event = *draft.AddEvent().mutable_card_discarded();
  ShowCard(draw.song, *event.mutable_card());
  event.set_reason(reason);
  if (draw.challenge && !draw.challenge->lapsed && !draft.seat(draw.challenge->seat).departed) {
    draft.ChangeTokens(draw.challenge->seat, kChallengeCost, v1::TOKEN_REASON_REFUND);
  }
}

void Redraw(Draft& draft, v1::DiscardReason reason) {
  Discard(draft, reason);
  DrawCard(draft);
}

void PassOver(Draft& draft) {
  draft.AddEvent().mutable_passed_over()->set_seat(draft.state().active_seat);
  Discard(draft, v1::DISCARD_REASON_PASSED_OVER);
  PassTurnOn(draft);
}

void SetPaused(Draft& draft, bool paused) {
  draft.AddEvent().mutable_pause_changed()->set_paused(paused);
  // The host has shown that they are there, and a clock that has run out has no time to keep.
  if (draft.state().stalled) draft.StartClock(v1::CLOCK_STALL, kStallSeconds);
}

void EndEarly(Draft& draft, v1::EndReason reason) {
  if (draft.state().started && !draft.state().draw.result) {
    Discard(draft, v1::DISCARD_REASON_MATCH_ENDED);
  }
  DeclareWinners(draft, reason);
}

void AfterTurnClock(Draft& draft, v1::Clock clock) {
  if (clock == v1::CLOCK_TURN) {
    Reveal(draft);
  } else if (clock == v1::CLOCK_RESULT && draft.state().settings.turn_seconds() > 0) {
    // A time-out must never fail, since every command and read waits for it. With no card at hand,
    // the result stays for someone to clear.
    const bool ends = SequelOfTurn(draft).end_reason != v1::END_REASON_UNSPECIFIED;
    if (ends || draft.HasCardAtHand()) PassTurnOn(draft);
  }
}

}  // namespace yearworm::game::rules

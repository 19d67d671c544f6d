#include "services/game/rules/result.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "services/game/rules/judging.h"
#include "services/game/rules/legality.h"
#include "services/game/rules/name_match.h"

namespace yearworm::game::rules {
namespace {

void RecordAttempt(const State& state, int seat, std::optional<int> slot,
                   const std::optional<v1::Guess>& guess, v1::Attempt& attempt) {
  attempt.set_seat(seat);
  if (slot) attempt.set_slot(*slot);
  if (!guess) return;
  *attempt.mutable_guess() = *guess;
  attempt.set_title_verdict(JudgeTitle(state.draw.song, guess->title()));
  attempt.set_artist_verdict(JudgeArtist(state.draw.song, guess->artist()));
  JudgeName(state.settings, /*challenger=*/seat != state.active_seat, attempt);
}

// The right slots on a seat's timeline as it was before the reveal.
RightSlots SlotsBeforeReveal(const State& state, int seat, int year) {
  const std::optional<v1::Result>& earlier = state.draw.result;
  std::optional<int> won;
  if (earlier && earlier->has_owner_seat() && earlier->owner_seat() == seat) {
    won = earlier->timeline_index();
  }
  return SlotsFor(year, state.players[seat].timeline, won);
}

// Works out who gets the card, from the year and the attempts in `result`.
void SettleCard(const State& state, v1::Result& result) {
  const int year = result.card().year();
  const RightSlots right = SlotsBeforeReveal(state, state.active_seat, year);
  if (result.fate() == v1::CARD_FATE_BOUGHT) {
    Award(v1::CARD_FATE_BOUGHT, state.active_seat, right.last, result);
    return;
  }
  const auto judge = [&](v1::Attempt& attempt) {
    return JudgeForCard(state.settings, right, year, attempt);
  };
  const bool kept = judge(*result.mutable_placement());
  const bool challenge_right = result.has_challenge() && judge(*result.mutable_challenge());
  if (kept) {
    Award(v1::CARD_FATE_KEPT, state.active_seat, result.placement().slot(), result);
  } else if (challenge_right && !state.draw.challenge->lapsed) {
    const int thief = result.challenge().seat();
    Award(v1::CARD_FATE_STOLEN, thief, SlotsBeforeReveal(state, thief, year).last, result);
  } else {
    result.set_fate(v1::CARD_FATE_DISCARDED);
    result.clear_owner_seat();
    result.clear_timeline_index();
  }
}

// Pays the difference between what `result` earns and what an earlier result has paid.
void SettleTokens(Draft& draft, v1::Result& result) {
  const State& state = draft.state();
  const v1::Settings& settings = state.settings;
  const v1::Result& earlier =
      state.draw.result ? *state.draw.result : v1::Result::default_instance();
  const auto pay = [&](int seat, int amount, bool due, bool paid, v1::TokenReason reason) {
    if (due == paid) return;
    draft.ChangeTokens(seat, due ? amount : -amount, due ? reason : v1::TOKEN_REASON_RESETTLED);
  };

  const bool named = NamedForBonus(settings, result.placement());
  // In Co-op a right name makes up for a lost card, whatever the team holds (G3).
  const bool lost = state.IsCoOp() && result.fate() == v1::CARD_FATE_DISCARDED;
  const int before_reveal =
      state.active().tokens - (earlier.token_earned() ? 1 : 0) + (earlier.token_lost() ? 1 : 0);
  result.set_token_earned(named && (lost || before_reveal < kMaxTokens));
  result.set_token_lost(lost && (named || before_reveal > 0));
  const auto pay_for_name = [&] {
    pay(state.active_seat, 1, result.token_earned(), earlier.token_earned(),
        v1::TOKEN_REASON_NAME_BONUS);
  };
  // Of a gain and a loss, the first must not take the tokens below 0 or above the limit.
  const bool name_first =
      earlier.token_earned() ? state.active().tokens > 0 : state.active().tokens < kMaxTokens;
  if (name_first) pay_for_name();
  pay(state.active_seat, -1, result.token_lost(), earlier.token_lost(), v1::TOKEN_REASON_CARD_LOST);
  if (!name_first) pay_for_name();

  if (result.has_challenge() && settings.refund_winning_challenge()) {
    pay(result.challenge().seat(), 1, result.fate() == v1::CARD_FATE_STOLEN,
        earlier.fate() == v1::CARD_FATE_STOLEN, v1::TOKEN_REASON_REFUND);
  }
}

// Without a turn clock, the result clock runs only while it protects an override.
bool NeedsResultClock(const State& state, const v1::Result& result) {
  if (state.settings.turn_seconds() > 0) return true;
  return state.settings.result_seconds() > 0 && OverridableAuthors(state, result).any();
}

void Settle(Draft& draft, v1::Result& result) {
  const State& state = draft.state();
  SettleCard(state, result);
  SettleTokens(draft, result);
  if (!NeedsResultClock(state, result)) {
    draft.StopCardClocks();
  } else if (!state.draw.result) {
    draft.StopCardClocks();
    draft.StartClock(v1::CLOCK_RESULT, state.settings.result_seconds());
  }
}

v1::Result& TurnCard(Draft& draft) {
  v1::Result& result = *draft.AddEvent().mutable_card_revealed()->mutable_result();
  ShowCard(draft.state().draw.song, *result.mutable_card());
  return result;
}

}  // namespace

void ShowCard(const stored::Song& song, v1::Card& card) {
  card.set_title(song.title());
  card.set_artist(song.artist());
  card.set_year(song.year());
  card.set_link(song.qr_payload());
  card.set_song_id(song.song_id());
  if (song.key() != 0) card.set_song_key(absl::StrCat(absl::Hex(song.key(), absl::kZeroPad16)));
}

void Reveal(Draft& draft) {
  const State& state = draft.state();
  const Draw& draw = state.draw;
  v1::Result& result = TurnCard(draft);
  RecordAttempt(state, state.active_seat, draw.slot, draw.guess, *result.mutable_placement());
  if (draw.challenge) {
    RecordAttempt(state, draw.challenge->seat, draw.challenge->slot, draw.challenge->guess,
                  *result.mutable_challenge());
  }
  Settle(draft, result);
}

void Buy(Draft& draft) {
  draft.ChangeTokens(draft.state().active_seat, -kBuyCost, v1::TOKEN_REASON_BUY);
  v1::Result& result = TurnCard(draft);
  result.set_fate(v1::CARD_FATE_BOUGHT);
  Settle(draft, result);
}

void Override(Draft& draft, int seat, int author) {
  auto& event = *draft.AddEvent().mutable_name_overridden();
  event.set_seat(seat);
  event.set_author_seat(author);
  v1::Result& result = *event.mutable_result() = *draft.state().draw.result;
  v1::Attempt& attempt = author == draft.state().active_seat ? *result.mutable_placement()
                                                             : *result.mutable_challenge();
  MarkOverridden(attempt);
  Settle(draft, result);
}

void CorrectYear(Draft& draft, int year) {
  auto& event = *draft.AddEvent().mutable_year_corrected();
  v1::Result& result = *event.mutable_result() = *draft.state().draw.result;
  event.set_previous_year(result.card().year());
  result.mutable_card()->set_year(year);
  Settle(draft, result);
}

}  // namespace yearworm::game::rules
